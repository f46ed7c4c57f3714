"""Binary trees from merges of many parts at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simclust.arrays import Array, groups_of
from simclust.hierarchy.average import link_matrix
from simclust.partition import _rows
from simclust.partition.reassign import by_cluster
from simclust.tree import Scale, Tree

MEAN_DISTANCES = Scale("mean distance", is_distance=True)


class Merges:
    """Collects merges from the bottom up.

    A merge of more than two parts becomes several, in the order of average linkage
    among the parts. That keeps every node, and makes splitting such a merge meaningful.
    """

    def __init__(self, distances: Array, symmetric: bool = True) -> None:
        self.distances, self.symmetric = distances, symmetric
        self.owners = np.arange(len(distances))  # the lowest item of each item's part
        self._edges = [np.empty((3, 0))]

    def unite(self, members: Array, height: float | None = None) -> None:
        """Merge the parts that make up these items, by default at their mean distances."""
        names, parts = np.unique(self.owners[members], return_inverse=True)
        if len(names) == 1:
            return
        sizes = np.bincount(parts).astype(float)
        first, second, scores = link_matrix(self._means(members, parts), self.symmetric, -1, sizes)
        order = np.argsort(-scores, kind="stable")
        scores = scores[order] if height is None else np.full(len(order), -height)
        self._edges.append(np.array([names[first[order]], names[second[order]], scores]))
        self.owners[members] = names[0]

    def unite_groups(self, labels: Array, height: int) -> None:
        """Make one part of each cluster; items labelled -1 are left alone."""
        for members in groups_of(labels):
            if len(members) > 1:
                self.unite(members, height)

    def tree(self, ids: Sequence[Any], scale: Scale) -> Tree:
        first, second, scores = np.concatenate(self._edges, axis=1)
        return Tree.from_edges(ids, first, second, scores, scale, in_order=True)

    def _means(self, members: Array, parts: Array) -> Array:
        places, starts, _ = by_cluster(parts)
        sums, sizes = _rows.block_sums(self.distances, members[places], starts), np.diff(starts)
        sums /= sizes
        sums /= sizes[:, None]
        return sums


def nested_tree(ids: Sequence[Any], distances: Array, sets: list[Array]) -> Tree:
    """The tree with a node for each set of items. No two sets may cross."""
    merges = Merges(distances)
    for members in [*sorted(sets, key=len), np.arange(len(ids))]:
        merges.unite(members)
    return merges.tree(ids, MEAN_DISTANCES)
