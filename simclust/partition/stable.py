"""Clustering under approximation stability (Balcan, Blum and Gupta 2009).

If every clustering that costs at most c times the optimum is within epsilon of the target, then
all but b items form tight, distant cores. Graph G joins items within tau, and graph H joins
those with more than b common neighbours in G. The k largest components of H are the cores.
"""

from dataclasses import dataclass

import numpy as np

from simclust.arrays import Array, check_count
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix, worth_storing
from simclust.graph.exact import exact_lists
from simclust.graph.stored import on_stored
from simclust.partition import _bitsets
from simclust.partition.bitsets import threshold_graph
from simclust.partition.candidates import Search, cost_of
from simclust.partition.distances import (
    METRIC_PROBES,
    Distances,
    draw,
    replace_absent,
    seems_metric,
    spread,
)
from simclust.partition.guarantee import (
    NOT_METRIC,
    check_size,
    count_bad,
    record_guarantee,
)
from simclust.partition.levels import Levels, keep_largest, scales_with
from simclust.partition.options import check_above, check_at_least
from simclust.partition.reassign import reassign, reassign_in

GRAPH_ITEMS = 50_000
SEARCH_ITEMS = 5_000
UNSAMPLED_ITEMS = 2_000
SAMPLE_ITEMS = 1_200
SAMPLE_A_CLUSTER = 40
SCALES_TRIED = 100
COSTLY_PAIR = 10  # nanoseconds above which a stored matrix beats comparing twice


@dataclass(frozen=True)
class Premise:
    """What the caller knows about the cores; None for what is unknown."""

    tau: float | None
    b: int | None

    @classmethod
    def of(
        cls,
        n: int,
        squared: bool,
        stability: tuple[float | None, float | None, float | None],
        tau: float | None,
        b: int | None,
    ) -> "Premise":
        c, epsilon, w_avg = stability
        if stability == (None, None, None):
            return cls(
                None if tau is None else check_at_least("tau", tau, 0),
                None if b is None else check_count("b", b, 0),
            )
        if tau is not None or b is not None or c is None or epsilon is None:
            raise ValueError("give c and epsilon (and w_avg if known), or tau and b, or only k")
        b = count_bad(n, c, epsilon, 25 if squared else 5)
        if w_avg is None:
            return cls(None, b)
        gap = (c - 1) * check_at_least("w_avg", w_avg, 0) / epsilon
        return cls(2 * (gap**0.5 if squared else gap) / 5, b)


def stable_kmedian(
    comparison: Comparison,
    *,
    k: int,
    random_state: int = 0,
    c: float | None = None,
    epsilon: float | None = None,
    w_avg: float | None = None,
    tau: float | None = None,
    b: int | None = None,
    small_clusters: bool = False,
    polish: bool = False,
) -> Array:
    """Find the cores, then give every item to the one at the lowest median distance.

    Parameters
    ----------
    c, epsilon : float, optional
        Every clustering within a factor c of the best k-median cost has error at most epsilon.
    w_avg : float, optional
        The best cost divided by n. Without it the threshold is searched for.
    tau, b : optional
        The threshold of G and the number of bad items, in place of the three above.
    small_clusters : bool
        Take the cores by peeling G, which needs no lower bound on their size.
    polish : bool
        With only k: alternate medoids and assignment on each candidate while its cost falls.

    Notes
    -----
    For a metric, the error is at most epsilon if every cluster has over 2b items, or over 3b
    when the threshold is searched for. With only k, the cheapest of about twenty candidates is
    returned, found on a sample above 2,000 items, and nothing is guaranteed.
    """
    premise = Premise.of(comparison.n, False, (c, epsilon, w_avg), tau, b)
    return _cluster(comparison, k, "kmedian", premise, small_clusters, polish, random_state)


def stable_kmeans(
    comparison: Comparison,
    *,
    k: int,
    random_state: int = 0,
    c: float | None = None,
    epsilon: float | None = None,
    w_avg: float | None = None,
    tau: float | None = None,
    b: int | None = None,
    small_clusters: bool = False,
    polish: bool = False,
) -> Array:
    """`stable_kmedian` for the k-means cost; ``w_avg`` is a mean squared distance.

    It promises at most b misplaced items, not an error of epsilon.
    """
    premise = Premise.of(comparison.n, True, (c, epsilon, w_avg), tau, b)
    return _cluster(comparison, k, "kmeans", premise, small_clusters, polish, random_state)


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
        return _from_k(comparison, k, "minsum", False, False, random_state)
    scales = None if T is None else [check_above("T", T, 0)]
    distances, levels = _levels(comparison, k, check_count("b", b, 0))
    matrix, spans = distances.matrix, levels.spans()
    if scales is None:
        possible = scales_with(spans, k)
        scales = possible[spread(len(possible), SCALES_TRIED)].tolist()

    def attempt(scale: float) -> tuple[float, float, Array, Array]:
        cores = levels.cores(spans, scale)
        if cores.max() + 1 != k:
            raise _no_cores(f"T={scale:g} and b={b} give {cores.max() + 1} cores, not {k}")
        labels = reassign_in(matrix, cores, np.flatnonzero(cores < 0))
        return cost_of(matrix, labels, "minsum"), scale, cores, labels

    if not scales:
        raise _no_cores(f"no T gives {k} cores of more than b={b} items")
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


