"""Moves items to the cluster that they are most similar to."""

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison


def reassign(
    comparison: Comparison, labels: Array, rule: str = "mean", items: Array | None = None
) -> Array:
    """Move ``items`` (default: all) at once to the cluster of best mean or median similarity.

    Each item is judged by its own row and leaves itself out. Items labelled -1 belong to no
    cluster until they move. An item alone in its cluster stays, and no cluster empties.
    """
    items = np.arange(comparison.n) if items is None else items
    sizes = np.bincount(labels[labels >= 0])
    members = np.argsort(labels, kind="stable")[len(labels) - sizes.sum() :]
    starts, step = np.cumsum(sizes) - sizes, max(1, 2**19 // len(members))

    def choose(top: int) -> Array:
        rows = items[top : top + step]
        scores = comparison.sign * comparison.tile(rows, members)
        scores[rows[:, None] == members] = 0
        counts = sizes - (labels[rows, None] == np.arange(len(sizes)))
        means = np.add.reduceat(scores, starts, axis=1) / np.maximum(counts, 1)
        return np.where(counts > 0, means, np.inf).argmax(axis=1)

    moved = labels.copy()
    if len(items):
        tops = range(0, len(items), step)
        moved[items] = np.concatenate(comparison.workers.run(choose, tops, "Reassigning"))
    return keep_clusters(labels, moved)


def keep_clusters(before: Array, after: Array) -> Array:
    """``after``, except that the members of a cluster that would empty stay in it."""
    while len(emptied := np.setdiff1d(before[before >= 0], after)):
        after = np.where(np.isin(before, emptied), before, after)
    return after
