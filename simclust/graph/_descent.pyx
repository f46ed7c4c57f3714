"""Proposes neighbours of neighbours that have not been compared yet."""

import numpy as np

from libc.stdint cimport uint64_t


cdef inline uint64_t bit_of(int item, int other, Py_ssize_t words) noexcept nogil:
    cdef uint64_t mixed = (<uint64_t>item << 32 | <uint64_t>other) * 0x9E3779B97F4A7C15ULL
    return ((mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9ULL >> 40) % (64 * words)


cdef inline bint is_new(uint64_t[:, ::1] tried, int item, int other) noexcept nogil:
    # A pair sets one bit in each item's filter, so a clear bit proves it untried.
    cdef uint64_t here = bit_of(item, other, tried.shape[1])
    cdef uint64_t there = bit_of(other, item, tried.shape[1])
    if tried[item, here // 64] >> here % 64 & tried[other, there // 64] >> there % 64 & 1:
        return False
    tried[item, here // 64] |= 1ULL << here % 64
    tried[other, there // 64] |= 1ULL << there % 64
    return True


def mark(uint64_t[:, ::1] tried, const int[:, ::1] proposals):
    """Mark each row's proposals as tried."""
    cdef Py_ssize_t item, place
    with nogil:
        for item in range(proposals.shape[0]):
            for place in range(proposals.shape[1]):
                if proposals[item, place] >= 0:
                    is_new(tried, <int>item, proposals[item, place])


def propose(uint64_t[:, ::1] tried, const int[:, ::1] near, int first, int[:, ::1] proposals):
    """Fill the rows for items ``first`` onwards, from the nearest two-step paths outwards."""
    cdef Py_ssize_t row, step, ranks, filled, width = near.shape[1]
    cdef int item, middle, other
    np.asarray(proposals).fill(-1)
    with nogil:
        for row in range(proposals.shape[0]):
            item, filled = first + <int>row, 0
            for ranks in range(2 * width - 1):
                for step in range(max(0, ranks - width + 1), min(ranks + 1, width)):
                    middle = near[item, step]
                    other = near[middle, ranks - step] if middle >= 0 else -1
                    if filled == proposals.shape[1]:
                        break
                    if 0 <= other != item and is_new(tried, item, other):
                        proposals[row, filled] = other
                        filled += 1
                if filled == proposals.shape[1]:
                    break
