"""Which properties a similarity has with respect to known labels."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_at_least
from simclust.dataset import Dataset
from simclust.diagnostics.properties import attraction, separation
from simclust.diagnostics.properties import noise as noisy
from simclust.diagnostics.properties.approximation import ASYMMETRIC, Medians
from simclust.diagnostics.properties.check import Budget, Check
from simclust.diagnostics.properties.findings import Diagnosis, Ranking
from simclust.diagnostics.properties.stability import Stability
from simclust.diagnostics.properties.target import Target
from simclust.graph.comparison import compare
from simclust.graph.workers import Workers, one_blas_thread
from simclust.tree.matching import class_codes, labels_for


def diagnose(
    data: Any,
    similarity: Any = None,
    *,
    labels: Any = None,
    ids: Any = None,
    noise: float | None = None,
    large: float | None = None,
    radius: float | None = None,
    c: float = 1.1,
    epsilon: float = 0.05,
    budget: float = 1.0,
    **resources: Any,
) -> Any:
    """Check a similarity against known classes, and name the method that suits it.

    Parameters
    ----------
    data : Dataset, array, sparse matrix, DataFrame, Series, mapping or list of items
    similarity : str, Similarity, or a list or mapping of them
        Several are ranked side by side.
    labels : sequence or mapping, optional
        One label an item, None or NaN where it is unknown, or a mapping from ID to label.
        By default, the data's own. The similarity is fitted on all items.
    ids : sequence, optional
    noise : float, optional
        The share of items that may be noisy. By default, the most that each guarantee allows.
    large : float, optional
        The share of items from which two subsets together are large; 1 / (10 k) by default.
    radius : float, optional
        The radius of the cores. By default, the one that leaves out the fewest items.
    c, epsilon : float
        Approximation stability: clusterings within a factor c of the best k-median cost must
        have an error of at most epsilon.
    budget : float
        Rough seconds of counted work for each check that costs more than O(n²).
    **resources
        ``n_jobs``, ``progress``, ``client``, ``memory_limit`` and ``checkpoint``.

    Returns
    -------
    Diagnosis, or Ranking for several similarities

    Notes
    -----
    Holds one matrix over the labelled items. A distance D is scored as -D.

    Examples
    --------
    >>> report = diagnose([[0], [1], [5], [7]], "euclidean", labels=["a", "a", "b", "b"])
    >>> report["strict_separation"].holds, report["strict_separation"].margin
    (True, 2.0)
    """
    for name, value, high in ("noise", noise, 1), ("large", large, 1), ("radius", radius, math.inf):
        check_at_least(name, 0 if value is None else value, 0, high)
    check_at_least("c", c, 1)
    check_at_least("epsilon", epsilon, 0, 1)
    check_at_least("budget", budget, 0)
    workers = Workers.of(resources)
    # Each similarity reads these anew.
    data, ids = (list(each) if isinstance(each, Iterator) else each for each in (data, ids))

    def examine(similarity: Any) -> Diagnosis:
        dataset, comparison = compare(data, similarity, ids=ids, workers=workers)
        target = Target(comparison, *_classes(dataset, labels))
        outsiders = noisy.outsider_counts(target)
        checks: dict[str, Check] = {}
        with one_blas_thread(), workers.bar("Checking", 4) as advance:
            for group in (
                lambda: _separation(target, outsiders, noise, budget),
                lambda: _stability(target, large, budget),
                lambda: _attraction(target, budget),
                lambda: _approximation(target, noise, radius, c, epsilon, budget),
            ):
                checks |= group()
                advance(1)
        classmates = target.sizes[target.classes] - 1
        impurity = (outsiders / np.maximum(classmates, 1)).sum() / max(1, (classmates > 0).sum())
        name = comparison.similarity.name or repr(comparison.similarity)
        return Diagnosis(
            name, comparison.n, target.n, target.k, target.symmetric, float(1 - impurity), checks
        )

    report: Diagnosis | Ranking
    if isinstance(similarity, Mapping | list | tuple):
        report = Ranking({name: examine(each) for name, each in _named(similarity).items()})
    else:
        report = examine(similarity)
    workers.finish()
    return report


def _named(similarities: Any) -> dict[str, Any]:
    if not similarities:
        raise ValueError("give at least one similarity")
    if isinstance(similarities, Mapping):
        return dict(similarities)
    named: dict[str, Any] = {}
    for place, similarity in enumerate(similarities, 1):
        name = str(similarity)
        named[f"{name} #{place}" if name in named else name] = similarity
    return named


def _classes(dataset: Dataset, labels: Any) -> tuple[Array, list[Any]]:
    """Each item's class, -1 for none, and the classes' names."""
    labels = dataset.labels if labels is None else labels
    if labels is None or isinstance(labels, str) or not hasattr(labels, "__len__"):
        raise ValueError("diagnose needs labels: one for each item, or a mapping from ID to label")
    labels = labels_for(dataset.ids, labels)
    classes = class_codes(labels)
    if (classes >= 0).sum() < 2:
        raise ValueError(f"diagnose needs at least 2 labelled items, not {(classes >= 0).sum()}")
    codes, first = np.unique(classes, return_index=True)
    return classes, [labels[item] for item in first[codes >= 0]]


def _separation(
    target: Target, outsiders: Array, noise: float | None, budget: float
) -> dict[str, Check]:
    least, deleted = noisy.smallest_deletion(target, outsiders, Budget(budget))
    return {
        "sign_separation": separation.sign_separation(target),
        "threshold_separation": separation.threshold_separation(target),
        "strict_separation": separation.strict_separation(target),
        "relaxed_separation": noisy.relaxed_separation(target, least, deleted, noise),
        "good_neighborhood": noisy.good_neighborhood(target, outsiders, deleted, noise),
    }


def _stability(target: Target, large: float | None, budget: float) -> dict[str, Check]:
    stability = Stability(target)
    least = target.n // (10 * target.k) if large is None else math.ceil(large * target.n - 1e-9)
    return {
        "strong_stability": stability.strong(Budget(budget)),
        "weak_stability": stability.weak(Budget(budget)),
        "large_subsets": stability.large(max(2, least), Budget(budget)),
    }


def _attraction(target: Target, budget: float) -> dict[str, Check]:
    return {
        "average_attraction": attraction.average_attraction(target),
        "weighted_attraction": attraction.weighted_attraction(target, Budget(budget)),
    }


def _approximation(
    target: Target, noise: float | None, radius: float | None, c: float, epsilon: float,
    budget: float,
) -> dict[str, Check]:  # fmt: skip
    if not target.symmetric:
        return {"core_structure": ASYMMETRIC, "approximation_stability": ASYMMETRIC}
    medians = Medians(target)
    return {
        "core_structure": medians.core_structure(noise, radius),
        "approximation_stability": medians.approximation_stability(c, epsilon, Budget(budget)),
    }
