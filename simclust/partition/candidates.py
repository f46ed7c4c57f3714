"""Stable clustering with only k: try many thresholds, and let the objective choose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from simclust.arrays import Array, groups_of, spread
from simclust.graph.workers import Workers
from simclust.partition import _bitsets, _rows
from simclust.partition.bitsets import pack
from simclust.partition.centres import around_centres, choose_centres
from simclust.partition.distances import Distances, draw
from simclust.partition.levels import Levels, scales_with
from simclust.partition.reassign import reassign_in

BAD_SHARES = (0.02, 0.05, 0.1, 0.2, 0.33)  # of the mean cluster size
EDGE_SHARES = np.geomspace(0.05, 1.5, 10)  # of all pairs, times k
LEVEL_ITEMS = 400  # the search over levels is cubic, so it sees no more than this
QUANTILE_ITEMS = 2_000
SCALES_TRIED = 3
POLISH_ROUNDS = 50


@dataclass(frozen=True)
class Candidate:
    """A clustering, its cost, and how it was found."""

    labels: Array
    cost: float
    facts: dict[str, Any]


def cost_of(distances: Array, labels: Array, objective: str) -> float:
    """The k-median, k-means or min-sum cost. Min-sum counts each pair once."""
    total = 0.0
    for members in groups_of(labels):
        sums = _rows.sums_within(distances, members, objective == "kmeans")
        if objective == "kmedian":
            total += sums.min()
        else:
            total += sums.sum() / (2 * len(members) if objective == "kmeans" else 2)
    return float(total)


class Search:
    """Candidates for one matrix. Its items stand for ``population`` items in all."""

    def __init__(
        self, distances: Distances, k: int, objective: str, polish: bool, population: int
    ) -> None:
        self.matrix, self.far, self.n = distances.matrix, distances.far, len(distances.matrix)
        self.k, self.objective, self.polish, self.population = k, objective, polish, population

    def best(self, workers: Workers, rng: np.random.Generator, small_clusters: bool) -> Candidate:
        """The cheapest candidate, the first among equals."""
        tasks: list[Callable[[], list[Candidate]]] = []
        some = draw(self.n, LEVEL_ITEMS, rng)
        if not small_clusters and 2 * self.k <= len(some):
            among = self.matrix[np.ix_(some, some)]
            counts = sorted({max(1, int(share * len(some) / self.k)) for share in BAD_SHARES})
            tasks += [partial(self._from_levels, among, some, b) for b in counts]
        tasks += [partial(self._from_peeling, tau) for tau in self._thresholds()]
        found = [one for part in workers.run(lambda task: task(), tasks, "Trying") for one in part]
        if found:
            return min(found, key=lambda candidate: candidate.cost)
        labels = around_centres(self.matrix, choose_centres(self.matrix, self.k))
        return self._judge(labels, {"route": "greedy k-medoids", "coverage": 1.0})

    def _thresholds(self) -> list[float]:
        rows = spread(self.n, QUANTILE_ITEMS)
        values = np.sort(self.matrix[rows][rows[:, None] < np.arange(self.n)])
        values = values[: values.searchsorted(self.far)]
        places = (np.minimum(EDGE_SHARES / self.k, 1) * (len(values) - 1)).astype(np.intp)
        return np.unique(values[places]).tolist() if len(values) else []

    def _from_peeling(self, tau: float) -> list[Candidate]:
        graph = self.matrix <= tau
        np.fill_diagonal(graph, True)
        cores = _bitsets.peel(pack(graph), self.k)
        if cores.max() + 1 < self.k:
            return []
        facts = {"route": "peeling", "tau": tau, "coverage": float(np.mean(cores >= 0))}
        return [self._judge(reassign_in(self.matrix, cores), facts)]

    def _from_levels(self, among: Array, some: Array, b: int) -> list[Candidate]:
        levels = Levels(among, b)
        stop, widest = levels.search(self.k)
        tried: list[tuple[Array, dict[str, Any]]] = [
            (levels.largest(tau, self.k), {"tau": tau, "stopped": tau == stop})
            for tau in dict.fromkeys((stop, widest))
            if tau is not None and tau < self.far
        ]
        growth = self.population / len(some)
        if self.objective == "minsum":
            scales = scales_with(spans := levels.spans(), self.k)
            scales = scales[spread(len(scales), SCALES_TRIED)].tolist()
            tried += [(levels.cores(spans, scale), {"T": scale * growth}) for scale in scales]
        found = []
        for cores, facts in tried:
            facts.update(
                route="components", b=round(b * growth), coverage=float(np.mean(cores >= 0))
            )
            labels = np.full(self.n, -1)
            labels[some] = cores
            found.append(self._judge(reassign_in(self.matrix, labels), facts))
        return found

    def _judge(self, labels: Array, facts: dict[str, Any]) -> Candidate:
        cost = cost_of(self.matrix, labels, self.objective)
        for _ in range(POLISH_ROUNDS if self.polish else 0):
            medoids = [
                members[
                    _rows.sums_within(self.matrix, members, self.objective == "kmeans").argmin()
                ]
                for members in groups_of(labels)
            ]
            moved = around_centres(self.matrix, np.array(medoids))
            if (lower := cost_of(self.matrix, moved, self.objective)) >= cost:
                break
            labels, cost = moved, lower
        return Candidate(labels, cost, {"tau": None, "b": None, "stopped": False} | facts)
