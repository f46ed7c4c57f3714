"""The default method: sets aside copies and unrelated items, and picks a path for the rest."""

import warnings

import numpy as np

from simclust.api.auto.on_graph import OnGraph
from simclust.api.auto.on_matrix import OnMatrix, suits_matrix
from simclust.api.request import Request
from simclust.arrays import Array, renumber
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix
from simclust.graph.identical import distinct
from simclust.graph.links import neighbor_count
from simclust.graph.lists import BestLists
from simclust.graph.neighbors import find_neighbors
from simclust.graph.stored import on_stored
from simclust.graph.unrelated import unrelated
from simclust.hierarchy.linked import LOG_WEIGHT
from simclust.partition.members import JUDGING_NEIGHBORS, strengths
from simclust.tree import Tree
from simclust.tree.regraft import merge_edges, regraft


class _Items:
    """The distinct items that are related to something: the ones that are really clustered."""

    def __init__(self, comparison: Comparison, request: Request) -> None:
        self.comparison = comparison
        self.firsts, self.kind = distinct(comparison)
        copies = np.bincount(self.kind)
        among = comparison if len(copies) == comparison.n else comparison.take(self.firsts)
        source, on_matrix = among.similarity, among.n > 1 and suits_matrix(among, request)
        if on_matrix and among.stored is None:
            among = on_stored(among, value_matrix(among, copies=1.5))
        count = min(request.neighbors or neighbor_count(among), among.n - 1)
        size = max(count, min(JUDGING_NEIGHBORS if among.stored is not None else 0, among.n - 1))
        self.lists = BestLists.empty(1, 1)
        if among.n > 1:
            self.lists = find_neighbors(among, size, request.approximate, request.seed)
        self.alone = unrelated(among, self.lists)
        self.related = np.flatnonzero(~self.alone)
        # Copies of an item that is not even similar to itself, a blank text say, stay apart.
        self.blank = self.alone & (copies == 1)
        twins = np.flatnonzero(self.alone & (copies > 1))
        if comparison.sign > 0:
            self.blank[twins] = among.pairs(twins, twins) == 0
        self.path: OnGraph | OnMatrix | None = None
        if len(self.related) > 1:
            lists = self.lists
            if self.alone.any():
                among, lists = among.take(self.related), lists.among(self.related)
            self.path = (OnMatrix if on_matrix else OnGraph)(
                among, lists, count, copies[self.related], request, source
            )

    def whole_tree(self, tree: Tree | None) -> Tree:
        """The tree of all items: copies join at height 0, and unrelated items hang from the top."""
        comparison = self.comparison
        if tree is not None and tree.n_leaves == comparison.n:
            return Tree(tree.children, tree.scores, tree.scale, comparison.ids)
        tree = tree or Tree(np.empty((0, 2)), np.empty(0), LOG_WEIGHT)
        first, second, scores = merge_edges(tree)
        members, originals = self.firsts[self.related], self.firsts[self.kind]
        twins = np.flatnonzero((originals != np.arange(comparison.n)) & ~self.blank[self.kind])
        return Tree.from_edges(
            comparison.ids,
            np.concatenate([twins, members[first]]),
            np.concatenate([originals[twins], members[second]]),
            np.concatenate([np.full(len(twins), tree.ceiling, scores.dtype), scores]),
            tree.scale,
        )


def build(comparison: Comparison, request: Request) -> Tree:
    items = _Items(comparison, request)
    return items.whole_tree(items.path and items.path.tree)


def cluster(comparison: Comparison, request: Request) -> tuple[Array, Tree, Array]:
    """Labels, the tree in which they are a pruning, and membership strengths."""
    items, k = _Items(comparison, request), request.k
    labels, tree = np.full(len(items.firsts), -1), None
    # Copies that are related to nothing else are a cluster of their own, as far as k allows.
    twins = np.flatnonzero(items.alone & ~items.blank)
    if items.path is not None:
        labels[items.related], tree = items.path.cluster(k and min(k, len(items.related)))
    spare = len(twins) if k is None else k - labels.max() - 1
    labels[twins[:spare]] = labels.max() + 1 + np.arange(len(twins[:spare]))
    if k is not None:
        labels[twins[spare:]] = (
            np.bincount(labels[labels >= 0]).argmax() if twins[spare:].size else -1
        )
    belonging, labels = strengths(items.lists, labels)[items.kind], labels[items.kind]
    promoted = np.flatnonzero(labels < 0)[: None if k is None else k - labels.max() - 1]
    labels[promoted], belonging[promoted] = labels.max() + 1 + np.arange(len(promoted)), 1
    if k is not None and labels.max() + 1 < k:
        warnings.warn(
            f"there are only {labels.max() + 1} distinct items, so no {k} clusters", stacklevel=4
        )
    comparison.details["k"] = int(labels.max()) + 1
    whole = items.whole_tree(tree)
    if k is not None and twins[spare:].size:
        whole = regraft(whole, np.where(labels < 0, k + np.arange(len(labels)), labels))
    return renumber(labels), whole, belonging
