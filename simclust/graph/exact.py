"""Exact best lists, in memory linear in the number of items."""

from typing import Any

import numpy as np

from simclust.arrays import Array, csr_arrays, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.folding import fold_tiles
from simclust.graph.lists import BestLists
from simclust.graph.points import point_lists
from simclust.similarity._products import best_products

SPARSE_ROWS = 256


def exact_lists(comparison: Comparison, size: int, own: Array | None = None) -> BestLists:
    """Each row's best ``size`` columns, ties going to the lowest index.

    In a square comparison an item is not its own neighbour; in another, row i skips ``own[i]``.
    """
    rows = comparison.shape[0]
    comparison.workers.require(
        12 * rows * size, f"keeping {size:,} neighbours of {rows:,} items", "ask for fewer"
    )
    if own is None:
        own = np.arange(rows) if comparison.square else np.full(rows, -1)
    if is_sparse(comparison.stored):
        return _from_graph(comparison, size)
    sides = [
        comparison.similarity.vectors(side) for side in (comparison.queries, comparison.encoded)
    ]
    if all(map(suits_postings, sides)):
        return from_postings(comparison, sides[0], sides[1].T.tocsr(), size, own)
    return lists_outside(comparison, size, own, np.arange(comparison.n))


def lists_outside(comparison: Comparison, size: int, row_groups: Array, groups: Array) -> BestLists:
    """Each row's best columns among those of other groups."""
    found = point_lists(comparison, size, row_groups, groups)
    return fold_tiles(comparison, size, row_groups, groups) if found is None else found


def _from_graph(comparison: Comparison, size: int) -> BestLists:
    links = comparison.stored.tocoo()
    lists, other = BestLists.empty(comparison.n, size), links.row != links.col
    lists.offer(links.row[other], links.col[other], comparison.sign * links.data[other])
    return lists.sort()


def suits_postings(vectors: Any) -> bool:
    return is_sparse(vectors) and vectors.data.min(initial=0) >= 0


def from_postings(
    comparison: Comparison, queries: Any, postings: Any, size: int, own: Array
) -> BestLists:
    """Best inner products through an inverted index: a CSR matrix of columns by items."""
    shared = (
        csr_arrays(queries),
        csr_arrays(postings),
        own.astype(np.intc),
        comparison.n,
        size,
    )
    lists = BestLists(np.empty((len(own), size)), np.empty((len(own), size), np.intc))
    parts = [slice(start, start + SPARSE_ROWS) for start in range(0, len(own), SPARSE_ROWS)]
    for number, (scores, neighbors) in comparison.workers.stream(
        _multiply_rows, shared, parts.__getitem__, [1] * len(parts), "Comparing", lambda: shared
    ):
        np.minimum(scores, comparison.similarity.bounds[1], out=lists.scores[parts[number]])
        lists.items[parts[number]] = neighbors
    return lists


def _multiply_rows(shared: tuple[Any, ...], part: slice) -> tuple[Array, Array]:
    (starts, terms, weights), postings, own, n, size = shared
    queries = starts[part.start : part.stop + 1], terms, weights
    return best_products(queries, postings, own[part], n, size)
