"""``auto`` for a similarity of unknown kind: exact linkage on all of its values."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from simclust.api.auto.on_graph import SMALL_SHARE, OnGraph
from simclust.api.request import Request
from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.dense import matrix_bytes
from simclust.graph.links import declares_graph
from simclust.graph.lists import BestLists
from simclust.graph.neighbors import affordable
from simclust.hierarchy.average import ROWS_HELD, cycle_linkage
from simclust.partition.reassign import reassign
from simclust.similarity import Similarity
from simclust.tree import Tree
from simclust.tree.cuts import cut_past_small
from simclust.tree.regraft import regraft, similar_stayers

MOST_ITEMS = 12_000


def suits_matrix(comparison: Comparison, request: Request) -> bool:
    if request.neighbors or request.approximate or declares_graph(comparison):
        return False
    stored = comparison.stored
    if is_sparse(stored):  # only negative similarities need the absent zeros spelled out
        return comparison.sign > 0 and stored.data.min(initial=0) < 0
    fits = (ROWS_HELD + (stored is None)) * matrix_bytes(comparison) <= comparison.workers.memory
    return fits and (stored is not None or (comparison.n <= MOST_ITEMS and affordable(comparison)))


class OnMatrix:
    def __init__(
        self, comparison: Comparison, lists: BestLists, copies: Array,
        request: Request, similarity: Similarity,
    ) -> None:  # fmt: skip
        self.comparison, self.copies, self.request = comparison, copies, request
        self.graph = OnGraph(replace(comparison, details={}), lists, copies, request, similarity)

    @cached_property
    def tree(self) -> Tree:
        self.comparison.details.update(
            graph="all pairs", linkage="average" if self.comparison.symmetric else "boruvka"
        )
        return cycle_linkage(self.comparison)

    def cluster(self, k: int | None) -> tuple[Array, Tree]:
        if k is None:  # only a sparse graph shows how many clusters there are
            chosen, _ = self.graph.choose()
            loners = np.bincount(chosen)[chosen] == 1
            cut, labels = self._cut(max(1, len(np.unique(chosen[~loners]))))
            labels[loners] = labels.max() + 1 + np.arange(loners.sum())
        else:
            cut, labels = self._cut(k)
        if (labels == cut).all():
            return labels, regraft(self.tree, labels)
        return labels, regraft(self.tree, labels, similar_stayers(self.comparison, cut, labels))

    def _cut(self, k: int) -> tuple[Array, Array]:
        comparison, tree, request = self.comparison, self.tree, self.request
        least = request.min_cluster_size or SMALL_SHARE * self.copies.sum() / k
        if (clear := self.graph.clear_cut(tree, k)) is not None:
            return clear, clear.copy()
        cut = cut_past_small(tree, k, least, tree.sums(self.copies))
        rule = "median" if request.reassign == "median" else "mean"
        labels = reassign(comparison, cut, rule, np.flatnonzero(cut < 0))
        return cut, labels if request.reassign is False else reassign(comparison, labels, rule)
