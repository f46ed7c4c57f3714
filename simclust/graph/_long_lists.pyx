"""Long best lists, for which a heap is slow: contenders pile up, and are thinned out in bulk."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from simclust._ranking cimport Ranked, rank_best, ranked, score_of, thin_out
from simclust._types cimport lowest_bit, real, wide_void

cdef enum:
    GROWTH = 3


cdef wide_void mark_contenders(
    const real* values, real sign, real floor, Py_ssize_t count, uint64_t* marks
) noexcept nogil:
    cdef Py_ssize_t word
    cdef uint64_t bit, bits
    for word in range((count + 63) // 64):
        bits = 0
        for bit in range(<uint64_t>min(64, count - 64 * word)):
            bits |= <uint64_t>(sign * values[64 * word + bit] >= floor) << bit
        marks[word] = bits


cdef class Piles:
    cdef Ranked[:, ::1] piles
    cdef Ranked[::1] spare
    cdef Py_ssize_t[::1] counts
    cdef double[::1] floors
    cdef Py_ssize_t size

    def __init__(self, Py_ssize_t rows, Py_ssize_t size):
        self.piles = np.empty((rows, GROWTH * size + 64), np.dtype("u8,u8"))
        self.spare = np.empty(GROWTH * size + 65, np.dtype("u8,u8"))
        self.counts, self.size = np.zeros(rows, np.intp), size
        self.floors = np.full(rows, -INFINITY)

    def add(
        self, const real[:, ::1] tile, double sign, const int[::1] row_groups,
        const int[::1] columns, const int[::1] groups,
    ):
        """Take in a tile of all the rows, except for pairs within a group."""
        cdef Py_ssize_t row, word, column, count, width = tile.shape[1]
        cdef uint64_t[::1] marks = np.empty(width // 64 + 1, np.uint64)
        cdef uint64_t bits
        cdef Ranked* pile
        with nogil:
            for row in range(tile.shape[0]):
                pile, count = &self.piles[row, 0], self.counts[row]
                mark_contenders(&tile[row, 0], <real>sign, <real>self.floors[row], width, &marks[0])
                for word in range((width + 63) // 64):
                    bits = marks[word]
                    while bits:
                        column, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
                        pile[count] = ranked(sign * tile[row, column], columns[column])
                        count += groups[column] != row_groups[row]
                    if count >= GROWTH * self.size:
                        count = thin_out(pile, &self.spare[0], count, self.size, &self.floors[row])
                self.counts[row] = count

    def lists(self):
        """Each row's (scores, items), best first."""
        shape = self.counts.shape[0], self.size
        found = np.full(shape, -INFINITY), np.full(shape, -1, np.intc)
        cdef double[:, ::1] scores = found[0]
        cdef int[:, ::1] items = found[1]
        cdef Py_ssize_t row, place
        cdef Ranked* pile
        with nogil:
            for row in range(scores.shape[0]):
                pile = &self.piles[row, 0]
                rank_best(pile, &self.spare[0], self.counts[row], self.size)
                for place in range(min(self.size, self.counts[row])):
                    scores[row, place] = score_of(pile[place])
                    items[row, place] = <int>pile[place].item
        return found
