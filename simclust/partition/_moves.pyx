"""Moves items between the clusters of a weighted graph, given as (indptr, indices, data)."""

import numpy as np

from libc.math cimport pow

cdef double[2] IS = [0, 1]  # a factor in place of a branch


cdef class Pulls:
    """One item's link weight to each cluster. Labels are shifted by one, so 0 means none."""

    cdef const Py_ssize_t[::1] starts
    cdef const int[::1] targets
    cdef const double[::1] weights
    cdef int[::1] labels, touched, outward
    cdef double[::1] pull, scale
    cdef double strongest, unplaced, own

    def __init__(self, tuple graph, labels):
        self.starts, self.targets, self.weights = graph
        self.labels = (labels + 1).astype(np.intc)
        self.pull, self.scale = np.zeros((2, labels.max() + 2))
        self.touched = np.empty(labels.max() + 3, np.intc)
        self.outward = np.empty(np.diff(self.starts).max() + 1, np.intc)

    cdef int best_other(self, Py_ssize_t item) noexcept nogil:
        # The other cluster of largest pull * scale, or 0; it also sets the three totals.
        cdef double* pull = &self.pull[0]
        cdef const int* labels = &self.labels[0]
        cdef Py_ssize_t start = self.starts[item], stop = self.starts[item + 1]
        cdef int* outward = &self.outward[0]
        cdef Py_ssize_t at, link, count = 0, reached = 0
        cdef int other, best = 0, label = labels[item]
        cdef double own = 0, largest = 0
        cdef bint every = self.pull.shape[0] <= stop - start
        if every:
            for at in range(start, stop):
                pull[labels[self.targets[at]]] += self.weights[at]
            own, pull[label], reached = pull[label], 0, self.pull.shape[0]
        else:
            # Most links stay within the cluster, and adding them up in memory would stall on each.
            for at in range(start, stop):
                other, outward[count] = labels[self.targets[at]], <int>(at - start)
                count += other != label
                own += self.weights[at] * IS[other == label]
            for at in range(count):
                link = start + outward[at]
                self.touched[reached] = other = labels[self.targets[link]]
                reached += (pull[other] == 0) & (self.weights[link] > 0)
                pull[other] += self.weights[link]
        self.unplaced, self.own, self.strongest = pull[0] if label else own, own, 0
        pull[0] = 0
        for at in range(reached):
            other = <int>at if every else self.touched[at]
            if pull[other] * self.scale[other] > largest:
                best, largest, self.strongest = other, pull[other] * self.scale[other], pull[other]
            pull[other] = 0
        return best

    def result(self):
        return np.asarray(self.labels).astype(np.intp) - 1

    def attach(self, double least_ratio):
        """Give unplaced items to the cluster of highest mean weight, spreading outwards.

        An item waits while that weight is below ``least_ratio`` times its weight to unplaced
        items. Returns how many were placed.
        """
        waiting = np.asarray(self.labels) == 0
        cdef Py_ssize_t n = self.labels.shape[0], head = 0, tail = waiting.sum(), placed = 0, at
        cdef unsigned char[::1] queued = waiting.view(np.uint8)
        cdef int[::1] queue = np.resize(np.flatnonzero(waiting), n).astype(np.intc)
        cdef int item, best
        self.scale = 1 / np.maximum(np.bincount(self.labels, minlength=self.pull.shape[0]), 1)
        with nogil:
            while head < tail:
                item, head = queue[head % n], head + 1
                queued[item], best = False, self.best_other(item)
                if best and self.strongest >= least_ratio * self.unplaced:
                    self.labels[item], placed = best, placed + 1
                    for at in range(self.starts[item], self.starts[item + 1]):
                        if self.labels[self.targets[at]] == 0 and not queued[self.targets[at]]:
                            queued[self.targets[at]], queue[tail % n] = True, self.targets[at]
                            tail += 1
        return placed

    def move(self, const double[::1] mass, double power):
        """Move placed items, one by one, to where weight / (the cluster's mass) ** power is
        largest, leaving no cluster empty. Returns how many moved."""
        cdef double[::1] volume = np.bincount(self.labels, mass, self.pull.shape[0])
        cdef Py_ssize_t[::1] count = np.bincount(self.labels)
        cdef Py_ssize_t item, moved = 0
        cdef int own, best
        self.scale = np.maximum(volume, 1e-300) ** -power
        with nogil:
            for item in range(self.labels.shape[0]):
                own = self.labels[item]
                best = self.best_other(item) if own and count[own] > 1 else 0
                if not best or self.strongest * self.scale[best] <= self.own * self.scale[own]:
                    continue
                # Without the item its own cluster is lighter, and so holds it more firmly still.
                if self.strongest * self.scale[best] > self.own * pow(
                    max(volume[own] - mass[item], 1e-300), -power
                ):
                    self.labels[item], moved = best, moved + 1
                    count[own], count[best] = count[own] - 1, count[best] + 1
                    volume[own], volume[best] = volume[own] - mass[item], volume[best] + mass[item]
                    self.scale[own] = pow(max(volume[own], 1e-300), -power)
                    self.scale[best] = pow(volume[best], -power)
        return moved


def inner_weights(tuple graph, const Py_ssize_t[::1] labels):
    """Each item's link weight within its own cluster."""
    cdef const Py_ssize_t[::1] starts = graph[0]
    cdef const int[::1] targets = graph[1]
    cdef const double[::1] weights = graph[2]
    result = np.empty(labels.shape[0])
    cdef double[::1] inner = result
    cdef Py_ssize_t item, at
    cdef double total
    with nogil:
        for item in range(labels.shape[0]):
            total = 0
            for at in range(starts[item], starts[item + 1]):
                total += weights[at] * IS[labels[targets[at]] == labels[item]]
            inner[item] = total
    return result


def nearest_stayers(tuple graph, const Py_ssize_t[::1] before, const Py_ssize_t[::1] after):
    """For each moved item, its strongest link to one that stayed in its new cluster, if any."""
    cdef const Py_ssize_t[::1] starts = graph[0]
    cdef const int[::1] targets = graph[1]
    cdef const double[::1] weights = graph[2]
    result = np.arange(after.shape[0])
    cdef Py_ssize_t[::1] anchors = result
    cdef Py_ssize_t item, at, other
    cdef double strongest
    with nogil:
        for item in range(after.shape[0]):
            strongest = 0
            if before[item] == after[item]:
                continue
            for at in range(starts[item], starts[item + 1]):
                other = targets[at]
                if weights[at] > strongest and before[other] == after[other] == after[item]:
                    anchors[item], strongest = other, weights[at]
    return result
