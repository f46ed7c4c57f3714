"""Long best lists, for which a heap is slow: contenders pile up, and are thinned out in bulk."""

import numpy as np

from libc.math cimport INFINITY

from simclust._ranking cimport Ranked, rank_best, ranked, score_of
from simclust._types cimport real


cdef class Piles:
    cdef Ranked[:, ::1] piles
    cdef Ranked[::1] spare
    cdef Py_ssize_t[::1] counts
    cdef double[::1] floors
    cdef Py_ssize_t size

    def __init__(self, Py_ssize_t rows, Py_ssize_t size):
        self.piles = np.empty((rows, 3 * size + 1), np.dtype("u8,u8"))
        self.spare = np.empty(3 * size + 1, np.dtype("u8,u8"))
        self.counts, self.size = np.zeros(rows, np.intp), size
        self.floors = np.full(rows, -INFINITY)

    def add(
        self, const real[:, ::1] tile, double sign, const int[::1] row_groups,
        const int[::1] columns, const int[::1] groups,
    ):
        """Take in a tile of all the rows, except for pairs within a group."""
        cdef Py_ssize_t row, column, count, first, last, room = 3 * self.size
        cdef Ranked* pile
        cdef const real* values
        cdef double score, floor
        cdef int group
        with nogil:
            for row in range(tile.shape[0]):
                pile, values, first = &self.piles[row, 0], &tile[row, 0], 0
                count, floor, group = self.counts[row], self.floors[row], row_groups[row]
                while first < tile.shape[1]:
                    last = min(tile.shape[1], first + room - count)
                    for column in range(first, last):
                        score = sign * values[column]
                        pile[count] = ranked(score, columns[column])
                        count += (score >= floor) & (groups[column] != group)
                    if count > room - self.size // 2 - 1:
                        rank_best(pile, &self.spare[0], count, self.size)
                        count, floor = self.size, score_of(pile[self.size - 1])
                    first = last
                self.counts[row], self.floors[row] = count, floor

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
