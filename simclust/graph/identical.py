"""Finds items that the similarity cannot tell apart."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse, to_csr
from simclust.dataset import count_items
from simclust.graph.comparison import Comparison
from simclust.similarity import Ragged


def distinct(comparison: Comparison) -> tuple[Array, Array]:
    """The first item of each kind, ascending, and each item's place among those."""
    first: dict[Hashable, int] = {}
    original = np.arange(comparison.n)
    suspects = _suspects(comparison.encoded)
    keys = _keys(comparison.encoded, suspects)
    original[suspects] = [first.setdefault(key, i) for i, key in zip(suspects, keys, strict=True)]
    is_first = original == np.arange(comparison.n)
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[original]


def identical_to(comparison: Comparison) -> Array:
    """For each row, a column that is the same item, or -1."""
    rows, columns = (np.arange(count) for count in comparison.shape)
    if _is_table(comparison.encoded) and _is_table(comparison.queries):
        columns = columns[np.isin(_digests(comparison.encoded), _digests(comparison.queries))]
    known = dict(zip(_keys(comparison.encoded, columns), columns, strict=True))
    return np.array([known.get(key, -1) for key in _keys(comparison.queries, rows)], np.intp)


def _is_table(encoded: Any) -> bool:
    is_array = isinstance(encoded, np.ndarray) or is_sparse(encoded)
    return is_array and encoded.ndim == 2 and encoded.dtype.kind == "f"


def _digests(table: Any) -> Array:
    # Unlike BLAS, these sum every row in the same order, so equal rows get equal sums.
    if is_sparse(table):  # hashed features may have billions of columns
        table = to_csr(table.indptr, table.indices & 4095, table.data, 4096)
    weights = np.random.default_rng(0).random(table.shape[1]) - 0.5
    return table @ weights if is_sparse(table) else np.einsum("ij,j->i", table, weights)


def _suspects(encoded: Any) -> Array:
    """The items that may have a twin: a quick test spares large tables most of the hashing."""
    if not _is_table(encoded):
        return np.arange(count_items(encoded))
    digests = _digests(encoded)
    ordered = np.sort(digests)
    return np.flatnonzero(np.isin(digests, ordered[1:][ordered[1:] == ordered[:-1]]))


def _keys(encoded: Any, items: Array) -> Iterable[Hashable]:
    if is_sparse(encoded):
        encoded, items = encoded[items], np.arange(len(items))
        entries = np.column_stack([encoded.indices.astype(np.float64), encoded.data])
        encoded = Ragged(entries, encoded.indptr[:-1], np.diff(encoded.indptr))
    if isinstance(encoded, Ragged):
        spans = zip(encoded.starts[items].tolist(), encoded.lengths[items].tolist(), strict=True)
        return (encoded.values[start : start + length].tobytes() for start, length in spans)
    if isinstance(encoded, list | tuple | np.ndarray):
        return (_key(encoded[i]) for i in items.tolist())
    return (object() for _ in items)


def _key(item: Any) -> Hashable:
    if isinstance(item, np.ndarray) and item.dtype.kind in "biuf":
        return item.dtype.char, item.shape, (item + 0).tobytes()  # adding 0 turns -0.0 into 0.0
    key = (
        frozenset(item)
        if isinstance(item, set)
        else tuple(item)
        if isinstance(item, list)
        else item
    )
    try:
        hash(key)
    except TypeError:
        return object()
    return key
