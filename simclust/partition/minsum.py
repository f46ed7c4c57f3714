"""Min-sum clustering under approximation stability (Balcan, Blum and Gupta 2009)."""

import numpy as np

from simclust.arrays import Array, spread
from simclust.checks import check_above, check_count
from simclust.graph.comparison import Comparison
from simclust.partition.candidates import cost_of
from simclust.partition.cores import cheapest_clustering, levels_for, no_cores
from simclust.partition.distances import seems_metric
from simclust.partition.guarantee import NOT_METRIC, record_guarantee
from simclust.partition.levels import scales_with
from simclust.partition.reassign import reassign_in

SCALES_TRIED = 100


def stable_minsum(
    comparison: Comparison,
    *,
    k: int,
    random_state: int = 0,
    T: float | None = None,
    b: int | None = None,
) -> Array:
    """Cores for the sum of distances within clusters, where smaller clusters may be looser.

    Parameters
    ----------
    T, b : optional
        For all but b items, distances are at most 2T / (3 |C|) within a cluster C, and above
        4T / min(|C|, |C'|) between two. Without T, the cheapest that gives k cores is taken.

    Notes
    -----
    For a metric, and clusters of over 2b items, at most b items are misplaced.
    """
    if b is None:
        if T is not None:
            raise ValueError("T needs b, the number of items that may lie outside the cores")
        return cheapest_clustering(comparison, k, "minsum", False, False, random_state)
    scales = None if T is None else [check_above("T", T, 0)]
    distances, levels = levels_for(comparison, k, check_count("b", b, 0))
    matrix, spans = distances.matrix, levels.spans()
    if scales is None:
        possible = scales_with(spans, k)
        scales = possible[spread(len(possible), SCALES_TRIED)].tolist()

    def attempt(scale: float) -> tuple[float, float, Array, Array]:
        cores = levels.cores(spans, scale)
        if cores.max() + 1 != k:
            raise no_cores(f"T={scale:g} and b={b} give {cores.max() + 1} cores, not {k}")
        labels = reassign_in(matrix, cores, np.flatnonzero(cores < 0))
        return cost_of(matrix, labels, "minsum"), scale, cores, labels

    if not scales:
        raise no_cores(f"no T gives {k} cores of more than b={b} items")
    cost, scale, cores, labels = min(comparison.workers.run(attempt, scales), key=lambda x: x[0])
    metric = seems_metric(matrix)
    comparison.details.update(
        route="components", T=scale, b=int(b), coverage=float(np.mean(cores >= 0)), cost=cost
    )
    comparison.details.update(ceiling=distances.ceiling, metric=metric)
    record_guarantee(
        comparison,
        f"At most {b} items are misplaced, if all but {b} form min-sum cores for T={scale:g} "
        f"and every cluster has over {2 * b} items.",
        {NOT_METRIC: not metric, "T was chosen by cost": T is None},
    )
    return labels
