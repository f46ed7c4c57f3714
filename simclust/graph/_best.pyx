"""Fills lists of best neighbours from tiles, scattered pairs or sparse products."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from simclust._types cimport real, wide_void
from simclust.graph._heap cimport beats, offer_one, replace_worst, sort_heap


cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t) noexcept nogil


cdef wide_void flag_contenders(
    const real* values, real sign, real floor, const real* floors,
    int group, const int* groups, Py_ssize_t count, unsigned char* flags,
) noexcept nogil:
    cdef Py_ssize_t j
    cdef real score
    for j in range(count):
        score = sign * values[j]
        flags[j] = ((score >= floor) | (score >= floors[j])) & (groups[j] != group)


def fold(
    const real[::1] values,
    const Py_ssize_t[::1] offsets,
    double sign,
    bint upper,
    tuple row_side,
    tuple column_side,
):
    """Offer a tile, whose entry (i, j) is ``values[offsets[i] + j]``, to the lists.

    A side is (items, groups, scores, neighbours); the column side's lists may be None. Pairs
    within a group are skipped, as are those with j <= i if ``upper``.
    """
    cdef const int[::1] rows = row_side[0], row_groups = row_side[1]
    cdef const int[::1] columns = column_side[0], column_groups = column_side[1]
    cdef double[:, ::1] row_scores = row_side[2], column_scores = column_side[2]
    cdef int[:, ::1] row_best = row_side[3], column_best = column_side[3]
    cdef bint both = column_side[2] is not None
    cdef Py_ssize_t i, j, word, first, width = columns.shape[0], size = row_best.shape[1]
    cdef real[::1] floors = np.full(width, np.inf, np.asarray(values).dtype)
    cdef unsigned char[::1] flags = np.zeros(width + 8, np.uint8)
    cdef uint64_t eight
    cdef double score
    with nogil:
        for j in range(width if both else 0):
            floors[j] = <real>column_scores[j, 0]
        for i in range(rows.shape[0]):
            first = i + 1 if upper else 0
            if first >= width:
                break
            flag_contenders(
                &values[offsets[i] + first], <real>sign, <real>row_scores[i, 0], &floors[first],
                row_groups[i], &column_groups[first], width - first, &flags[first],
            )
            for word in range((width - first + 7) // 8):
                memcpy(&eight, &flags[first + 8 * word], 8)
                while eight:
                    j = first + 8 * word + lowest_bit(eight) // 8
                    eight &= eight - 1
                    score = sign * values[offsets[i] + j]
                    offer_one(&row_scores[i, 0], &row_best[i, 0], size, score, columns[j])
                    if both and score >= floors[j]:
                        offer_one(&column_scores[j, 0], &column_best[j, 0], size, score, rows[i])
                        floors[j] = <real>column_scores[j, 0]


def offer(
    double[:, ::1] scores,
    int[:, ::1] best,
    const int[::1] rows,
    const int[::1] columns,
    const double[::1] offered,
    bint may_repeat=False,
):
    """Offer scattered pairs to their rows' lists, and count those that get in."""
    cdef Py_ssize_t pair, place, size = best.shape[1], accepted = 0
    cdef int row
    cdef bint known
    with nogil:
        for pair in range(rows.shape[0]):
            row = rows[pair]
            if not beats(offered[pair], columns[pair], scores[row, 0], best[row, 0]):
                continue
            known = False
            for place in range(size if may_repeat else 0):
                known |= best[row, place] == columns[pair]
            if not known:
                replace_worst(&scores[row, 0], &best[row, 0], size, offered[pair], columns[pair])
                accepted += 1
    return accepted


def sort_lists(double[:, ::1] scores, int[:, ::1] best):
    """Turn heaps into lists with the best first."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(best.shape[0]):
            sort_heap(&scores[row, 0], &best[row, 0], best.shape[1])


def best_products(tuple queries, tuple postings, const int[::1] own, int n, int size):
    """Sorted lists of the largest inner products of non-negative sparse rows.

    ``queries`` and ``postings`` (the transposed items) are (indptr, indices, data). Row i skips
    item ``own[i]``.
    """
    cdef const Py_ssize_t[::1] starts = queries[0], posting_starts = postings[0]
    cdef const int[::1] terms = queries[1], holders = postings[1]
    cdef const double[::1] weights = queries[2], posting_weights = postings[2]
    score_lists = np.full((own.shape[0], size), -INFINITY)
    item_lists = np.full((own.shape[0], size), -1, np.intc)
    cdef double[:, ::1] scores = score_lists
    cdef int[:, ::1] best = item_lists
    cdef double[::1] sums = np.zeros(n)
    cdef int[::1] touched = np.empty(n + 1, np.intc), stamp = np.full(n, -1, np.intc)
    cdef Py_ssize_t row, entry, at, count, visits
    cdef int item
    cdef double weight, floor
    with nogil:
        for row in range(own.shape[0]):
            visits = count = 0
            for entry in range(starts[row], starts[row + 1]):
                visits += posting_starts[terms[entry] + 1] - posting_starts[terms[entry]]
            for entry in range(starts[row], starts[row + 1]):
                weight = weights[entry]
                for at in range(posting_starts[terms[entry]], posting_starts[terms[entry] + 1]):
                    sums[holders[at]] += weight * posting_weights[at]
                if visits < n:
                    for at in range(posting_starts[terms[entry]], posting_starts[terms[entry] + 1]):
                        touched[count] = holders[at]
                        count += stamp[holders[at]] != row
                        stamp[holders[at]] = <int>row
            for item in range(n if visits >= n else 0):
                touched[count] = item
                count += sums[item] > 0
            floor = rough_floor(&sums[0], &touched[0], count, size + 1)
            for at in range(count):
                item = touched[at]
                if sums[item] >= floor and sums[item] > 0 and item != own[row]:
                    offer_one(&scores[row, 0], &best[row, 0], size, sums[item], item)
            item = 0
            while best[row, 0] < 0 and item < n:
                if sums[item] == 0 and item != own[row]:
                    replace_worst(&scores[row, 0], &best[row, 0], size, 0, item)
                item += 1
            for at in range(count):
                sums[touched[at]] = 0
            sort_heap(&scores[row, 0], &best[row, 0], size)
    return score_lists, item_lists


cdef double rough_floor(
    const double* sums, const int* items, Py_ssize_t count, Py_ssize_t wanted
) noexcept nogil:
    # A value that at least `wanted` sums reach, from a histogram of their leading bits: the
    # exponent and five bits of the fraction.
    cdef int histogram[2048]
    cdef uint64_t bits, top = 0
    cdef Py_ssize_t at, step, reached = 0
    cdef double floor
    if count <= 2 * wanted:
        return 0
    memset(histogram, 0, sizeof(histogram))
    for at in range(count):
        memcpy(&bits, &sums[items[at]], 8)
        top = max(top, bits >> 47)
    for at in range(count):
        memcpy(&bits, &sums[items[at]], 8)
        histogram[min(<Py_ssize_t>(top - (bits >> 47)), 2047)] += 1
    for step in range(2047):
        reached += histogram[step]
        if reached >= wanted:
            bits = (top - step) << 47
            memcpy(&floor, &bits, 8)
            return floor
    return 0
