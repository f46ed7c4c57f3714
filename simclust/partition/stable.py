"""Clustering under approximation stability (Balcan, Blum and Gupta 2009).

If every clustering that costs at most c times the optimum is within epsilon of the target, then
all but b items form tight, distant cores. Graph G joins items within tau, and graph H joins
those with more than b common neighbours in G. The k largest components of H are the cores.
"""

from functools import partial

import numpy as np

from simclust.arrays import Array, spread
from simclust.checks import check_at_least, check_count
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix, worth_storing
from simclust.graph.stored import on_stored
from simclust.partition import _bitsets
from simclust.partition.bitsets import threshold_graph
from simclust.partition.cores import cheapest_clustering, check_room, levels_for, no_cores
from simclust.partition.distances import (
    METRIC_PROBES,
    ceiling_of,
    replace_absent,
    seems_metric,
)
from simclust.partition.guarantee import (
    NOT_METRIC,
    check_size,
    count_bad,
    record_guarantee,
)
from simclust.partition.levels import keep_largest
from simclust.partition.reassign import reassign

GRAPH_ITEMS = 50_000
COSTLY_PAIR = 10  # nanoseconds above which a stored matrix beats comparing twice


def _stable(
    objective: str,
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
        Every clustering within a factor c of the best cost has error at most epsilon.
    w_avg : float, optional
        The best cost divided by n, so for k-means a mean squared distance. Without it the
        threshold is searched for.
    tau, b : optional
        The threshold of G and the number of bad items, in place of the three above.
    small_clusters : bool
        Take the cores by peeling G, which needs no lower bound on their size.
    polish : bool
        With only k: alternate medoids and assignment on each candidate while its cost falls.

    Notes
    -----
    For a metric, at most b items are misplaced if every cluster has over 2b items, or over 3b
    when the threshold is searched for; for k-median the error is then at most epsilon. With only
    k, the cheapest of about twenty candidates is returned, found on a sample above 2,000 items,
    and nothing is guaranteed.
    """
    n = comparison.n
    if (c, epsilon, w_avg) == (None, None, None):
        tau = None if tau is None else check_at_least("tau", tau, 0)
        b = None if b is None else check_count("b", b, 0)
    elif tau is None and b is None and c is not None and epsilon is not None:
        tau, b = _implied(n, objective == "kmeans", c, epsilon, w_avg)
    else:
        raise ValueError("give c and epsilon (and w_avg if known), or tau and b, or only k")
    if tau is None and (b is None or small_clusters):
        return cheapest_clustering(comparison, k, objective, small_clusters, polish, random_state)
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


stable_kmedian = partial(_stable, "kmedian")
stable_kmeans = partial(_stable, "kmeans")


def _implied(
    n: int, squared: bool, c: float, epsilon: float, w_avg: float | None
) -> tuple[float | None, int]:
    """The tau, if it can be known, and the b that (c, epsilon) stability implies."""
    b = count_bad(n, c, epsilon, 25 if squared else 5)
    if w_avg is None:
        return None, b
    gap = (c - 1) * check_at_least("w_avg", w_avg, 0) / epsilon
    return 2 * (gap**0.5 if squared else gap) / 5, b


def _from_graph(
    comparison: Comparison, k: int, tau: float, b: int | None, small_clusters: bool
) -> tuple[Comparison, Array]:
    """The cores for a known threshold, and the comparison to go on with."""
    check_size(comparison, GRAPH_ITEMS, "building graph G", "give only k, or ")
    if not small_clusters:
        if b is None:
            raise ValueError("tau needs b, the number of bad items, or small_clusters=True")
        check_room(comparison.n, k, b)
    if worth_storing(comparison, COSTLY_PAIR):
        comparison = on_stored(comparison, value_matrix(comparison))
    ceiling = ceiling_of(comparison)
    comparison.details.update(tau=tau, ceiling=ceiling)
    graph = threshold_graph(comparison, tau, ceiling)
    if b is None or small_clusters:
        cores = _bitsets.peel(graph, k)
        if cores.max() + 1 < k:
            raise no_cores(f"tau={tau:g} leaves only {cores.max() + 1} clusters, not {k}")
        return comparison, cores
    cores = keep_largest(_bitsets.shared_components(graph, b), k)
    if (large := int(np.sum(np.bincount(cores[cores >= 0]) > b))) < k:
        raise no_cores(
            f"with tau={tau:g}, the number of components of H above b={b} items is {large}, not {k}"
        )
    return comparison, cores


def _from_search(comparison: Comparison, k: int, b: int) -> Array:
    distances, levels = levels_for(comparison, k, b)
    tau, _ = levels.search(k)
    if tau is None:
        raise no_cores(f"no threshold gives {k} components that hold all but b={b} items")
    comparison.details.update(tau=tau, ceiling=distances.ceiling, stopped=True)
    return levels.largest(tau, k)
