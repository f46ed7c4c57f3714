"""Approximate best lists: score likely pairs exactly, then neighbours of neighbours."""

from itertools import pairwise

import numpy as np

from simclust.arrays import Array
from simclust.graph import _descent
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.graph.vector_index import index_candidates

LEAST_KEPT = 20  # shorter lists get stuck in local optima
FOLLOWED = 10  # neighbours each way whose own neighbours are tried
PROPOSED = 48  # new pairs an item in each round
ROUNDS = {"seeded": 2, "random": 16}
SETTLED = 0.005  # share of list entries changed in a round
TASK_NANOSECONDS, TASK_PAIRS = 1e8, 50_000
BATCH_ITEMS = 2**17


def approximate_lists(
    comparison: Comparison, size: int, seed: int, *, rough: bool = False
) -> BestLists:
    """Each item's best ``size`` among those tried. The values themselves are exact.

    A ``rough`` search trusts the first candidates, where the similarity or an index gives some.
    """
    n, workers = comparison.n, comparison.workers
    kept = min(max(size, LEAST_KEPT), n - 1)
    workers.require(n * (28 * kept + 1200), f"a search among {n:,} items", "use sample=")
    proposals, comparison.details["search"] = _first_proposals(comparison, kept, seed)
    start = "random" if comparison.details["search"] == "neighbour descent" else "seeded"
    lists = BestLists.empty(n, kept)
    tried = np.zeros((n, 64 if start == "random" else 32), np.uint64)
    _descent.untried(tried, proposals)
    for first in range(0, n, BATCH_ITEMS):
        _score(comparison, lists, first, proposals[first : first + BATCH_ITEMS])
    for _ in range(0 if rough and start == "seeded" else ROUNDS[start]):
        near, changed = _both_ways(lists), 0
        for first in range(0, n, BATCH_ITEMS):
            proposals = np.empty((min(BATCH_ITEMS, n - first), max(PROPOSED, kept // 2)), np.intc)
            _descent.propose(tried, near, first, proposals)
            changed += _score(comparison, lists, first, proposals)
        if changed < SETTLED * lists.items.size:
            break
    return lists.sort().first(size)


def _first_proposals(comparison: Comparison, count: int, seed: int) -> tuple[Array, str]:
    similarity, n, workers = comparison.similarity, comparison.n, comparison.workers
    found = similarity.candidates(
        comparison.encoded, count, lambda function, tasks: workers.run(function, tasks, "Searching")
    )
    if found is not None:
        if found.ndim != 2 or len(found) != n or found.max(initial=0) >= n:
            raise ValueError(f"{similarity!r} must propose a row of positions for each item")
        return np.array(found, np.intc, order="C"), "the similarity's candidates"
    if (coordinates := similarity.coordinates(comparison.encoded)) is not None:
        return index_candidates(coordinates[0], count, seed, workers), "vector index"
    return np.random.default_rng(seed).integers(
        n, size=(n, count), dtype=np.intc
    ), "neighbour descent"


def _both_ways(lists: BestLists) -> Array:
    """Each item's best few, interleaved with the best few of those that list it."""
    n = len(lists.items)
    best = BestLists(lists.scores.copy(), lists.items.copy()).sort().first(FOLLOWED)
    reverse, listed = BestLists.empty(*best.items.shape), best.items >= 0
    reverse.offer(best.items[listed], np.nonzero(listed)[0], best.scores[listed])
    return np.stack([best.items, reverse.sort().items], axis=2).reshape(n, -1)


def _score(comparison: Comparison, lists: BestLists, first: int, proposals: Array) -> int:
    """Compare the proposed pairs and offer them both ways; count the entries that change."""
    rows, columns = np.nonzero(proposals >= 0)[0] + first, proposals[proposals >= 0].astype(np.intp)
    work = comparison.work
    if not comparison.symmetric:
        rows, columns = np.concatenate([rows, columns]), np.concatenate([columns, rows])
    elif np.ptp(work):  # the costlier item as the row leaves the least to pad in its batch
        rows, columns = np.where(work[rows] >= work[columns], (rows, columns), (columns, rows))
    rows, columns = np.divmod(np.sort(rows * comparison.n + columns), comparison.n)
    costs = np.cumsum(np.maximum(work[rows] * work[columns] / TASK_NANOSECONDS, 1 / TASK_PAIRS))
    marks = rows[costs.searchsorted(np.arange(costs[-1] if len(costs) else 0))]
    parts = [slice(*ends) for ends in pairwise([*np.unique(rows.searchsorted(marks)), len(rows)])]
    scores = np.empty(len(rows))
    for number, (values,) in comparison.workers.stream(
        _pair_values,
        comparison,
        lambda number: (rows[parts[number]], columns[parts[number]]),
        [1] * len(parts),
        "Comparing",
        lambda: ("pairs", rows, columns, comparison.identity()),
    ):
        scores[parts[number]] = comparison.sign * values
    changed = lists.offer(rows, columns, scores)
    return changed + (lists.offer(columns, rows, scores) if comparison.symmetric else 0)


def _pair_values(comparison: Comparison, pairs: tuple[Array, Array]) -> tuple[Array]:
    return (comparison.pairs(*pairs),)
