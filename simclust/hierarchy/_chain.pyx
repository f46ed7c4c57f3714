"""Follows best-partner pointers and merges the cycles that they close.

With a symmetric similarity every cycle is a pair, and this is average linkage.
"""

import numpy as np

from libc.math cimport INFINITY

from simclust._types cimport allow_interrupt

cdef enum:
    FREE = -1
    WAITING = -2  # its chain ends at a cluster whose partner is unknown
    ALONE = -3  # it points nowhere


cdef class Clusters:
    """Subclasses say how the mean similarities between clusters are stored."""

    def __init__(self, sizes):
        self.size = np.array(sizes, np.float64)
        self.n = self.size.shape[0]
        self.parent = np.arange(self.n, dtype=np.intc)
        self.kept, self.gone = np.empty((2, self.n), np.intc)
        self.strength = np.empty(self.n)

    cdef int partner(self, int cluster, int preferred, double* score) except -3 nogil:
        # The most similar other cluster. Ties go to `preferred`, then to the lowest index.
        return NO_LINK

    cdef int combine(self, int kept, int gone) except -1 nogil:
        # Called before the sizes and the log of merges change.
        return 0

    cdef int merge(self, int a, int b, double strength) except -1 nogil:
        cdef int kept = min(a, b), gone = max(a, b)
        self.combine(kept, gone)
        self.size[kept] += self.size[gone]
        self.size[gone], self.parent[gone] = 0, kept
        self.kept[self.merges], self.gone[self.merges] = kept, gone
        self.strength[self.merges] = strength
        self.merges += 1
        return kept

    def edges(self):
        """The merges so far, in order, as (one item, another item, strength)."""
        logs = np.asarray(self.kept), np.asarray(self.gone), np.asarray(self.strength)
        return tuple([log[:self.merges] for log in logs])

    def live(self):
        return np.flatnonzero(self.size)

    def link(self, bint symmetric):
        """Make every merge that can be made, and return how many there were."""
        cdef int[::1] stack = np.empty(self.n, np.intc), place = np.full(self.n, FREE, np.intc)
        cdef double[::1] pull = np.empty(self.n)
        cdef Py_ssize_t at, first, depth = 0, steps = 0, before = self.merges
        cdef int start = 0, top, below, target
        cdef double weakest
        with nogil:
            while self.merges < self.n - 1:
                steps += 1
                if steps % 1024 == 0:
                    allow_interrupt()
                if depth == 0:
                    while start < self.n and (self.size[start] == 0 or place[start] != FREE):
                        start += 1
                    if start == self.n:
                        break
                    stack[0], place[start], depth = start, 0, 1
                top, below = stack[depth - 1], stack[depth - 2] if depth > 1 else -1
                target = self.partner(top, below, &pull[depth - 1])
                if target == NO_LINK:
                    if depth == 1:
                        place[top], depth = ALONE, 0
                        continue
                    target, pull[depth - 1] = below, 0
                if target == UNKNOWN or place[target] == WAITING:
                    for at in range(depth):
                        place[stack[at]] = WAITING
                    depth = 0
                    continue
                if place[target] < 0:
                    stack[depth], place[target] = target, <int>depth
                    depth += 1
                    continue
                # Only rounding can close a longer cycle under a symmetric similarity.
                first = depth - 2 if symmetric else place[target]
                weakest = INFINITY
                for at in range(first, depth):
                    weakest = min(weakest, pull[at])
                    place[stack[at]] = FREE
                    if self.size[stack[at]] > self.size[stack[first]]:
                        stack[at], stack[first] = stack[first], stack[at]
                target = stack[first]
                for at in range(first + 1, depth):
                    target = self.merge(target, stack[at], weakest)
                depth, start = first, min(start, target)
        return self.merges - before
