"""Cluster similarities as rows copied lazily from a matrix.

Columns are never updated: a row replays the merges that it has missed when it is next needed.
NaN marks a row's own cluster and those that are gone.
"""

import numpy as np

from libc.math cimport INFINITY, NAN
from libc.stdlib cimport calloc, free

from simclust._types cimport real, wide_void
from simclust.hierarchy._chain cimport NO_LINK, Clusters

cdef enum:
    LANES = 64
    SLAB_BYTES = 32 << 20


cdef wide_void copy_scaled(real* row, const real* source, real sign, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(n):
        row[j] = sign * source[j]


cdef wide_void blend(real* row, const real* other, real share, Py_ssize_t n) noexcept nogil:
    # In this form equal values stay exactly equal, so ties survive.
    cdef Py_ssize_t j
    for j in range(n):
        row[j] += share * (other[j] - row[j])


cdef wide_void find_largest(const real* row, Py_ssize_t padded, int* found) noexcept nogil:
    cdef real lanes[LANES]
    cdef real largest = -INFINITY
    cdef Py_ssize_t chunk, lane, first = padded
    for lane in range(LANES):
        lanes[lane] = -INFINITY
    for chunk in range(padded // LANES):
        for lane in range(LANES):
            lanes[lane] = (
                row[chunk * LANES + lane] if row[chunk * LANES + lane] > lanes[lane]
                else lanes[lane]
            )
    for lane in range(LANES):
        largest = max(largest, lanes[lane])
    for lane in range(LANES):
        if lanes[lane] == largest:
            chunk = lane
            while chunk < first and row[chunk] != largest:
                chunk += LANES
            first = min(first, chunk)
    found[0] = <int>first if first < padded else NO_LINK


cdef class MatrixRows(Clusters):
    """``values`` is a flat square or condensed matrix; it is only read."""

    cdef list owners
    cdef const void* values
    cdef bint single, condensed
    cdef double sign
    cdef Py_ssize_t padded, spares
    cdef void** rows
    cdef void** spare
    cdef int[::1] seen
    cdef double[::1] share

    def __init__(self, const unsigned char[::1] values, bint single, bint condensed, sign, sizes):
        super().__init__(sizes)
        self.owners, self.values = [values], &values[0]
        self.single, self.condensed, self.sign = single, condensed, sign
        self.padded = (self.n + LANES - 1) // LANES * LANES
        self.seen, self.share = np.zeros(self.n, np.intc), np.empty(self.n)
        self.rows = <void**>calloc(3 * self.n, sizeof(void*))
        if self.rows == NULL:
            raise MemoryError
        self.spare = self.rows + self.n

    def __dealloc__(self):
        free(self.rows)

    cdef int add_spares(self) except -1:
        # NumPy asks for huge pages, which makes a slab far cheaper to touch than many rows.
        cdef Py_ssize_t row_bytes = self.padded * (4 if self.single else 8)
        cdef Py_ssize_t count = min(self.n, max(1, SLAB_BYTES // row_bytes))
        cdef unsigned char[:, ::1] slab = np.empty((count, row_bytes), np.uint8)
        self.owners.append(slab)
        while self.spares < count:
            self.spare[self.spares] = &slab[self.spares, 0]
            self.spares += 1
        return 0

    cdef int partner(self, int cluster, int preferred, double* score) except -3 nogil:
        if self.single:
            return partner_in(self, current_row(self, <const float*>self.values, cluster),
                              preferred, score)
        return partner_in(self, current_row(self, <const double*>self.values, cluster),
                          preferred, score)

    cdef int combine(self, int kept, int gone) except -1 nogil:
        self.share[self.merges] = self.size[gone] / (self.size[kept] + self.size[gone])
        if self.single:
            combine_rows(self, <const float*>self.values, kept, gone)
        else:
            combine_rows(self, <const double*>self.values, kept, gone)
        self.spare[self.spares], self.rows[gone] = self.rows[gone], NULL
        self.spares += 1
        return 0


cdef int partner_in(MatrixRows self, real* row, int preferred, double* score) noexcept nogil:
    cdef int best
    find_largest(row, self.padded, &best)
    if best != NO_LINK:
        score[0] = row[best]
    return preferred if preferred >= 0 and row[preferred] == score[0] else best


cdef int combine_rows(MatrixRows self, const real* values, int kept, int gone) except -1 nogil:
    cdef real* row = current_row(self, values, kept)
    blend(row, current_row(self, values, gone), <real>self.share[self.merges], self.n)
    return 0


cdef real* current_row(MatrixRows self, const real* values, Py_ssize_t cluster) except NULL nogil:
    cdef real* row = <real*>self.rows[cluster]
    cdef const int* kept = &self.kept[0]
    cdef const int* gone = &self.gone[0]
    cdef const double* share = &self.share[0]
    cdef Py_ssize_t j, at, n = self.n
    cdef real sign = <real>self.sign
    if row == NULL:
        if self.spares == 0:
            with gil:
                self.add_spares()
        self.spares -= 1
        row = <real*>self.spare[self.spares]
        self.rows[cluster] = row
        if self.condensed:
            at = cluster - 1
            for j in range(cluster):
                row[j] = sign * values[at]
                at += n - j - 2
            copy_scaled(row + cluster + 1, values + at + 1, sign, n - cluster - 1)
        else:
            copy_scaled(row, values + cluster * n, sign, n)
        row[cluster] = NAN
        for j in range(n, self.padded):
            row[j] = NAN
    for at in range(self.seen[cluster], self.merges):
        row[kept[at]] += <real>share[at] * (row[gone[at]] - row[kept[at]])
        row[gone[at]] = NAN
    self.seen[cluster] = <int>self.merges
    return row
