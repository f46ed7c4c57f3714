"""Exact k-means on a line."""

import numpy as np

from libc.math cimport INFINITY

from simclust._types cimport allow_interrupt


cdef struct Layer:
    const double* sums
    const double* squares
    const double* before
    double* after


cdef void fill(
    const Layer* layer, Py_ssize_t low, Py_ssize_t high, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    # The best start of the last cluster never falls as its end rises: for the ends from low to
    # high it lies from first to last.
    cdef Py_ssize_t start, best = first, end = (low + high) // 2
    cdef double total, loss, least = INFINITY
    if low > high:
        return
    for start in range(first, min(last + 1, end)):
        total = layer.sums[end] - layer.sums[start]
        loss = layer.before[start] - layer.squares[start] - total * total / (end - start)
        if loss < least:
            least, best = loss, start
    layer.after[end] = least + layer.squares[end]
    fill(layer, low, end - 1, first, best)
    fill(layer, end + 1, high, best, last)


def prefix_losses(const double[::1] sums, const double[::1] squares, Py_ssize_t most):
    """``[k, i]`` is the least loss of the first i sorted values in k clusters, k up to ``most``.

    ``sums[i]`` and ``squares[i]`` add up the first i values and their squares.
    """
    cdef Py_ssize_t k, n = sums.shape[0] - 1
    table = np.full((most + 1, n + 1), np.inf)
    cdef double[:, ::1] losses = table
    cdef Layer layer
    layer.sums, layer.squares = &sums[0], &squares[0]
    losses[0, 0] = 0
    with nogil:
        for k in range(1, most + 1):
            layer.before, layer.after = &losses[k - 1, 0], &losses[k, 0]
            fill(&layer, k, n, k - 1, n - 1 if k > 1 else 0)
            allow_interrupt()
    return table
