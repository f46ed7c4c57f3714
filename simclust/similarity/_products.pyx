"""The largest entries in each row of a sparse product."""

import numpy as np

from libc.math cimport INFINITY

from simclust._ranking cimport Ranked, rank_best, ranked, score_of
from simclust._types cimport prefetch

cdef enum:
    STRIDE = 16  # of the sample that guesses how large a sum must be
cdef double TINY = np.nextafter(0, 1)


def best_products(tuple queries, tuple postings, const int[::1] own, int n, int size):
    """Sorted lists of the largest inner products of non-negative sparse rows.

    ``queries`` and ``postings`` (the transposed items) are (indptr, indices, data). Row i skips
    item ``own[i]``.
    """
    cdef const Py_ssize_t[::1] starts = queries[0], posting_starts = postings[0]
    cdef const int[::1] terms = queries[1], holders = postings[1]
    cdef const double[::1] weights = queries[2], posting_weights = postings[2]
    score_lists = np.empty((own.shape[0], size))
    item_lists = np.empty((own.shape[0], size), np.intc)
    cdef double[:, ::1] scores = score_lists
    cdef int[:, ::1] best = item_lists
    cdef double[::1] sums = np.zeros(n)
    cdef int[::1] touched = np.empty(n + 1, np.intc)
    cdef unsigned char[::1] seen = np.zeros(n, np.uint8)
    cdef Ranked[:, ::1] room = np.empty((2, n + 1), np.dtype("u8,u8"))
    cdef Py_ssize_t row, entry, at, count, visits, found, first, last
    cdef int item
    cdef double weight
    with nogil:
        for row in range(own.shape[0]):
            visits = count = 0
            for entry in range(starts[row], starts[row + 1]):
                first, last = posting_starts[terms[entry]], posting_starts[terms[entry] + 1]
                visits += last - first
                # Short postings end before the processor would think of reading ahead.
                for at in range(first, min(last, first + 64), 16):
                    prefetch(&holders[at])
                    prefetch(&posting_weights[at])
                    prefetch(&posting_weights[at] + 8)
            for entry in range(starts[row], starts[row + 1]):
                weight = weights[entry]
                first, last = posting_starts[terms[entry]], posting_starts[terms[entry] + 1]
                if visits < n:
                    for at in range(first, last):
                        touched[count] = item = holders[at]
                        sums[item] += weight * posting_weights[at]
                        count += not seen[item]
                        seen[item] = True
                else:
                    for at in range(first, last):
                        sums[holders[at]] += weight * posting_weights[at]
            for item in range(n if visits >= n else 0):
                touched[count] = item
                count += sums[item] > 0
            found = best_sums(
                &sums[0], &touched[0], count, own[row], size, &room[0, 0], &room[1, 0]
            )
            for at in range(found):
                scores[row, at], best[row, at] = score_of(room[0, at]), <int>room[0, at].item
            item = 0
            while found < size:
                if item >= n or (sums[item] == 0 and item != own[row]):
                    scores[row, found] = 0 if item < n else -INFINITY
                    best[row, found] = item if item < n else -1
                    found += 1
                item += 1
            for at in range(count):
                sums[touched[at]] = seen[touched[at]] = 0
    return score_lists, item_lists


cdef Py_ssize_t best_sums(
    const double* sums, const int* items, Py_ssize_t count, int own, Py_ssize_t size,
    Ranked* entries, Ranked* spare,
) noexcept nogil:
    cdef Py_ssize_t at, found, rank = size // (STRIDE - 4) + 6
    cdef double floor = TINY
    if count > 2 * rank * STRIDE:
        for at in range(count // STRIDE):
            entries[at] = ranked(sums[items[at * STRIDE]], <int>at)
        rank_best(entries, spare, count // STRIDE, rank)
        floor = max(TINY, score_of(entries[rank - 1]))
    while True:
        found = 0
        for at in range(count):
            entries[found] = ranked(sums[items[at]], items[at])
            found += (sums[items[at]] >= floor) & (items[at] != own)
        if found >= size or floor == TINY:
            rank_best(entries, spare, found, size)
            return min(found, size)
        floor = TINY
