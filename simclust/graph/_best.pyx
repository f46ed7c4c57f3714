"""Fills lists of best neighbours from tiles or scattered pairs."""

import numpy as np

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from simclust._types cimport lowest_bit, real, wide_void
from simclust.graph._heap cimport beats, offer_one, replace_worst, sort_heap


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
