"""Single linkage, on values or on mutual ranks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.dense import matrix_bytes, value_matrix
from simclust.graph.exact import exact_lists, fold_tiles
from simclust.graph.ranks import rank_matrix
from simclust.graph.stored import on_stored
from simclust.tree import Scale, Tree

RANKS = Scale("rank", is_distance=True)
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
    elif comparison.stored is None and comparison.work.mean() ** 2 > COSTLY_PAIR:
        if matrix_bytes(comparison) < comparison.workers.memory / 4:
            comparison = on_stored(comparison, value_matrix(comparison))
    return _spanning_tree(comparison, scale)


def _spanning_tree(comparison: Comparison, scale: Scale) -> Tree:
    """Borůvka rounds: each component takes its best link out, which at least halves them."""
    n = comparison.n
    if comparison.stored is not None:
        comparison = replace(comparison, workers=comparison.workers.local())
    edges = np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, comparison.similarity.dtype)
    tree, groups = _kruskal(comparison.ids, *edges, scale), np.arange(n)
    while groups.any():
        first_round = len(edges[0]) == 0
        best = (
            exact_lists(comparison, 1) if first_round else fold_tiles(comparison, 1, groups, groups)
        )
        low, high = np.sort([np.arange(n), best.items[:, 0]], axis=0)
        scores = best.scores[:, 0].astype(edges[2].dtype)
        order = np.lexsort((high, low, -scores, groups))
        chosen = order[np.flatnonzero(np.diff(groups[order], prepend=-1))]
        new = low[chosen], high[chosen], scores[chosen]
        edges = tuple(map(np.concatenate, zip(edges, new, strict=True)))  # type: ignore[assignment]
        tree = _kruskal(comparison.ids, *edges, scale)
        groups = tree.labels_of(tree.cut_nodes(tree.n_parts))
    return tree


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
