"""Single linkage, on values or on mutual ranks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix, worth_storing
from simclust.graph.exact import exact_lists, lists_outside
from simclust.graph.identical import distinct
from simclust.graph.lists import BestLists
from simclust.graph.points import suits_kd_tree
from simclust.graph.ranks import rank_matrix
from simclust.graph.stored import on_stored
from simclust.tree import Scale, Tree
from simclust.tree.regraft import extend

RANKS = Scale("rank", is_distance=True)
REMEMBERED = 4
COSTLY_PAIR = 3  # nanoseconds above which a stored matrix beats comparing again


def single_linkage(comparison: Comparison) -> Tree:
    """Merge along the strongest link between two clusters (Kruskal).

    Ties go to the pair with the lowest first index, then the lowest second. In a sparse graph
    only stored pairs are links.

    Notes
    -----
    A few passes over all pairs, in O(n) memory. Every strictly separated cluster is a node.
    """
    scale = Scale.of(comparison.similarity)
    if is_sparse(comparison.stored):
        if comparison.sign < 0 or comparison.stored.data.min(initial=0) >= 0:
            links = comparison.stored.tocoo()
            upper = links.row < links.col
            edges = links.row[upper], links.col[upper], comparison.sign * links.data[upper]
            return Tree.from_edges(comparison.ids, *edges, scale)
        comparison = on_stored(comparison, value_matrix(comparison))  # absent beats negative
    elif comparison.similarity.coordinates(comparison.encoded) is not None:
        firsts, kind = distinct(comparison)
        if len(firsts) < comparison.n:
            return _with_copies(comparison, firsts, kind)
    if worth_storing(comparison, COSTLY_PAIR) and not _has_point_search(comparison):
        comparison = on_stored(comparison, value_matrix(comparison))
    return _spanning_tree(comparison, scale)


def _with_copies(comparison: Comparison, firsts: Array, kind: Array) -> Tree:
    """Copies of a point all tie, which is slow to search: link one of each, then add the rest."""
    tree = single_linkage(comparison.take(firsts))
    scores = comparison.sign * comparison.pairs(firsts, firsts)
    return extend(tree, comparison.ids, firsts, kind, scores[kind])


def _has_point_search(comparison: Comparison) -> bool:
    coordinates = comparison.similarity.coordinates(comparison.encoded)
    return coordinates is not None and (coordinates[1] == 2 or suits_kd_tree(comparison))


def _spanning_tree(comparison: Comparison, scale: Scale) -> Tree:
    """Borůvka rounds: each component takes its best link out.

    Items remember a few links out. One whose links have all become inner ones is searched again
    only if its last link was good enough that a further one could matter.
    """
    n = comparison.n
    if comparison.stored is not None:
        comparison = replace(comparison, workers=comparison.workers.local())
    items = groups = np.arange(n)
    edges = [items[:0], items[:0], np.empty(0, comparison.similarity.dtype)]
    lists = exact_lists(comparison, min(REMEMBERED, n - 1)) if n > 1 else BestLists.empty(1, 1)
    while groups.any():
        outward = (groups[lists.items] != groups[:, None]) & (lists.items >= 0)
        place = outward.argmax(axis=1)
        found, last = outward[items, place], lists.scores[:, -1]
        scores = np.where(found, lists.scores[items, place], -np.inf)
        best = np.full(groups.max() + 1, -np.inf)
        np.maximum.at(best, groups, scores)
        stale = np.flatnonzero(~found & (last >= best[groups]) & (last > -np.inf))
        best[groups[stale]] = np.inf
        if np.isfinite(best).mean() < 0.2:
            lists = _search_again(comparison, lists, stale, groups)
            continue
        tied = np.flatnonzero(scores == best[groups])
        low, high = np.sort([tied, lists.items[tied, place[tied]]], axis=0)
        order = np.argsort(low * n + high)
        order = order[np.unique(groups[tied[order]], return_index=True)[1]]
        new = low[order], high[order], scores[tied[order]].astype(edges[2].dtype)
        edges = [np.concatenate(both) for both in zip(edges, new, strict=True)]
        groups = _joined(groups, new[0], new[1])
    return _kruskal(comparison.ids, edges[0], edges[1], edges[2], scale)


def _joined(groups: Array, first: Array, second: Array) -> Array:
    count = groups.max() + 1
    forest = Tree.from_edges(
        range(count), groups[first], groups[second], np.zeros(len(first)), RANKS
    )
    return forest.labels_of(forest.cut_nodes(forest.n_parts))[groups]


def _search_again(
    comparison: Comparison, lists: BestLists, rows: Array, groups: Array
) -> BestLists:
    size = lists.items.shape[1]
    # A symmetric pass over everything costs as much as half of the rows.
    if 2 * len(rows) > comparison.n or comparison.stored is not None:
        return lists_outside(comparison, size, groups, groups)
    again = lists_outside(comparison.between(rows), size, groups[rows], groups)
    lists.scores[rows], lists.items[rows] = again.scores, again.items
    return lists


def _kruskal(ids: Sequence[Any], low: Array, high: Array, scores: Array, scale: Scale) -> Tree:
    order = np.lexsort((high, low))
    return Tree.from_edges(ids, low[order], high[order], scores[order], scale)


def mutual_rank_linkage(comparison: Comparison) -> Tree:
    """Single linkage on the worse of two items' ranks in each other's lists.

    Only the order within each row matters, so the similarity may be asymmetric. Equal values
    rank by index. In a sparse graph a one-way link ranks last on its absent side.

    Notes
    -----
    O(n² log n) time and a matrix of ranks. Every strictly separated cluster is a node.
    """
    if is_sparse(comparison.stored):
        return _kruskal(comparison.ids, *_sparse_mutual_ranks(comparison), RANKS)
    ranks = rank_matrix(comparison)

    def mirror(top: int) -> None:
        for left in range(top, comparison.n, 256):
            upper = ranks[top : top + 256, left : left + 256]
            np.maximum(upper, ranks[left : left + 256, top : top + 256].T, out=upper)

    # Single linkage reads the upper triangle alone.
    comparison.workers.run(mirror, range(0, comparison.n, 256))
    return _spanning_tree(on_stored(comparison, ranks, is_distance=True, symmetric=True), RANKS)


def _sparse_mutual_ranks(comparison: Comparison) -> tuple[Array, Array, Array]:
    links, n = comparison.stored.tocoo(), comparison.n
    other = links.row != links.col
    rows, columns = links.row[other].astype(np.intp), links.col[other].astype(np.intp)
    order = np.lexsort((columns, -comparison.sign * links.data[other], rows))
    rows, columns = rows[order], columns[order]
    ranks = np.arange(len(rows)) - rows.searchsorted(rows) + 1.0
    pairs, pair_of, directions = np.unique(
        np.minimum(rows, columns) * n + np.maximum(rows, columns),
        return_inverse=True,
        return_counts=True,
    )
    absent = np.where(directions[pair_of] == 1, np.bincount(rows, minlength=n)[columns] + 1, 0)
    worse = np.zeros(len(pairs))
    np.maximum.at(worse, pair_of, np.maximum(ranks, absent))
    return pairs // n, pairs % n, -worse
