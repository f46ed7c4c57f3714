"""Links to CSR, keeping the largest weight of a repeated pair, where SciPy would add them."""

import numpy as np

from simclust._types cimport prefetch

cdef enum:
    AHEAD = 16

cdef packed struct Link:
    double weight
    int row


def strongest(
    const int[::1] rows, const int[::1] columns, const double[::1] weights, tuple shape,
    bint both_ways,
):
    """(indptr, indices, data), with sorted indices: a counting sort by column, then by row."""
    across, down = np.bincount(rows, minlength=shape[0]), np.bincount(columns, minlength=shape[1])
    if both_ways:
        across = down = across + down
    cdef Py_ssize_t count = across.sum(), link, at, column, row, first = 0, kept = 0
    cdef Py_ssize_t[::1] column_ends = np.cumsum(down) - down, row_ends = np.cumsum(across) - across
    cdef Py_ssize_t[::1] starts = np.zeros(shape[0] + 1, np.intp)
    cdef Link[::1] links = np.empty(count, np.dtype("f8,i4"))
    target_array, value_array = np.empty(count, np.intc), np.empty(count)
    cdef int[::1] targets = target_array
    cdef double[::1] values = value_array
    with nogil:
        for link in range(rows.shape[0]):
            links[column_ends[columns[link]]] = Link(weights[link], rows[link])
            column_ends[columns[link]] += 1
            if both_ways:
                links[column_ends[rows[link]]] = Link(weights[link], columns[link])
                column_ends[rows[link]] += 1
        for column in range(column_ends.shape[0]):
            for link in range(column_ends[column - 1] if column else 0, column_ends[column]):
                at = min(row_ends[links[min(link + AHEAD, count - 1)].row], count - 1)
                prefetch(&targets[at])
                prefetch(&values[at])
                at = row_ends[links[link].row]
                targets[at], values[at] = <int>column, links[link].weight
                row_ends[links[link].row] += 1
        for row in range(row_ends.shape[0]):
            for at in range(first, row_ends[row]):
                if at > first and targets[at] == targets[kept - 1]:
                    values[kept - 1] = max(values[kept - 1], values[at])
                else:
                    targets[kept], values[kept] = targets[at], values[at]
                    kept += 1
            starts[row + 1], first = kept, row_ends[row]
    return np.asarray(starts), target_array[:kept], value_array[:kept]
