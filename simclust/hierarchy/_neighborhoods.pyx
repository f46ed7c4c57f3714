"""Counts over lists of nearest neighbours."""

import numpy as np

from libc.string cimport memset


def count_shared(
    const int[:, ::1] lists,
    const Py_ssize_t[::1] starts,
    const int[::1] holders,
    float[:, ::1] counts,
):
    """Add to ``counts[x, y]`` the entries of list x that y lists too; -1 is no entry.

    The items that list z are ``holders[starts[z] : starts[z + 1]]``.
    """
    cdef Py_ssize_t x, place, at
    cdef int z
    with nogil:
        for x in range(lists.shape[0]):
            for place in range(lists.shape[1]):
                z = lists[x, place]
                if z >= 0:
                    for at in range(starts[z], starts[z + 1]):
                        counts[x, holders[at]] += 1


def agreeing_members(const int[:, ::1] ranks, Py_ssize_t pivot, int b):
    """For each q, how many of the pivot's q nearest have all but b of them among their own."""
    cdef Py_ssize_t x, y, q, n = ranks.shape[0]
    result = np.zeros(n + 1, np.intc)
    cdef int[::1] agreeing = result, entering = np.empty(n, np.intc)
    cdef const int* from_pivot = &ranks[pivot, 0]
    cdef int common
    with nogil:
        for x in range(n):
            memset(&entering[0], 0, n * sizeof(int))
            for y in range(n):
                entering[max(from_pivot[y], ranks[x, y])] += 1
            common = 0
            for q in range(1, n + 1):
                common += entering[q - 1]
                agreeing[q] += (from_pivot[x] < q) & (common >= q - b)
    return result


def drawn_inside(
    const int[:, ::1] order,
    const Py_ssize_t[::1] items,
    const unsigned char[::1] inside,
    const unsigned char[::1] outside,
    Py_ssize_t b,
):
    """Whether each item's list reaches b + 1 items inside before b + 1 outside."""
    result = np.zeros(items.shape[0], np.uint8)
    cdef unsigned char[::1] drawn = result
    cdef Py_ssize_t i, place, met_inside, met_outside
    with nogil:
        for i in range(items.shape[0]):
            met_inside = met_outside = 0
            for place in range(order.shape[1]):
                met_inside += inside[order[items[i], place]]
                met_outside += outside[order[items[i], place]]
                if max(met_inside, met_outside) > b:
                    break
            drawn[i] = met_inside > b
    return result.view(bool)
