"""Moves items to the cluster that they are most similar to."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.partition import _rows
from simclust.partition.streaming import rows_a_task

Chooser = Callable[[Array], Array]


def reassign(
    comparison: Comparison, labels: Array, rule: str = "mean", items: Array | None = None
) -> Array:
    """Move ``items`` (default: all) at once to the cluster of best mean or median similarity.

    Each item is judged by its own row and leaves itself out. Items labelled -1 belong to no
    cluster until they move. An item alone in its cluster stays, and no cluster empties.

    Equal medians are settled by the mean, and infinite means by the share of distances that are
    present, then by the mean of those. Remaining ties go to the item's own cluster, then to the
    lowest. An item infinitely far from every cluster keeps its label.
    """
    items = np.arange(comparison.n) if items is None else np.asarray(items, np.intp)
    moved = np.array(labels, np.intp)
    if len(items) == 0 or moved.max() < 0:
        return moved
    choose = _by_sums(comparison, moved) if rule == "mean" else None
    step = rows_a_task(comparison, int(moved.max() + 1 if choose else np.sum(moved >= 0)))
    batches = [items[top : top + step] for top in range(0, len(items), step)]
    choose = choose or _by_rows(comparison, moved, rule)
    moved[items] = np.concatenate(comparison.workers.run(choose, batches, "Reassigning"))
    return keep_clusters(labels, moved)


def reassign_in(distances: Array, labels: Array, items: Array | None = None) -> Array:
    """The median rule on a matrix of distances, on this thread."""
    items, moved = np.arange(len(labels)) if items is None else items, labels.copy()
    members, starts, places = by_cluster(labels)
    moved[items] = _rows.best_clusters(
        distances, items, members, starts, labels[items], places[items], -1, True
    )
    return keep_clusters(labels, moved)


def keep_clusters(before: Array, after: Array) -> Array:
    """``after``, except that the members of a cluster that would empty stay in it."""
    used = np.bincount(before + 1, minlength=after.max(initial=-1) + 2) > 0
    used[0] = False
    while (emptied := used & (np.bincount(after + 1, minlength=len(used)) == 0)).any():
        after = np.where(emptied[before + 1], before, after)
    return after


def by_cluster(labels: Array) -> tuple[Array, Array, Array]:
    """The labelled items cluster by cluster, each cluster's bounds, and each item's place."""
    starts = np.concatenate([[0], np.cumsum(np.bincount(labels[labels >= 0]))])
    members = np.argsort(labels, kind="stable")[len(labels) - starts[-1] :]
    places = np.full(len(labels), -1)
    places[members] = np.arange(len(members))
    return members, starts, places


def best_means(sums: Array, sizes: Array, own: Array) -> Array:
    """Each row's cluster of best mean, from sums that leave the row's own item out."""
    rows = np.flatnonzero(own >= 0)
    means = np.where(sizes > 0, sums / np.maximum(sizes, 1), -np.inf)
    others = sizes[own[rows]] - 1
    at_home = np.where(others > 0, sums[rows, own[rows]] / np.maximum(others, 1), np.inf)
    means[rows, own[rows]] = at_home
    best = means.argmax(axis=1)
    best[rows] = np.where(at_home >= means[rows, best[rows]], own[rows], best[rows])
    return best


def _by_rows(comparison: Comparison, labels: Array, rule: str) -> Chooser:
    members, starts, places = by_cluster(labels)
    stored, ascending = comparison.stored, np.sort(members)
    in_tile = ascending.searchsorted(members)

    def choose(rows: Array) -> Array:
        if isinstance(stored, np.ndarray):
            source = stored, rows, members
        else:
            source = comparison.tile(rows, ascending), np.arange(len(rows)), in_tile
        return _rows.best_clusters(
            *source, starts, labels[rows], places[rows], comparison.sign, rule == "median"
        )

    return choose


def _by_sums(comparison: Comparison, labels: Array) -> Chooser | None:
    """Means without visiting every pair: from a sparse graph, or from sums of vectors."""
    graph = comparison.stored if is_sparse(comparison.stored) else None
    left: Any = comparison.similarity.vectors(comparison.encoded) if graph is None else graph
    if left is None or comparison.sign < 0:
        return None
    members, starts, _ = by_cluster(labels)
    sizes = np.diff(starts)
    if is_sparse(left):
        from scipy.sparse import csr_array

        belongs = csr_array((np.ones(len(members)), members, starts), (len(sizes), len(labels)))
        right = (belongs @ left if graph is None else belongs).T.tocsr()
        selves = np.ravel(left.multiply(left).sum(axis=1)) if graph is None else graph.diagonal()
    else:
        groups = np.split(members, starts[1:-1])
        right = np.array([left[group].sum(axis=0, dtype=np.float64) for group in groups]).T
        selves = np.einsum("ij,ij->i", left, left, dtype=np.float64)

    def choose(rows: Array) -> Array:
        sums, own = left[rows] @ right, labels[rows]
        sums = sums.toarray() if is_sparse(sums) else sums
        sums[np.arange(len(rows)), own] -= selves[rows] * (own >= 0)
        return best_means(sums, sizes, own)

    return choose
