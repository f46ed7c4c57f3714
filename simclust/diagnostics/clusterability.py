"""Whether data has clusters, and how many."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.checks import as_seed, check_at_least, check_count
from simclust.dataset import Dataset, is_networkx
from simclust.diagnostics.measures import structure
from simclust.diagnostics.measures.axes import gram_coordinates, principal_coordinates
from simclust.diagnostics.measures.findings import Clusterability, Profile
from simclust.diagnostics.measures.kmeans_measures import kmeans_measures
from simclust.diagnostics.measures.pairs import PairRatios
from simclust.graph.comparison import Comparison, compare
from simclust.graph.dense import value_matrix
from simclust.graph.identical import distinct
from simclust.graph.workers import Workers, one_blas_thread
from simclust.partition.points import Points, euclidean_rows

USUAL_KS = range(2, 11)
EMBEDDED_ITEMS = 1000


def clusterability(
    data: Any,
    similarity: Any = None,
    *,
    k: int | Iterable[int] = USUAL_KS,
    epsilon: float = 0.05,
    ids: Any = None,
    random_state: Any = None,
    **resources: Any,
) -> Any:
    """Measure how clearly the items fall into k clusters.

    Parameters
    ----------
    data : Dataset, array, sparse matrix, DataFrame, Series, mapping or list of items
    similarity : str or Similarity, optional
        The Dataset's own, or else "euclidean". One with vectors, such as "tfidf", is measured on
        those. Any other distance gives only Epter's ratio and the suggested k.
    k : int or iterable of int
        From 2 up to, but not including, the number of items. The default stops where they do.
    epsilon : float
        How far centres are perturbed, as a share of the radius of the data.
    ids : sequence, optional
    random_state : int, RandomState or Generator, optional
    **resources
        ``n_jobs``, ``progress``, ``client`` and ``memory_limit``.

    Returns
    -------
    Clusterability for one k, or a Profile with ``suggested_k`` for several

    Notes
    -----
    Most measures are NP-hard, so each is an `Estimate` with bounds. A few passes over all pairs,
    in memory linear in n.

    References
    ----------
    Ackerman and Ben-David, Which data sets are 'clusterable'? A theoretical study of
    clusterability.

    Examples
    --------
    >>> report = clusterability([[0], [1], [10], [11]], k=2)
    >>> report.variance_ratio.value, report.worst_pair_ratio.value, report.separability.exact
    (100.0, 9.0, True)
    """
    check_at_least("epsilon", epsilon, 0)
    seed = as_seed(random_state)
    has_own = data.similarity if isinstance(data, Dataset) else is_networkx(data)
    if similarity is None and not has_own:
        similarity = "euclidean"
    workers = Workers.of(resources)
    _, comparison = compare(data, similarity, ids=ids, workers=workers)
    ks = _check_ks(k, comparison.n)
    with one_blas_thread():
        rows = euclidean_rows(comparison)
        reports, pairs, coordinates = (
            _of_distances(comparison, ks, k is USUAL_KS, seed)
            if rows is None
            else _of_vectors(comparison, rows, ks, k is USUAL_KS, epsilon, seed)
        )
        if coordinates is not None:
            gaps = structure.gaps(coordinates, list(reports), seed, workers)
            reports = {each: replace(reports[each], gap=gaps[each]) for each in reports}
    workers.finish()
    return Profile(reports, pairs.best_cut()) if isinstance(k, Iterable) else reports[ks[0]]


Measured = tuple[dict[int, Clusterability], PairRatios, Array | None]


def _of_vectors(
    comparison: Comparison, rows: Any, ks: list[int], usual: bool, epsilon: float, seed: int
) -> Measured:
    _, distances = compare(rows, "euclidean", workers=comparison.workers)
    _, groups = distinct(distances)
    ks = _within_distinct(ks, int(groups.max()) + 1, usual)
    points = Points(rows)
    pairs = PairRatios(distances, ks[-1], seed)
    coordinates = principal_coordinates(points, structure.axis_count(ks[-1]))
    reports = kmeans_measures(points, groups, coordinates, pairs, ks, epsilon, seed)
    return reports, pairs, coordinates


def _of_distances(comparison: Comparison, ks: list[int], usual: bool, seed: int) -> Measured:
    if comparison.sign > 0 or not comparison.symmetric:
        raise ValueError(
            f"clusterability needs vectors or a symmetric distance, and {comparison.similarity!r} "
            "has neither; use 'euclidean', 'cosine', 'tfidf', 'spectrum' for sequences, or a "
            "matrix with 'precomputed_distance'"
        )
    pairs = PairRatios(comparison, ks[-1], seed)
    ks = _within_distinct(ks, pairs.distinct, usual)
    pairs.measure([])
    reports = {k: Clusterability(k, comparison.n, pairs.epter(k)) for k in ks}
    if np.isinf(pairs.widths[1]):
        return reports, pairs, None
    # Classical scaling of a sample gives points to set beside the reference.
    sample = np.random.default_rng(seed).permutation(comparison.n)
    sample = np.sort(sample[: max(EMBEDDED_ITEMS, 2 * ks[-1])])
    squares = (value_matrix(comparison.take(sample)).astype(float) / pairs.widths[1]) ** 2
    np.fill_diagonal(squares, 0)
    return reports, pairs, gram_coordinates(-squares / 2, structure.axis_count(ks[-1]))


def _check_ks(k: Any, n: int) -> list[int]:
    if n < 3:
        raise ValueError(f"clusterability needs at least 3 items, not {n}")
    if k is USUAL_KS:
        return [each for each in k if each < n]
    given = k if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    ks = sorted({check_count("k", each, 2, n - 1) for each in given})
    if not ks:
        raise ValueError(f"k is empty: give a number, or a range such as range(2, 11), not {k!r}")
    return ks


def _within_distinct(ks: list[int], kinds: int, usual: bool) -> list[int]:
    if kinds == 1:
        raise ValueError("all items are identical, so there are no clusters to measure")
    if ks[-1] > kinds and not usual:
        raise ValueError(f"k is {ks[-1]}, but only {kinds} items are distinct; lower k")
    return [k for k in ks if k <= kinds]
