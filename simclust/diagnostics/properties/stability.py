"""Strong and weak stability, and the stability of large subsets.

Small classes are enumerated. For larger ones a certificate bounds the margin below and a search
bounds it above.
"""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.properties.check import CALL, Budget, Check
from simclust.diagnostics.properties.subsets import Subsets
from simclust.diagnostics.properties.target import BLOCK_CELLS, Target

LARGEST_CLASS = 20
LARGEST_PAIR = 22


@dataclass(frozen=True, order=True)
class Case:
    """A subset, a subset of another class that attracts it, and the margin between them."""

    margin: float = np.inf
    subset: Array = field(default_factory=lambda: np.empty(0, np.intp), compare=False)
    rival: Array = field(default_factory=lambda: np.empty(0, np.intp), compare=False)


class Stability:
    """``floors[j]`` is a proven lower bound on the strong margin of class j."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.alone = target.snap(target.means[0] - target.high)
        self.ceilings = np.minimum.reduceat(self.alone, target.starts)
        # Averaging strict separation over a subset's members gives its stability.
        self.floors = np.minimum.reduceat(target.low - target.high, target.starts)
        self.classes = [
            Subsets(target, label)
            for label in np.argsort(self.ceilings, kind="stable")
            if self.ceilings[label] < np.inf
        ]

    def strong(self, budget: Budget) -> Check:
        """No subset of a class prefers an outsider, on average, to the rest of its class."""
        x = self.alone.argmin(keepdims=True)
        worst = Case(float(self.alone[x[0]]), x, self.target.intruder[x])
        worst = self._search(worst, 2, self.floors, budget)
        check = self._check(worst, self.floors)
        return replace(check, **self.target.failing(self.alone))

    def large(self, least: int, budget: Budget) -> Check:
        """The same for pairs of subsets that hold at least ``least`` items together."""
        floors = self.floors.copy()
        check = self._check(self._search(Case(), least, floors, budget), floors)
        return replace(
            check, details={"least_items": least}, options={"k": self.target.k, "g": least}
        )

    def weak(self, budget: Budget) -> Check:
        """No two subsets of different classes both prefer each other to their own."""
        target, worst, floors = self.target, Case(), self.floors.copy()
        likely: dict[int, Array] = {}
        by_label = {own.label: own for own in self.classes}

        def tried(own: Subsets, exhaustive: bool) -> list[Array]:
            if exhaustive or own.size <= 5:
                return list(own.every(2**14)) or [np.empty((0, 1), bool)]
            if own.label not in likely:
                likely[own.label] = own.likely(budget)
            return [likely[own.label]]

        for own in self.classes:
            if floors[own.label] >= worst.margin or not budget.spend(CALL + own.size * target.n):
                continue
            nearness = np.maximum.reduceat(own.rows.max(axis=0), target.starts)
            complete = True
            for label in np.argsort(-nearness, kind="stable"):
                if label == own.label:
                    continue
                other = by_label.get(label) or Subsets(target, label)
                sizes = own.size + other.size
                exhaustive = sizes <= LARGEST_PAIR and budget.spend(
                    20 * CALL + 12 * 2**sizes + 20 * sizes * (2**own.size + 2**other.size)
                )
                complete &= exhaustive
                if not (exhaustive or budget.spend(50 * CALL + 10 * sizes**2)):
                    break
                for masks, theirs in product(tried(own, exhaustive), tried(other, exhaustive)):
                    worst = min(worst, self._worst_pair(own, masks, other, theirs))
                if worst.margin <= 0 or floors.min() > 0:
                    budget.settle()
            if complete:
                floors[own.label] = worst.margin
        return self._check(worst, floors)

    def _search(self, worst: Case, least: int, floors: Array, budget: Budget) -> Case:
        """The worst case found; raises ``floors`` wherever more is proven."""
        target = self.target
        batch = max(1, BLOCK_CELLS // target.n)
        for own in self.classes:
            if worst.margin <= 0 or floors.min() > 0:
                budget.settle()
            if floors[own.label] >= worst.margin:
                continue
            each = target.n * (3 + own.size / 10 + 15 * (least > 2)) + 15 * own.size
            calls = CALL * (10 + 3 * target.k * (least > 2))
            if own.size <= LARGEST_CLASS and budget.spend(
                calls + 2**own.size * (each + calls / batch)
            ):
                found = min(self._worst_subset(own, masks, least) for masks in own.every(batch))
                floors[own.label], worst = found.margin, min(worst, found)
                continue
            if worst.margin > 0 and floors[own.label] <= 0:
                own.decompose(budget)
                floors[own.label] = max(floors[own.label], self._certificate(own, least))
            masks = own.likely(budget) if worst.margin > 0 else own.loosest
            found = Case()
            while budget.spend(calls + len(masks) * each):
                step = self._worst_subset(own, masks, least)
                if not step < found:
                    break
                found = step
                if found.margin <= 0 or own.size * each > budget.left / len(self.classes):
                    break
                masks = own.flips(np.isin(np.arange(own.size), found.subset - own.span.start))
                if not len(masks):
                    break
            worst = min(worst, found)
        return worst

    def _certificate(self, own: Subsets, least: int) -> float:
        """A floor under the cohesion of all subsets, less a ceiling on what attracts them."""
        target = self.target
        cohesion = own.spectrum[0] if own.spectrum else target.low[own.span].min()
        outside = np.delete(own.rows, own.span, axis=1)
        if least == 2:
            return min(self.ceilings[own.label], cohesion - _best_mean(outside.T, 2))
        half = (least + 1) // 2  # one of the two subsets is at least this large
        return cohesion - max(_best_mean(outside, half), _best_mean(outside.T, half))

    def _worst_subset(self, own: Subsets, masks: Array, least: int) -> Case:
        target, pull = self.target, own.pull(masks, slice(None))
        pull[:, own.span] = -np.inf
        needed = np.maximum(1, least - masks.sum(axis=1))
        if least == 2:
            best, rivals = pull.max(axis=1), target.classes[pull.argmax(axis=1)]
        else:
            means = np.full((len(masks), target.k), -np.inf)
            for label, span in enumerate(target.spans):
                fit = np.flatnonzero(needed <= target.sizes[label])
                sums = np.sort(pull[fit, span])[:, ::-1].cumsum(axis=1)
                means[fit, label] = sums[np.arange(len(fit)), needed[fit] - 1] / needed[fit]
            best, rivals = means.max(axis=1), means.argmax(axis=1)
        margins = own.cohesion(masks) - best
        row = margins.argmin()
        span = target.spans[rivals[row]]
        rival = span.start + np.argsort(-pull[row, span], kind="stable")[: needed[row]]
        return Case(float(target.snap(margins[row])), own.members(masks[row]), np.sort(rival))

    def _worst_pair(self, own: Subsets, masks: Array, other: Subsets, theirs: Array) -> Case:
        theirs = np.concatenate([theirs, np.ones((1, other.size), bool)])
        forth = own.pull(masks, other.span) @ (theirs.T / theirs.sum(axis=1))
        back = (masks / masks.sum(axis=1, keepdims=True)) @ other.pull(theirs, own.span).T
        margins = np.maximum(own.cohesion(masks)[:, None] - forth, other.cohesion(theirs) - back)
        row, column = np.unravel_index(margins.argmin(), margins.shape)
        margin = float(self.target.snap(margins[row, column]))
        return Case(margin, own.members(masks[row]), other.members(theirs[column]))

    def _check(self, worst: Case, floors: Array) -> Check:
        target = self.target
        lower = min(worst.margin, float(target.snap(floors.min())))
        if worst.margin == np.inf:
            return Check(worst.margin if lower == np.inf else None, lower, worst.margin)

        def phrase(items: Array) -> str:
            who = repr(target.ids[items[0]]) if len(items) == 1 else f"{len(items):,} items"
            return f"{who} of class {target.names[target.classes[items[0]]]!r}"

        witness = {"subset": target.named(worst.subset), "rival": target.named(worst.rival)}
        remark = f"the worst case found is {phrase(worst.subset)} against {phrase(worst.rival)}"
        return Check(worst.margin, lower, worst.margin, witness, remark=remark)


def _best_mean(rows: Array, count: int) -> float:
    """The highest mean of ``count`` entries in one row."""
    count = min(count, rows.shape[1])
    return float(np.partition(rows, -count)[:, -count:].mean(axis=1, dtype=np.float64).max())
