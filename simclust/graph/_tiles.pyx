"""Moves tiles into a matrix."""

from simclust._types cimport real


def place(
    const real[:, ::1] tile,
    const Py_ssize_t[::1] rows,
    const Py_ssize_t[::1] columns,
    bint mirrored,
    real[:, ::1] matrix,
):
    """Write a tile and, if mirrored, its transpose. On the diagonal the upper half wins."""
    cdef Py_ssize_t i, j, strip, top
    cdef bint diagonal = mirrored and rows[0] == columns[0]
    cdef real* target
    with nogil:
        for i in range(rows.shape[0]):
            target = &matrix[rows[i], 0]
            for j in range(i if diagonal else 0, columns.shape[0]):
                target[columns[j]] = tile[i, j]
        # Strips of 32 rows keep the transposed reads within the cache.
        for strip in range((rows.shape[0] + 31) // 32 if mirrored else 0):
            top = 32 * strip
            for j in range(columns.shape[0]):
                target = &matrix[columns[j], 0]
                for i in range(top, min(top + 32, j if diagonal else rows.shape[0])):
                    target[rows[i]] = tile[i, j]