def ceiling_of(comparison: Comparison) -> float:
    """What scores are subtracted from to give distances."""
    if comparison.sign < 0 or comparison.n == 1:
        return 0.0
    best = float(exact_lists(comparison, 1).scores.max())
    return best if np.isfinite(best) else 0.0


def _cluster(
    comparison: Comparison,
    k: int,
    objective: str,
    premise: Premise,
    small_clusters: bool,
    polish: bool,
    seed: int,
) -> Array:
    tau, b, n = premise.tau, premise.b, comparison.n
    if tau is None and (b is None or small_clusters):
        return _from_k(comparison, k, objective, small_clusters, polish, seed)
    if polish:
        raise ValueError("polish=True would undo the guarantee; give it with only k")
    if tau is not None:
        comparison, cores = _from_graph(comparison, k, tau, b, small_clusters)
    elif b is not None:
        cores = _from_search(comparison, k, b)
    details, outside = comparison.details, int(np.sum(cores < 0))
    probes = spread(n, METRIC_PROBES)
    among = details["ceiling"] - comparison.sign * comparison.tile(probes, probes)
    np.fill_diagonal(among, 0)
    metric = replace_absent(among) == np.inf and seems_metric(among)
    route = "peeling" if small_clusters else "components"
    details.update(route=route, b=b, coverage=1 - outside / n, metric=metric)
    if small_clusters:
        promise = "At most 3b items are misplaced, if all but b form cores for this tau."
    else:
        promise = (
            f"At most {b} items are misplaced, if all but {b} form cores and every cluster has "
            f"over {(3 if tau is None else 2) * (b or 0)} items."
        )
        if objective == "kmedian":
            promise += " Under (c, epsilon) stability the error is at most epsilon."
    refuted = not small_clusters and outside > (b or 0)
    obstacles = {NOT_METRIC: not metric, f"{outside} items, more than b, are in no core": refuted}
    record_guarantee(comparison, promise, obstacles)
    movable = np.flatnonzero(cores < 0) if small_clusters else None
    return reassign(comparison, cores, "median", movable)


def _from_graph(
    comparison: Comparison, k: int, tau: float, b: int | None, small_clusters: bool
) -> tuple[Comparison, Array]:
    """The cores for a known threshold, and the comparison to go on with."""
    check_size(comparison, GRAPH_ITEMS, "building graph G", "give only k, or ")
    if not small_clusters:
        if b is None:
            raise ValueError("tau needs b, the number of bad items, or small_clusters=True")
        _check_room(comparison.n, k, b)
    if worth_storing(comparison, COSTLY_PAIR):
        comparison = on_stored(comparison, value_matrix(comparison))
    ceiling = ceiling_of(comparison)
    comparison.details.update(tau=tau, ceiling=ceiling)
    graph = threshold_graph(comparison, tau, ceiling)
    if b is None or small_clusters:
        cores = _bitsets.peel(graph, k)
        if cores.max() + 1 < k:
            raise _no_cores(f"tau={tau:g} leaves only {cores.max() + 1} clusters, not {k}")
        return comparison, cores
    cores = keep_largest(_bitsets.shared_components(graph, b), k)
    if (large := int(np.sum(np.bincount(cores[cores >= 0]) > b))) < k:
        raise _no_cores(
            f"with tau={tau:g}, the number of components of H above b={b} items is {large}, not {k}"
        )
    return comparison, cores


def _from_search(comparison: Comparison, k: int, b: int) -> Array:
    distances, levels = _levels(comparison, k, b)
    tau, _ = levels.search(k)
    if tau is None:
        raise _no_cores(f"no threshold gives {k} components that hold all but b={b} items")
    comparison.details.update(tau=tau, ceiling=distances.ceiling, stopped=True)
    return levels.largest(tau, k)


def _levels(comparison: Comparison, k: int, b: int) -> tuple[Distances, Levels]:
    check_size(comparison, SEARCH_ITEMS, "the search over thresholds", "give only k, or ")
    _check_room(comparison.n, k, b)
    distances = Distances.of(comparison)
    return distances, Levels(distances.matrix, b)


def _from_k(
    comparison: Comparison, k: int, objective: str, small_clusters: bool, polish: bool, seed: int
) -> Array:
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


def _check_room(n: int, k: int, b: int) -> None:
    if k * (b + 1) > n:
        raise _no_cores(f"{n:,} items cannot hold {k} cores of more than b={b:,} items")


def _no_cores(finding: str) -> ValueError:
    return ValueError(f"{finding}, so these parameters do not fit the data; try giving only k")
