"""Array types and small helpers that every layer uses."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def is_sparse(data: object) -> bool:
    """Tell a SciPy sparse matrix without importing SciPy."""
    return hasattr(data, "tocsr")


def csr_arrays(matrix: Any) -> tuple[Array, Array, Array]:
    """(indptr, indices, data) in the types that the kernels take."""
    return (
        matrix.indptr.astype(np.intp, copy=False),
        matrix.indices.astype(np.intc, copy=False),
        matrix.data.astype(np.float64, copy=False),
    )


def to_csr(starts: Array, columns: Array, values: Array, width: int) -> Any:
    """A CSR matrix on these arrays. SciPy would widen the columns to the type of ``starts``."""
    from scipy.sparse import csr_array

    starts = starts.astype(np.intc if starts[-1] < 2**31 else np.int64)
    return csr_array((values, columns, starts), shape=(len(starts) - 1, width))


def rows_to_csr(values: Array, columns: Array, keep: Array, width: int) -> Any:
    """The entries to ``keep``, from tables of values and their columns."""
    if keep.all():
        starts = np.arange(len(keep) + 1) * keep.shape[1]
        return to_csr(starts, columns.flatten(), values.flatten(), width)
    starts = np.concatenate([[0], np.cumsum(np.count_nonzero(keep, axis=1))])
    return to_csr(starts, columns[keep], values[keep], width)


def renumber(labels: Array) -> Array:
    """Number clusters by first appearance; negative labels become -1."""
    labels = np.asarray(labels)
    placed = labels >= 0
    _, first, inverse = np.unique(labels[placed], return_index=True, return_inverse=True)
    numbered = np.full(len(labels), -1, dtype=np.intp)
    numbered[placed] = np.argsort(np.argsort(first))[inverse]
    return numbered


def groups_of(labels: Array) -> list[Array]:
    """The ascending members of clusters 0, 1, ...; items labelled -1 are in none."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels + 1)))[1:-1]


def runs(starts: Array, lengths: Array) -> Array:
    """The ranges ``start, ..., start + length - 1``, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def spread(n: int, count: int) -> Array:
    """Up to ``count`` evenly spaced positions."""
    return np.linspace(0, n - 1, min(n, count)).astype(np.intp)
