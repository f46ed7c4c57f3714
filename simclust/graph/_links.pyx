"""Passes over a weighted graph, given as (indptr, indices, data)."""

import numpy as np

from simclust._types cimport find_root


def undirected(const int[:, ::1] neighbors, const double[:, ::1] weights):
    """The graph in which a pair has the mean of its two directions' positive weights."""
    cdef Py_ssize_t item, place, at, first, filled = 0, n = neighbors.shape[0]
    cdef Py_ssize_t[::1] starts = np.zeros(n + 1, np.intp), slots = np.full(n, -1, np.intp)
    cdef int other
    cdef double value
    with nogil:
        for item in range(n):
            for place in range(neighbors.shape[1]):
                if weights[item, place] > 0 and neighbors[item, place] >= 0:
                    starts[neighbors[item, place] + 1] += 1
    # Links that arrive wait in the second half, which the finished rows never overtake.
    waiting = np.cumsum(starts)
    cdef Py_ssize_t count = waiting[n], head = count
    cdef Py_ssize_t[::1] ends = waiting + count
    target_array, value_array = np.empty(2 * count, np.intc), np.empty(2 * count)
    cdef int[::1] targets = target_array
    cdef double[::1] values = value_array
    with nogil:
        for item in range(n):
            for place in range(neighbors.shape[1]):
                other = neighbors[item, place]
                if weights[item, place] > 0 and other >= 0:
                    targets[ends[other]], values[ends[other]] = <int>item, weights[item, place] / 2
                    ends[other] += 1
        for item in range(n):
            first = filled
            for place in range(neighbors.shape[1]):
                other = neighbors[item, place]
                if weights[item, place] > 0 and other >= 0:
                    targets[filled], values[filled] = other, weights[item, place] / 2
                    slots[other], filled = filled, filled + 1
            for at in range(head, ends[item]):
                # Without a branch, which would be mispredicted half of the time.
                other, value = targets[at], values[at]
                place = slots[other] + (filled - slots[other]) * (slots[other] < first)
                targets[filled], values[filled] = other, 0
                values[place] += value
                filled += place == filled
            starts[item + 1], head = filled, ends[item]
    return np.asarray(starts), target_array[:filled], value_array[:filled]


def components(tuple graph, bint symmetric):
    """Each item's connected part, numbered by lowest item."""
    cdef const Py_ssize_t[::1] starts = graph[0]
    cdef const int[::1] targets = graph[1]
    cdef Py_ssize_t n = starts.shape[0] - 1
    roots = np.arange(n, dtype=np.intc)
    cdef int[::1] parent = roots
    with nogil:
        join(starts, targets, parent, 3, -1)
    # A few links an item find most of the largest part. Any link out of it is also a link into it.
    cdef int skipped = np.bincount(roots).argmax() if symmetric else -1
    with nogil:
        join(starts, targets, parent, n, skipped)
    return (np.cumsum(roots == np.arange(n)) - 1)[roots]


cdef void join(
    const Py_ssize_t[::1] starts, const int[::1] targets, int[::1] parent, Py_ssize_t most,
    int skipped,
) noexcept nogil:
    cdef Py_ssize_t at
    cdef int item, a, b
    for item in range(parent.shape[0]):
        a = find_root(&parent[0], item)
        if a == skipped:
            continue
        for at in range(starts[item], min(starts[item + 1], starts[item] + most)):
            b = find_root(&parent[0], targets[at])
            parent[max(a, b)] = min(a, b)
            a = min(a, b)
    for item in range(parent.shape[0]):
        parent[item] = parent[parent[item]]
