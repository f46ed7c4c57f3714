"""Split over width: the measures that need only distances."""

from dataclasses import replace

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.measures import _pairs
from simclust.diagnostics.measures.estimate import Estimate, ratio
from simclust.graph.comparison import Comparison
from simclust.graph.workers import Workers
from simclust.hierarchy.single import single_linkage

MOST_SECONDS = 8  # of `Comparison.seconds` for one pass; beyond it a sample stands in
SMALL_MATRIX = 2**29  # single linkage keeps a matrix only within a quarter of this many bytes
BAND, TILE = 256, 1024


class PairRatios:
    """Single linkage, whose cut is the only k-clustering that can have a ratio above 1.

    After `measure`, ``splits[k]`` and ``widths[k]`` belong to the cut into k clusters.
    """

    def __init__(self, comparison: Comparison, most: int, seed: int) -> None:
        self.items = np.arange(comparison.n)
        size = max(10 * most, int(comparison.n * (MOST_SECONDS / comparison.seconds) ** 0.5))
        self.sampled = size < comparison.n and comparison.stored is None
        self.note = ""
        if self.sampled:
            self.items = np.sort(np.random.default_rng(seed).choice(self.items, size, False))
            comparison = comparison.take(self.items)
            self.note = f"measured on a sample of {size:,} items"
        self.comparison, workers = comparison, comparison.workers
        if comparison.stored is None:
            room = min(workers.memory, SMALL_MATRIX)
            workers = Workers(workers.threads, workers.progress, workers.client, room)
        self.tree = single_linkage(replace(comparison, workers=workers))
        merged_at = -self.tree.scores.astype(np.float64)
        self.closest, self.distinct = float(merged_at[0]), int((merged_at > 0).sum()) + 1
        if self.closest < 0:
            raise ValueError(f"a distance cannot be negative, but one is {self.closest:g}")
        self.splits = np.concatenate([[np.inf, np.inf], merged_at[::-1]])

    def measure(self, clusterings: list[Array]) -> Array:
        """One pass over all pairs. Returns the split and width of each of these clusterings."""
        tree, n = self.tree, self.comparison.n
        joins = np.empty(n - 1, np.intp)
        joins[tree.starts[tree.children].max(axis=1) - 1] = np.arange(n - 1)
        labelings = np.array([labels[self.items[tree.order]] for labels in clusterings], np.int64)
        labelings = labelings.reshape(-1, n)

        def fold(tops: range) -> tuple[Array, Array]:
            extremes, widths = np.tile([np.inf, 0], (len(labelings), 1)), np.zeros(n - 1)
            for top in tops:
                rows, reached = tree.order[top : top + BAND], np.zeros(BAND, np.intp)
                for left in range(top, n, TILE):
                    tile = self.comparison.tile(rows, tree.order[left : left + TILE])
                    tile = np.abs(tile, dtype=np.float64)  # -0.0 has the sign bit
                    _pairs.fold_merges(tile, top, left, joins, reached, widths)
                    bits = tile.view(np.int64)
                    _pairs.fold_labelings(bits, top, left, labelings, extremes.view(np.int64))
            return extremes, widths

        shards = [range(top, n, 64 * BAND) for top in range(0, min(n, 64 * BAND), BAND)]
        parts = self.comparison.workers.run(fold, shards, "Splits and widths")
        extremes, widths = map(np.array, zip(*parts, strict=True))
        self.widths = np.concatenate(
            [[np.inf], np.maximum.accumulate(widths.max(axis=0))[::-1], [0]]
        )
        return np.column_stack([extremes[:, :, 0].min(axis=0), extremes[:, :, 1].max(axis=0)])

    def epter(self, k: int, known: float = 0.0) -> Estimate:
        """The best ratio of any k-clustering, given one that is ``known`` to be attained."""
        cut = ratio(self.splits[k], self.widths[k])
        if np.isnan(cut):  # both are infinite: the graph has more than k parts
            return Estimate(0.0, 0.0, np.inf, note="some distances are absent")
        if self.sampled:
            return Estimate.within(max(cut, known), 0, np.inf, note=self.note)
        best = max(cut, known)
        return Estimate.within(best, best, 1, exact=best >= 1)

    def best_cut(self) -> tuple[int, Estimate]:
        """The k with the best ratio of all, and that ratio: Epter's own definition."""
        with np.errstate(all="ignore"):
            ratios = np.nan_to_num(self.splits[2:-1] / self.widths[2:-1], nan=0, posinf=np.inf)
        k = 2 + int(ratios.argmax())
        return k, self.epter(k)
