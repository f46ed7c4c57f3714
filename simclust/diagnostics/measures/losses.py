"""The best k-means clusterings that can be found, with bounds on the optimal loss."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.diagnostics.measures.axes import loss_floors
from simclust.diagnostics.measures.optima import FEW_POINTS, FewPoints, Line
from simclust.graph.workers import Workers
from simclust.partition.points import Points, kmeans

RESTARTS = 8
SEEDING_POINTS = 2000  # restarts run on a sample of this size, and the best is polished on all
POLISHING_STEPS = 30
MOST_OPTIMA = 32
EQUAL_LOSS = 1e-10


@dataclass(frozen=True)
class Solution:
    """Clusterings of equal ``loss``, which is at least the optimum, as that is at least ``floor``.

    ``complete`` says that they are all the optimal clusterings.
    """

    clusterings: list[Array]
    loss: float
    floor: float
    optimal: bool = False
    complete: bool = False

    def certified(self) -> "Solution":
        return replace(self, floor=self.loss, optimal=True, complete=True)


def solve(
    points: Points, groups: Array, coordinates: Array, ks: list[int], seed: int, workers: Workers
) -> dict[int, Solution]:
    """A solution for each k and k − 1. ``groups`` labels identical points alike."""
    wanted = sorted({1, *ks, *(k - 1 for k in ks)})
    known = {1: Solution([np.zeros(points.n, np.intp)], points.total, 0).certified()}
    if (distinct := int(groups.max()) + 1) in wanted:
        known[distinct] = Solution([groups], 0.0, 0.0).certified()
    wanted = [k for k in wanted if k not in known]
    if not wanted:
        return known
    varying = np.unique(points.rows.indices) if is_sparse(points.rows) else None
    varying = np.flatnonzero(points.rows.any(axis=0)) if varying is None else varying
    if len(varying) == 1 or points.n <= FEW_POINTS:
        rows = points.rows[:, varying]
        rows = rows.toarray() if is_sparse(rows) else rows
        exact = Line(rows[:, 0], wanted[-1]) if len(varying) == 1 else FewPoints(rows, wanted[-1])
        for k in wanted:
            known[k] = _best_of(points, list(islice(exact.optima(k), MOST_OPTIMA + 1)))
        return known
    floors = loss_floors(points, coordinates, wanted[-1], workers)
    found = workers.run(lambda k: _search(points, groups, k, seed), wanted, "k-means")
    for k, labels in zip(wanted, found, strict=True):
        known[k] = Solution([labels], points.loss(labels), floors[k])
        if k - 1 in known:
            known[k] = improved(known[k], points, _grown(points, known[k - 1], known[k].loss))
    return known


def improved(solution: Solution, points: Points, labels: Array) -> Solution:
    """The solution, with these labels instead if they are better."""
    loss = points.loss(labels)
    better = loss < solution.loss and not solution.optimal
    return replace(solution, clusterings=[labels], loss=loss) if better else solution


def _best_of(points: Points, candidates: list[Array]) -> Solution:
    losses = np.array([points.loss(labels) for labels in candidates])
    best = [candidates[i] for i in np.flatnonzero(losses <= losses.min() * (1 + EQUAL_LOSS))]
    loss, complete = float(losses.min()), len(candidates) <= MOST_OPTIMA
    if not complete and len(best) < len(candidates):  # the programme's rounding hid differences
        return Solution(best[:1], loss, 0.0)
    return Solution(best, loss, loss, True, complete)


def _search(points: Points, groups: Array, k: int, seed: int) -> Array:
    start: Array | int = k
    size = max(SEEDING_POINTS, 20 * k)
    if points.n > size:
        sample = np.random.default_rng(seed).choice(points.n, size, replace=False)
        if len(np.unique(groups[sample])) >= k:
            start = kmeans(points.rows[sample], k, seed=seed, runs=RESTARTS).cluster_centers_
        return kmeans(points.rows, start, seed=seed, steps=POLISHING_STEPS).labels_.astype(np.intp)
    return kmeans(points.rows, start, seed=seed, runs=RESTARTS).labels_.astype(np.intp)


def _grown(points: Points, fewer: Solution, rival_loss: float) -> Array:
    """One more cluster, at the farthest point: this keeps the loss falling with k."""
    labels = fewer.clusterings[0]
    farthest = points.take([points.residuals(labels).argmax()])
    centers = np.vstack([points.centroids(labels), farthest])
    labels = points.nearest(centers)
    if points.n > SEEDING_POINTS and points.loss(labels) >= rival_loss:
        return labels
    return kmeans(points.rows, centers, steps=POLISHING_STEPS).labels_.astype(np.intp)
