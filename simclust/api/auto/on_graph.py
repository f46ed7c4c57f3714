"""``auto`` on a graph of neighbours."""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import itemgetter

import numpy as np

from simclust.api.request import Request
from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.graph.links import Links, declares_graph, link_neighbors, stored_links
from simclust.graph.lists import BestLists
from simclust.hierarchy.linked import linked_tree
from simclust.hierarchy.separated import MOST_VALUES, separated_pruning, separated_sets
from simclust.partition import _moves
from simclust.partition.islands import LEAST_ISLAND, PROMINENT, cut_keeping_islands
from simclust.partition.prominence import Prominence
from simclust.partition.reassign import keep_clusters, reassign
from simclust.partition.settle import likelihood, modularity, settle
from simclust.partition.support import split_unsupported
from simclust.similarity import Similarity
from simclust.tree import Tree
from simclust.tree.cuts import cut_past_small
from simclust.tree.regraft import impose, regraft

SMALL_SHARE = 0.2  # of the mean cluster size: smaller branches are set aside at first
SMALL_SHARES = (0.1, SMALL_SHARE, 0.3)
LADDER_STEP, STRIDE = 1.35, 3
SURELY_A_CLUSTER = 10
CLOSE, LEAST_MERIT = 0.98, 0.1


class OnGraph:
    """``copies`` counts the items that each one stands for."""

    def __init__(
        self, comparison: Comparison, lists: BestLists, copies: Array,
        request: Request, similarity: Similarity,
    ) -> None:  # fmt: skip
        self.comparison, self.lists, self.copies = comparison, lists, copies
        self.request, self.similarity = request, similarity

    @cached_property
    def links(self) -> Links:
        comparison = self.comparison
        as_given = not (self.request.neighbors or declares_graph(comparison))
        if as_given and (links := stored_links(comparison)) is not None:
            comparison.details.update(graph="stored links")
        else:
            links = link_neighbors(comparison, self.lists)
            comparison.details.update(graph="neighbours", neighbors=self.lists.items.shape[1])
        comparison.details["linkage"] = "average" if links.symmetric else "boruvka"
        return links

    @cached_property
    def separated(self) -> list[Array]:
        comparison = self.comparison
        large = comparison.details.get("exact", True) and not is_sparse(comparison.stored)
        return separated_sets(comparison, self.lists, self.links.components, large=large)

    @cached_property
    def tree(self) -> Tree:
        return impose(linked_tree(self.comparison, self.links), self.separated)

    @cached_property
    def sizes(self) -> Array:
        return self.tree.sums(self.copies)

    @cached_property
    def prominence(self) -> Prominence:
        return Prominence.of(self.tree, self.links, self.least_prominent)

    @property
    def least_prominent(self) -> int:
        return max(2, min(SURELY_A_CLUSTER, self.comparison.n // 8))

    def cluster(self, k: int | None) -> tuple[Array, Tree]:
        labels, cut = self.choose() if k is None else self._find(k)
        tree = regraft(self.tree, labels, _moves.nearest_stayers(self.links.arrays, cut, labels))
        within = [
            table[(labels[table] == labels[table[:, :1]]).all(axis=1)] for table in self.separated
        ]
        return labels, impose(tree, within)

    def _find(self, k: int) -> tuple[Array, Array]:
        """Labels for k clusters, and the cut that they came from."""
        if (clear := self.clear_cut(self.tree, k)) is not None:
            return clear, clear
        if self.request.min_cluster_size:
            cuts = [cut_past_small(self.tree, k, self.request.min_cluster_size, self.sizes)]
        else:
            # The likelihood prefers even sizes on a local graph, whatever the truth.
            shares = SMALL_SHARES[:1] if self.links.local else SMALL_SHARES
            cuts = [self._cut(k, share * self.copies.sum() / k) for share in shares]
        tried = self.comparison.workers.run(
            self._try, {cut.tobytes(): cut for cut in cuts}.values()
        )
        _, labels, cut = max(tried, key=itemgetter(0))
        labels = self._place_unlinked(labels)
        if self.request.reassign == "median":
            labels = reassign(self.comparison, labels, "median")
        return labels, cut

    def clear_cut(self, tree: Tree, k: int) -> Array | None:
        """k strictly separated clusters, which leave nothing to decide, if the tree has them.

        A very small one may be a few outliers, and counts only if the usual cut shows no seam.
        """
        if is_sparse(self.comparison.stored) or k * self.comparison.n > MOST_VALUES:
            return None
        least = self.request.min_cluster_size or LEAST_ISLAND
        if (nodes := separated_pruning(self.comparison, tree, k, least)) is None:
            return None
        sizes, usual_least = tree.sums(self.copies), SMALL_SHARE * self.copies.sum() / k
        if sizes[nodes].min() < min(usual_least, SURELY_A_CLUSTER):
            usual = tree.nodes_of(cut_past_small(tree, k, usual_least, sizes))
            seams = Prominence.of(tree, self.links, self.least_prominent).value[usual]
            if seams.min() >= PROMINENT:
                return None
        return tree.labels_of(nodes)

    def _cut(self, k: int, least: float) -> Array:
        return cut_keeping_islands(
            self.tree, self.links, k, least, self.copies, lambda: self.prominence
        )

    def _try(self, cut: Array) -> tuple[float, Array, Array]:
        labels = self._settle(cut)
        return likelihood(self.links, labels), labels, cut

    def _settle(self, cut: Array) -> Array:
        """Move items, but keep together each separated set that the cut does not divide."""
        power = self.similarity.size_penalty if self.links.symmetric else 1
        labels = settle(self.links, cut, power if self.request.reassign is not False else None)
        for table in self.separated:
            before = cut[table]
            own = before.max(axis=1, keepdims=True)
            whole = ((before == own) | (before < 0)).all(axis=1)
            middle = np.sort(labels[table[whole]], axis=1)[:, [table.shape[1] // 2]]
            labels[table[whole]] = middle
        return keep_clusters(cut, labels)

    def _place_unlinked(self, labels: Array) -> Array:
        """Give each component that holds no cluster to the most similar one, or the largest."""
        rest, placed = np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0)
        if len(rest) == 0:
            return labels
        _, firsts, part = np.unique(
            self.links.components[rest], return_index=True, return_inverse=True
        )
        chosen = np.full(len(firsts), np.bincount(labels[placed]).argmax())
        if self.links.local or not is_sparse(self.comparison.stored):
            sample = placed[:: 1 + len(placed) // 4096]
            best = exact_lists(self.comparison.between(rest[firsts], sample), 1)
            related = np.isfinite(best.scores[:, 0]) & (best.scores[:, 0] != 0)
            chosen[related] = labels[sample[best.items[related, 0]]]
        labels[rest] = chosen[part]
        return labels

    def choose(self) -> tuple[Array, Array]:
        """Labels with k left open, and the cut that they came from."""
        labels, cut = self._follow_seams() if self.links.local else self._climb(likelihood)
        labels = np.where(labels >= 0, labels, labels.max() + 1 + self.links.components)
        chance, sign = self.similarity.chance, self.comparison.sign
        if chance(len(labels)) is not None:
            labels = split_unsupported(
                self.lists, labels, lambda n: sign * (chance(round(n) or 1) or 0)
            )
        return labels, cut

    def _follow_seams(self) -> tuple[Array, Array]:
        """The most prominent nodes or, if they hardly stand out, the cut of best modularity."""
        least = self.request.min_cluster_size or self.least_prominent
        nodes = self.prominence.best_nodes(self.tree, least)
        values, sizes = self.prominence.value[nodes], self.tree.sizes[nodes]
        # A node that is most of the graph leaks little only because little else is there.
        rest = np.clip(2 * (1 - self.prominence.volume[nodes]), 1e-9, 1)
        if (values + 2 * np.log(rest)) @ sizes < PROMINENT * self.comparison.n:
            # The likelihood would cut a local graph into patches.
            return self._climb(modularity)
        scraps = (values < PROMINENT) & (sizes < SMALL_SHARES[0] * (sizes @ sizes) / sizes.sum())
        cut = self.tree.labels_of(nodes[~scraps])
        return self._settle(cut), cut

    def _climb(self, merit: Callable[[Links, Array], float]) -> tuple[Array, Array]:
        """Try ever more clusters in long strides until their merit stops rising, then the rungs
        around the peak; take the fewest clusters that come close to the best."""
        most = max(1, self.comparison.n // 2)
        ladder = np.unique(
            np.geomspace(1, most, 2 + int(np.log(most) / np.log(LADDER_STEP))).round()
        )

        def attempt(k: float) -> tuple[float, Array, Array]:
            least = self.request.min_cluster_size or max(2, SMALL_SHARE * self.copies.sum() / k)
            cut = cut_past_small(self.tree, int(k), least, self.sizes)
            labels = self._settle(cut)
            return merit(self.links, labels), labels, cut

        tried: dict[int, tuple[float, Array, Array]] = {}

        def try_rungs(rungs: Iterable[int]) -> float:
            new = sorted({*rungs}.intersection(range(len(ladder))) - tried.keys())
            tried.update(zip(new, self.comparison.workers.run(attempt, ladder[new]), strict=True))
            return max(gain for gain, _, _ in tried.values())

        for start in range(0, len(ladder) + STRIDE, 2 * STRIDE):
            best = try_rungs(min(rung, len(ladder) - 1) for rung in (start, start + STRIDE))
            # Too few clusters can all collapse into one, so a peak that low is no peak.
            if best > LEAST_MERIT and tried[max(tried)][0] < CLOSE * best:
                break
        while True:
            count, peak = len(tried), max(tried, key=lambda rung: tried[rung][0])
            fewest = min(rung for rung in tried if tried[rung][0] >= min(CLOSE * best, best))
            # The merit is bumpy, so one lower rung does not rule out those below it.
            best = try_rungs([*range(fewest - STRIDE + 1, fewest), peak - 1, peak + 1])
            if len(tried) == count:
                return tried[fewest][1:]
