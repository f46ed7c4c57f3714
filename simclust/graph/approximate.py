"""Approximate best lists: score likely pairs exactly, then neighbours of neighbours."""

from itertools import pairwise
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.graph import _descent
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.graph.vector_index import index_candidates
from simclust.graph.whole_rows import from_postings, suits_postings

LEAST_KEPT = 20  # shorter lists get stuck in local optima
FOLLOWED = 10  # neighbours each way whose own neighbours are tried
PROPOSED = 48  # new pairs an item in each round
ROUNDS = {"seeded": 2, "random": 16}
SETTLED = 0.005  # share of list entries changed in a round
TASK_NANOSECONDS, TASK_PAIRS = 1e8, 50_000
BATCH_PAIRS = 2**22
POSTINGS = 2000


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
    _descent.mark(tried, proposals)
    batch = BATCH_PAIRS // max(PROPOSED, proposals.shape[1])
    for first in range(0, n, batch):
        _score(comparison, lists, first, proposals[first : first + batch])
    # Long lists gain little from a few more proposals.
    rough = rough or kept > 2 * PROPOSED
    for _ in range(0 if rough and start == "seeded" else ROUNDS[start]):
        near, changed = _both_ways(lists), 0
        for first in range(0, n, batch):
            proposals = np.empty((min(batch, n - first), PROPOSED), np.intc)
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
    if suits_postings(vectors := similarity.vectors(comparison.encoded)):
        lists = from_postings(comparison, vectors, _heaviest_postings(vectors), count, np.arange(n))
        return lists.items, "pruned inverted index"
    if (coordinates := similarity.coordinates(comparison.encoded)) is not None:
        return index_candidates(coordinates[0], count, seed, workers), "vector index"
    return np.random.default_rng(seed).integers(
        n, size=(n, count), dtype=np.intc
    ), "neighbour descent"


def _heaviest_postings(vectors: Any) -> Any:
    """An inverted index in which a common column keeps only the items that weigh it most."""
    postings = vectors.T.tocsr()
    for column in np.flatnonzero(np.diff(postings.indptr) > POSTINGS):
        weights = postings.data[postings.indptr[column] : postings.indptr[column + 1]]
        weights[np.argsort(weights, kind="stable")[:-POSTINGS]] = 0
    postings.eliminate_zeros()
    return postings


def _both_ways(lists: BestLists) -> Array:
    """Each item's best few, interleaved with the best few of those that list it."""
    n = len(lists.items)
    best = BestLists(lists.scores.copy(), lists.items.copy()).sort().first(FOLLOWED)
    reverse, listed = BestLists.empty(*best.items.shape), best.items >= 0
    reverse.offer(best.items[listed], np.nonzero(listed)[0], best.scores[listed])
    return np.stack([best.items, reverse.sort().items], axis=2).reshape(n, -1)


def _score(comparison: Comparison, lists: BestLists, first: int, proposals: Array) -> int:
    """Compare the proposed pairs and offer them both ways; count the entries that change."""
    rows = np.nonzero(proposals >= 0)[0] + first
    columns, work = proposals[proposals >= 0].astype(np.intp), comparison.work
    if comparison.symmetric:
        # The costlier item as the row leaves the least to pad in its batch.
        turned = (work[rows] < work[columns]) | ((work[rows] == work[columns]) & (rows > columns))
        rows, columns = np.where(turned, (columns, rows), (rows, columns))
    else:
        rows, columns = np.concatenate([rows, columns]), np.concatenate([columns, rows])
    keys = np.sort((rows * comparison.n + columns)[rows != columns])
    rows, columns = np.divmod(keys[np.diff(keys, prepend=-1) > 0], comparison.n)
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
    sides = [(rows, columns), (columns, rows)][: 1 + comparison.symmetric]
    return sum(lists.offer(*pair, scores, may_repeat=True) for pair in sides)


def _pair_values(comparison: Comparison, pairs: tuple[Array, Array]) -> tuple[Array]:
    return (comparison.pairs(*pairs),)
