"""Exact best lists, in memory linear in the number of items."""

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.folding import fold_tiles
from simclust.graph.lists import BestLists
from simclust.graph.points import point_lists, suits_kd_tree
from simclust.graph.whole_rows import from_piles, from_postings, suits_piles, suits_postings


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
    if suits_piles(comparison, size) and not (
        suits_kd_tree(comparison) and 20 * size < comparison.n
    ):
        return from_piles(comparison, size, row_groups, groups)
    found = point_lists(comparison, size, row_groups, groups)
    return fold_tiles(comparison, size, row_groups, groups) if found is None else found


def _from_graph(comparison: Comparison, size: int) -> BestLists:
    links = comparison.stored.tocoo()
    lists, other = BestLists.empty(comparison.n, size), links.row != links.col
    lists.offer(links.row[other], links.col[other], comparison.sign * links.data[other])
    return lists.sort()
