"""The searches for cores that the ``stable_*`` methods share."""

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison
from simclust.partition.candidates import Search
from simclust.partition.distances import Distances, draw, seems_metric
from simclust.partition.guarantee import NOT_METRIC, check_size, record_guarantee
from simclust.partition.levels import Levels
from simclust.partition.reassign import reassign

SEARCH_ITEMS = 5_000
UNSAMPLED_ITEMS = 2_000
SAMPLE_ITEMS = 1_200
SAMPLE_A_CLUSTER = 40


def levels_for(comparison: Comparison, k: int, b: int) -> tuple[Distances, Levels]:
    """The distances, and graph H at every threshold."""
    check_size(comparison, SEARCH_ITEMS, "the search over thresholds", "give only k, or ")
    check_room(comparison.n, k, b)
    distances = Distances.of(comparison)
    return distances, Levels(distances.matrix, b)


def cheapest_clustering(
    comparison: Comparison, k: int, objective: str, small_clusters: bool, polish: bool, seed: int
) -> Array:
    """With only k: the best of many thresholds, on a sample if there are many items."""
    n, rng = comparison.n, np.random.default_rng(seed)
    some = draw(n, n if n <= UNSAMPLED_ITEMS else max(SAMPLE_ITEMS, SAMPLE_A_CLUSTER * k), rng)
    distances = Distances.of(comparison.take(some) if len(some) < n else comparison, copies=3)
    best = Search(distances, k, objective, polish, n).best(comparison.workers, rng, small_clusters)
    metric = distances.far == np.inf and seems_metric(distances.matrix)
    comparison.details.update(best.facts, ceiling=distances.ceiling, metric=metric)
    unknown = "the threshold was chosen by cost, not derived from known parameters"
    record_guarantee(comparison, "", {NOT_METRIC: not metric, unknown: True})
    if len(some) == n:
        comparison.details["cost"] = best.cost
        return best.labels
    comparison.details.update(searched_items=len(some), exact=False)
    labels = np.full(n, -1)
    labels[some] = best.labels
    return reassign(comparison, labels, "median")


def check_room(n: int, k: int, b: int) -> None:
    if k * (b + 1) > n:
        raise no_cores(f"{n:,} items cannot hold {k} cores of more than b={b:,} items")


def no_cores(finding: str) -> ValueError:
    return ValueError(f"{finding}, so these parameters do not fit the data; try giving only k")
