"""(c, ε) approximation stability for k-median, and the core structure that it implies."""

from dataclasses import replace

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.properties.check import CALL, Budget, Check, items
from simclust.diagnostics.properties.target import BLOCK_CELLS, Target
from simclust.tree.matching import matched_count

LARGEST_ENUMERATION = 12
PRICE_ROUNDS = 60
ASYMMETRIC = Check(None, -np.inf, np.inf, remark="it is defined for symmetric similarities only")


class Medians:
    """The labels as a k-median clustering. A similarity K gives the distance max K − K."""

    def __init__(self, target: Target) -> None:
        self.target, self.top = target, 0.0
        if target.sign > 0 or target.scores.max() > 0:
            np.fill_diagonal(target.scores, -np.inf)
            self.top = float(target.scores.max())
            np.fill_diagonal(target.scores, 0)
        self.centers = np.array([s.start + target.means[0][s].argmax() for s in target.spans])
        to_centers, each = self.distances(self.centers), np.arange(target.n)
        self.own = to_centers[target.classes, each]
        to_centers[target.classes, each] = np.inf
        self.second, self.runner_up = to_centers.min(axis=0), to_centers.argmin(axis=0)

    def distances(self, some: Array) -> Array:
        """From each of these items to all."""
        rows = np.subtract(self.top, self.target.scores[some], dtype=np.float64)
        rows[np.arange(len(some)), some] = 0
        return rows

    def cost(self, labels: Array) -> float:
        """The summed distance to each cluster's medoid."""
        sums = np.concatenate([
            np.vecdot(self.distances(band), labels[band, None] == labels)
            for band in self._bands()
        ])  # fmt: skip
        best = np.full(self.target.k, np.inf)
        np.minimum.at(best, labels, sums)
        return float(best[best < np.inf].sum())

    def core_structure(self, noise: float | None, radius: float | None) -> Check:
        """All but a few items are within d of their medoid, and 5d farther from the next."""
        target, reach = self.target, (self.second - self.own) / 5
        if target.k == 1:
            return Check(np.inf, np.inf, np.inf, options=None)
        if radius is None:  # item x is good for d in (own, reach]; take the d that most admit
            able = reach > self.own
            ends = np.sort(reach[able])
            good = np.sort(self.own[able]).searchsorted(ends) - ends.searchsorted(ends)
            radius = float(ends[good.argmax()] if able.any() else np.median(self.own))
        far, confused = self.own >= radius, reach < radius
        bad = np.flatnonzero(far | confused)
        witness = {
            "centers": target.named(self.centers),
            "radius": radius,
            "far": target.named(np.flatnonzero(far)),
            "confused": target.named(np.flatnonzero(confused)),
        }
        allowed, cores = target.allowed("core", noise), {"tau": 2 * radius, "b": len(bad)}
        margin, worst_first = allowed + 1 - len(bad), bad[np.argsort((reach - self.own)[bad])]
        return Check(
            margin, margin, margin, witness, target.named(worst_first), 1 - len(bad) / target.n,
            f"the cores around the medoids leave out {items(len(bad))}, and may leave {allowed:,}",
            cores | {"allowed": allowed},
            {"k": target.k} | cores if len(bad) <= target.tolerated("core") else None,
        )  # fmt: skip

    def approximation_stability(self, c: float, epsilon: float, budget: Budget) -> Check:
        """The margin is the cost of the cheapest clustering with error above ε, less c·OPT."""
        target, tolerated = self.target, int(epsilon * self.target.n + 1e-9)
        if target.k in (1, target.n):
            return Check(np.inf, np.inf, np.inf)
        check = None
        if target.n <= LARGEST_ENUMERATION:
            check = self._enumerate(c, tolerated, budget)
        check = check or self._bracket(c, tolerated, budget)
        return replace(check, details={"c": c, "epsilon": epsilon, "cost": float(self.own.sum())})

    def _bands(self) -> list[Array]:
        n = self.target.n
        return np.array_split(np.arange(n), min(n, 1 + n * n // BLOCK_CELLS))

    def _errors(self, labels: Array) -> int:
        return self.target.n - matched_count(self.target.classes, labels)

    def _rival(self, labels: Array, cost: float, lower: float, upper: float) -> Check:
        target = self.target
        lower, upper = target.snap([min(lower, upper), upper]).tolist()
        witness = {"clustering": dict(zip(target.ids, labels.tolist(), strict=True)), "cost": cost}
        remark = (
            f"a clustering that misplaces {items(self._errors(labels))} has k-median cost "
            f"{cost:.4g}, and the labels {self.own.sum():.4g}"
        )
        return Check(upper, lower, upper, witness, remark=remark)

    def _enumerate(self, c: float, tolerated: int, budget: Budget) -> Check | None:
        n, k = self.target.n, self.target.k
        members = (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(bool)
        subset_costs = np.where(members, members @ self.distances(np.arange(n)), np.inf).min(axis=1)
        clusterings = _partitions(n, k)
        costs = subset_costs[clusterings].sum(axis=1)
        for row in np.argsort(costs, kind="stable"):
            if not budget.spend(50 * CALL):
                return None
            labels = members[clusterings[row]].argmax(axis=0)
            if self._errors(labels) > tolerated:
                margin = costs[row] - c * costs.min()
                return self._rival(labels, float(costs[row]), margin, margin)
        return Check(np.inf, np.inf, np.inf)

    def _bracket(self, c: float, tolerated: int, budget: Budget) -> Check:
        target, own_cost = self.target, float(self.own.sum())
        # An item whose medoid is of another class pays at least the smallest distance across.
        across = self.top - float(target.high.max())
        lower = float(min(tolerated + 1, target.sizes.min()) * across - c * own_cost)
        gaps = self.second - self.own
        gaps[self.centers] = np.inf
        moved = np.argsort(gaps, kind="stable")[: max(tolerated + 1, (gaps < 0).sum())]
        labels = target.classes.copy()
        labels[moved] = self.runner_up[moved]
        if len(np.unique(labels)) < target.k or self._errors(labels) <= tolerated:
            return Check(None, lower, np.inf, remark="no cheap rival clustering was found")
        cost = self.cost(labels)
        floor = 0.0 if lower > 0 else self._cost_floor(min(cost, own_cost), cost / c, budget)
        return self._rival(labels, cost, lower, cost - c * floor)

    def _cost_floor(self, known: float, enough: float, budget: Budget) -> float:
        """A Lagrangian lower bound on OPT: each item offers a price, and the k best sites open."""
        target, best, pace = self.target, 0.0, 1.0
        prices = np.minimum(self.own, self.second)
        for _ in range(PRICE_ROUNDS):
            if best >= enough or not budget.spend(20 * CALL + 3 * target.n**2):
                break
            gains = np.concatenate(
                [(prices - self.distances(band)).clip(0).sum(axis=1) for band in self._bands()]
            )
            opened = np.argsort(-gains, kind="stable")[: target.k]
            floor = float(prices.sum() - gains[opened].sum())
            best, pace = max(best, floor), pace * (1 if floor > best else 0.85)
            unserved = 1 - (self.distances(opened) < prices).sum(axis=0)
            if not unserved.any():
                break
            prices = prices + pace * (known - floor) / (unserved @ unserved) * unserved
        return best


def _partitions(n: int, k: int) -> Array:
    """Every partition of n items into k clusters, each cluster a bit mask."""
    rows, used = np.zeros((1, k), np.int16), np.zeros(1, np.intp)
    for item in range(n):
        after = np.maximum(used[:, None], np.arange(1, k + 1))
        parents, places = np.nonzero((np.arange(k) <= used[:, None]) & (after + n - item > k))
        rows, used = rows[parents], after[parents, places]
        rows[np.arange(len(rows)), places] |= 1 << item
    return rows
