"""Moves tiles into a matrix."""

from libc.string cimport memcpy

from simclust._types cimport real


def place(
    const real[:, ::1] tile,
    const Py_ssize_t[::1] rows,
    const Py_ssize_t[::1] columns,
    bint mirrored,
    real[:, ::1] matrix,
):
    """Write a tile and, if mirrored, its transpose. On the diagonal the upper half wins."""
    cdef Py_ssize_t i, j, strip, top, first, width = columns.shape[0]
    cdef bint straight = True
    cdef bint diagonal = mirrored and rows[0] == columns[0]
    cdef real* target
    with nogil:
        for j in range(width):
            straight &= columns[j] == columns[0] + j
        for i in range(rows.shape[0]):
            target, first = &matrix[rows[i], 0], i if diagonal else 0
            if straight:
                memcpy(target + columns[first], &tile[i, first], (width - first) * sizeof(real))
            for j in range(width if straight else first, width):
                target[columns[j]] = tile[i, j]
        # Strips of 32 rows keep the transposed reads within the cache.
        for strip in range((rows.shape[0] + 31) // 32 if mirrored else 0):
            top = 32 * strip
            for j in range(columns.shape[0]):
                target = &matrix[columns[j], 0]
                for i in range(top, min(top + 32, j if diagonal else rows.shape[0])):
                    target[rows[i]] = tile[i, j]
