"""Sets aside copies and unrelated items, and picks a path for the rest."""

import numpy as np

from simclust.api.auto.on_graph import OnGraph
from simclust.api.auto.on_matrix import OnMatrix, suits_matrix
from simclust.api.request import Request
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix
from simclust.graph.identical import distinct
from simclust.graph.links import neighbor_count
from simclust.graph.lists import BestLists
from simclust.graph.neighbors import find_neighbors
from simclust.graph.stored import on_stored
from simclust.graph.unrelated import unrelated
from simclust.hierarchy.average import ROWS_HELD
from simclust.hierarchy.linked import LOG_WEIGHT
from simclust.tree import Tree
from simclust.tree.regraft import graft


class Items:
    """The distinct items, each standing for its ``copies``; item i is of kind ``kind[i]``.

    ``related`` kinds are clustered by ``path``. Of the others, ``blank`` ones are not even
    similar to themselves, and ``lone`` ones are.
    """

    def __init__(self, comparison: Comparison, request: Request) -> None:
        self.comparison = comparison
        self.firsts, self.kind = distinct(comparison)
        self.copies = np.bincount(self.kind)
        among = comparison if len(self.firsts) == comparison.n else comparison.take(self.firsts)
        on_matrix = among.n > 1 and suits_matrix(among, request)
        if on_matrix and among.stored is None:
            among = on_stored(among, value_matrix(among, copies=1 + ROWS_HELD))
        self.lists = BestLists.empty(1, 1)
        if count := min(request.neighbors or neighbor_count(among), among.n - 1):
            self.lists = find_neighbors(among, count, request.approximate, request.seed)
        alone = unrelated(among, self.lists)
        self.related, others = np.flatnonzero(~alone), np.flatnonzero(alone)
        # Under a distance a copy is never unrelated; a matrix's diagonal is ignored.
        if comparison.sign < 0 or comparison.stored is not None:
            is_blank = self.copies[others] == 1
        else:
            is_blank = among.pairs(others, others) == 0
        self.blank, self.lone = others[is_blank], others[~is_blank]
        self.path: OnGraph | OnMatrix | None = None
        if len(self.related) > 1:
            lists = self.lists
            if alone.any():
                among, lists = among.take(self.related), lists.among(self.related)
            path = OnMatrix if on_matrix else OnGraph
            self.path = path(
                among, lists, self.copies[self.related], request, comparison.similarity
            )

    def whole_tree(self, tree: Tree | None) -> Tree:
        """The tree of all items: copies join at height 0, and unrelated items hang from the top."""
        comparison = self.comparison
        if tree is not None and tree.n_leaves == comparison.n:
            return Tree(tree.children, tree.scores, tree.scale, comparison.ids)
        tree = tree or Tree(np.empty((0, 2)), np.empty(0), LOG_WEIGHT)
        members, originals = self.firsts[self.related], self.firsts[self.kind]
        twins = np.flatnonzero(
            (originals != np.arange(comparison.n)) & ~np.isin(self.kind, self.blank)
        )
        top = np.full(len(twins), tree.ceiling)
        return graft(tree, comparison.ids, members, twins, originals[twins], top)
