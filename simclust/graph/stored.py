"""Comparisons over values that have been worked out."""

from dataclasses import replace
from typing import Any

import numpy as np

from simclust.arrays import is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix
from simclust.similarity.stored import Lookup, Rows

RULES: dict[str, Any] = {"max": np.maximum, "min": np.minimum, "mean": lambda a, b: a / 2 + b / 2}


class _StandIn(Lookup):
    """Messages name the similarity whose values these are."""

    def __init__(self, title: str) -> None:
        self.title = title

    def __repr__(self) -> str:
        return self.title


def on_stored(
    comparison: Comparison,
    matrix: Any,
    *,
    is_distance: bool | None = None,
    symmetric: bool | None = None,
) -> Comparison:
    """The same items under a square array or CSR matrix, by default of the same kind of value."""
    source = comparison.similarity
    lookup = _StandIn(repr(source))
    lookup.dtype = matrix.dtype
    lookup.is_distance = source.is_distance if is_distance is None else is_distance
    lookup.symmetric = source.symmetric if symmetric is None else symmetric
    if is_distance is None:
        lookup.bounds = source.bounds
    rows = Rows(matrix, np.arange(comparison.n))
    return replace(comparison, similarity=lookup, encoded=rows, queries=None)


def symmetrized(comparison: Comparison, rule: str) -> Comparison:
    """Give each pair the larger, smaller or mean of its two values."""
    if rule not in RULES:
        raise ValueError(f"symmetrize must be 'max', 'min' or 'mean', not {rule!r}")
    if comparison.symmetric:
        return comparison
    if is_sparse(comparison.stored):
        absent = np.inf if comparison.similarity.is_distance else 0
        return on_stored(comparison, both_ways(comparison.stored, rule, absent), symmetric=True)
    values = value_matrix(comparison, copies=3)
    return on_stored(
        comparison, np.ascontiguousarray(RULES[rule](values, values.T)), symmetric=True
    )


def both_ways(graph: Any, rule: str, absent: float) -> Any:
    """Apply a rule to a sparse graph and its transpose, keeping stored zeros."""
    from scipy.sparse import csr_array

    # Entry numbers, as the real and imaginary parts, line up the two directions of each pair.
    numbers = csr_array((np.arange(1.0, graph.nnz + 1), graph.indices, graph.indptr), graph.shape)
    union = (numbers + 1j * numbers.T).tocoo()
    values = np.concatenate([np.array([absent], graph.dtype), graph.data])
    merged = RULES[rule](values[union.data.real.astype(int)], values[union.data.imag.astype(int)])
    kept = np.isfinite(merged)
    return csr_array((merged[kept], (union.row[kept], union.col[kept])), graph.shape)
