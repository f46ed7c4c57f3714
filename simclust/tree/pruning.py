"""A set of tree nodes that covers every item once."""

from collections.abc import Iterable

import numpy as np

from simclust.arrays import Array
from simclust.tree.tree import Tree


class Pruning:
    """Clusters as nodes of a tree. ``nodes[i]`` is cluster i, numbered by first appearance."""

    error: float | None = None
    error_lower_bound: float | None = None

    def __init__(self, tree: Tree, nodes: Iterable[int] | Array) -> None:
        self.tree = tree
        self._history: list[Array] = []
        self._set(np.array(list(nodes), np.intp))

    def _set(self, nodes: Array) -> None:
        labels = self.tree.labels_of(nodes)
        _, first = np.unique(labels, return_index=True)
        self._nodes = nodes[np.argsort(first)]

    @property
    def nodes(self) -> list[int]:
        return self._nodes.tolist()

    @property
    def labels(self) -> Array:
        return self.tree.labels_of(self._nodes)
