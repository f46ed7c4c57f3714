"""`cluster_list`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.api.request import weights_as_given
from simclust.arrays import Array
from simclust.checks import as_seed, check_count
from simclust.graph.comparison import Comparison, compare
from simclust.graph.dense import value_matrix
from simclust.graph.workers import Workers
from simclust.partition import attraction
from simclust.partition.attraction import Entry
from simclust.partition.distances import draw
from simclust.partition.guarantee import record_guarantee
from simclust.result import Clustering

BOUNDED_SAMPLE = 5_000
USUAL_CANDIDATES = 2_500
MAX_CANDIDATES = 200_000
MAX_LABELS = 50_000_000
SCORING_ITEMS = 300


def cluster_list(
    data: Any,
    similarity: Any = None,
    *,
    k: int,
    form: str = "bounded",
    tries: int = attraction.TRIES,
    sample: int | None = None,
    weights: Any = None,
    weighted: bool = False,
    random_state: Any = None,
    ids: Any = None,
    **resources: Any,
) -> list[Clustering]:
    """Several clusterings in which items are most similar, on average, to their own cluster.

    Such clusterings can cross, so that no one tree holds them all.

    Parameters
    ----------
    data, similarity, ids, random_state, **resources
        As for `cluster`. The similarity may be asymmetric.
    k : int
    form : "bounded" or "literal"
        Settle from ``tries`` random starts, or try every split of a sample into at most k groups.
        The literal form is exponential, and refuses more than 200,000 candidates.
    sample : int, optional
        The items to work on; the rest go to the cluster of best average. By default up to 5,000
        in the bounded form, and as many as give 2,500 candidates in the literal one.
    weights : array-like of shape (n_items,), optional
        From 0 to 1: how much each item attracts others.
    weighted : bool
        In the literal form, also try every choice of 0 or 1 for the sample's weights.

    Returns
    -------
    list of Clustering
        Distinct, by falling ``details["score"]``: the sum over clusters of size times mean
        similarity within, among ``details["scored_items"]`` items.

    Examples
    --------
    >>> cluster_list([[0], [1], [8], [9]], "euclidean", k=2)[0].labels.tolist()
    [0, 0, 1, 1]
    """
    if form not in ("bounded", "literal"):
        raise ValueError(f"form must be 'bounded' or 'literal', not {form!r}")
    if weighted and form == "bounded" and weights is None:
        raise ValueError(
            "the bounded form cannot search for weights; give weights= or form='literal'"
        )
    workers, rng = Workers.of(resources), np.random.default_rng(as_seed(random_state))
    similarity = weights_as_given(data, similarity)
    dataset, comparison = compare(data, similarity, ids=ids, workers=workers)
    n = comparison.n
    k = check_count("k", k, 1, n)
    size = None if sample is None else min(n, check_count("sample", sample, k))
    pulls = _Pulls.of(comparison, weights, weighted, rng)
    if form == "bounded":
        entries = _bounded(pulls, k, size, check_count("tries", tries), rng)
        obstacle = "the bounded form is a heuristic"
    else:
        entries = _literal(pulls, k, size, weighted, rng)
        obstacle = "it needs a far larger sample than can be enumerated"
    record_guarantee(comparison, "", {obstacle: True})
    workers.finish()
    details = comparison.details | {"form": form}
    return [
        Clustering(
            dataset,
            comparison,
            labels,
            "cluster_list",
            details=details | {"rank": i, "score": score},
        )
        for i, (labels, score) in enumerate(entries)
    ]


@dataclass(frozen=True)
class _Pulls:
    """Weighted scores. Weights shrink them towards ``neutral``, which neither draws nor repels."""

    comparison: Comparison
    weights: Array
    neutral: float

    @classmethod
    def of(
        cls, comparison: Comparison, weights: Any, weighted: bool, rng: np.random.Generator
    ) -> "_Pulls":
        n = comparison.n
        given = np.ones(n) if weights is None else np.asarray(weights, float)
        if given.shape != (n,) or not (((given >= 0) & (given <= 1)).all() and given.any()):
            raise ValueError(f"weights must be {n} numbers from 0 to 1, not all 0")
        neutral = 0.0
        if comparison.sign < 0 and (weighted or weights is not None):
            some = draw(n, SCORING_ITEMS, rng)
            neutral = -float(comparison.tile(some, some).mean())
        return cls(comparison, given, neutral)

    def among(self, items: Array) -> Array:
        whole = self.comparison
        part = whole if len(items) == whole.n else whole.take(items)
        values = value_matrix(part, copies=2, way_out="give a smaller sample=")
        pulls = self.weigh(values if whole.symmetric else values.T, items)
        np.fill_diagonal(pulls, 0)
        return pulls

    def weigh(self, values: Array, sources: Array) -> Array:
        """Pulls, from values with one row for each of the sources."""
        if values.max() == np.inf:
            raise ValueError(
                "some distances are absent, so infinite, and have no mean; use cluster()"
            )
        pulls = np.multiply(values, self.comparison.sign, order="C")
        if (self.weights < 1).any() or self.neutral:
            pulls -= self.neutral
            pulls *= self.weights[sources, None]
        return pulls


def _bounded(
    pulls: _Pulls, k: int, size: int | None, tries: int, rng: np.random.Generator
) -> list[Entry]:
    comparison = pulls.comparison
    n, workers = comparison.n, comparison.workers
    some = draw(n, size or max(BOUNDED_SAMPLE, 10 * k), rng)
    held = tries * (24 * n + 16 * k * len(some) * (len(some) < n))
    workers.require(held, f"keeping {tries:,} clusterings of {n:,} items", "give fewer tries=")
    entries = attraction.bounded_list(pulls.among(some), k, tries, rng, workers)
    comparison.details.update(scored_items=len(some), exact=len(some) == n)
    if len(some) == n:
        return entries
    belongs = np.concatenate([labels == np.arange(k)[:, None] for labels, _ in entries])
    shares = (belongs / belongs.sum(axis=1, keepdims=True)).astype(comparison.similarity.dtype)

    def place(rows: Array) -> Array:
        means = shares @ pulls.weigh(comparison.tile(rows, some).T, some)
        return means.reshape(len(entries), k, len(rows)).argmax(axis=1)

    placed = np.hstack(workers.run(place, np.array_split(np.arange(n), -(-n // 256)), "Placing"))
    placed[:, some] = [labels for labels, _ in entries]
    return attraction.ranked(zip(placed, (score for _, score in entries), strict=True))


def _literal(
    pulls: _Pulls, k: int, size: int | None, weighted: bool, rng: np.random.Generator
) -> list[Entry]:
    comparison = pulls.comparison
    n = comparison.n
    allowed = min(MAX_CANDIDATES, MAX_LABELS // n)

    def candidates(items: int) -> int:
        return attraction.count_partitions(items, k, allowed) << items * bool(weighted)

    if size is None:
        usual = min(USUAL_CANDIDATES, allowed)
        size = max([k, *(items for items in range(min(n, 12) + 1) if candidates(items) <= usual)])
    if candidates(size) > allowed:
        raise ValueError(
            f"the literal list for k={k} and a sample of {size:,} has more than the {allowed:,} "
            f"candidates allowed for {n:,} items; use form='bounded', or a smaller sample="
        )
    some, judges = draw(n, size, rng), draw(n, SCORING_ITEMS, rng)
    rows = pulls.weigh(value_matrix(comparison.between(None, some)).T, some)
    rows[np.arange(size), some] = 0
    among = pulls.among(judges)
    comparison.details.update(
        sampled=some.tolist(), candidates=candidates(size), scored_items=len(judges), exact=True
    )
    return attraction.ranked(
        (labels, attraction.score_of(among, labels[judges]))
        for labels in attraction.literal_list(rows, some, k, weighted)
    )
