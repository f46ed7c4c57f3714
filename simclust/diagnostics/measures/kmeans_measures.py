"""The measures that are defined on optimal k-means clusterings."""

from dataclasses import replace

import numpy as np

from simclust.arrays import Array, renumber
from simclust.diagnostics.measures.estimate import Estimate, ratio
from simclust.diagnostics.measures.findings import Clusterability
from simclust.diagnostics.measures.losses import EQUAL_LOSS, Solution, improved, solve
from simclust.diagnostics.measures.pairs import PairRatios
from simclust.diagnostics.measures.perturbation import enclosing_radius, perturbation_bounds
from simclust.partition.points import Points

UNPROVEN = "the bounds are for the best centres found, which are not known to be optimal"
TIED = "several clusterings are optimal, and the bounds are for some of them"


def kmeans_measures(
    points: Points,
    groups: Array,
    coordinates: Array,
    pairs: PairRatios,
    ks: list[int],
    epsilon: float,
    seed: int,
) -> dict[int, Clusterability]:
    workers = pairs.comparison.workers
    solutions = solve(points, groups, coordinates, ks, seed, workers)
    cut_losses = {}
    for k in [] if pairs.sampled else solutions:
        cut = pairs.tree.cut(k=k)
        cut_losses[k], solutions[k] = points.loss(cut), improved(solutions[k], points, cut)
        # Any other clustering joins a pair from two of the cut's clusters, and pays for that.
        if cut_losses[k] < pairs.splits[k] ** 2 / 2 and not solutions[k].complete:
            solutions[k] = Solution([cut], cut_losses[k], 0).certified()
    owners = np.array([k for k in ks for _ in solutions[k].clusterings])
    extremes = pairs.measure([labels for k in ks for labels in solutions[k].clusterings])
    shift = epsilon * enclosing_radius(points)

    def report(k: int) -> Clusterability:
        best, fewer = solutions[k], solutions[k - 1]
        if k > 2 and not pairs.sampled:  # k − 1 clusters join two of the cut's k
            fewer = replace(fewer, floor=max(fewer.floor, pairs.splits[k] ** 2 / 2))
        attained = max(ratio(*pair) for pair in extremes[owners == k])
        epter = pairs.epter(k, attained)
        cut_may_win = cut_losses.get(k, 0) <= best.loss * (1 + EQUAL_LOSS)
        explained = ratio(points.total, best.loss) - 1
        in_loss, in_distance = _perturbation(points, best, shift, seed)
        return Clusterability(
            k,
            points.n,
            epter,
            variance_ratio=Estimate.within(
                explained, explained, ratio(points.total, best.floor) - 1, best.optimal
            ),
            separability=Estimate.within(
                ratio(best.loss, fewer.loss),
                ratio(best.floor, fewer.loss),
                min(1, ratio(best.loss, fewer.floor)),
                exact=best.optimal and (fewer.optimal or best.loss == 0),
            ),
            worst_pair_ratio=_worst_pair(
                pairs, best, attained, epter.upper if cut_may_win else min(1, epter.upper)
            ),
            perturbation_loss=in_loss,
            perturbation_distance=in_distance,
            loss=Estimate.within(best.loss, best.floor, best.loss, best.optimal),
            shift=shift,
            labels=renumber(best.clusterings[0]),
        )

    return dict(zip(ks, workers.run(report, ks, "Perturbing"), strict=True))


def _worst_pair(pairs: PairRatios, best: Solution, attained: float, upper: float) -> Estimate:
    if pairs.sampled:
        return Estimate.within(attained, 0, np.inf, note=pairs.note)
    if best.optimal:
        return Estimate.within(attained, attained, upper, best.complete or attained >= upper)
    # A cluster that is w wide has a loss of at least w² / 2.
    widest = min(pairs.widths[1], (2 * best.loss) ** 0.5)
    return Estimate.within(attained, ratio(pairs.closest, widest), upper)


def _perturbation(
    points: Points, best: Solution, shift: float, seed: int
) -> tuple[Estimate, Estimate]:
    bounds = [perturbation_bounds(points, labels, shift, seed) for labels in best.clusterings]
    rises, shares = np.max(bounds, axis=0)
    note = "" if best.complete else TIED if best.optimal else UNPROVEN

    def estimate(lower: float, upper: float) -> Estimate:
        return Estimate.within(lower, lower, upper, best.complete and lower == upper, note)

    return estimate(*(ratio(rise, best.loss) if rise else 0 for rise in rises)), estimate(*shares)
