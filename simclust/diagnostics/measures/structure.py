"""Whether there are clusters, and how many, judged against data that has none.

This is the gap statistic of Tibshirani, Walther and Hastie, on the leading principal axes.
"""

from dataclasses import dataclass

import numpy as np

from simclust.arrays import Array
from simclust.graph.workers import Workers
from simclust.partition.points import kmeans

MOST_POINTS = 2000
REFERENCES = 10
DEVIATIONS = 3.5  # wide enough for the best of several k
LEAST_GAP = 0.05  # shapes without clusters, such as a disc and a square, differ by about this
LEAST_LOSS = 1e-12


@dataclass(frozen=True)
class Gap:
    """The share of the variance that k clusters leave, in the data and in the reference.

    ``gap`` is the logarithm of the second over the first; above ``needed`` it shows structure.
    """

    unexplained: float
    reference: float
    gap: float
    deviation: float
    needed: float

    @property
    def significant(self) -> bool:
        return self.gap > self.needed


def axis_count(most: int) -> int:
    """k clusters differ along k − 1 axes. The spare ones show what noise looks like."""
    return max(most, 10) + 2


def gaps(coordinates: Array, ks: list[int], seed: int, workers: Workers) -> dict[int, Gap]:
    """Compare with uniform boxes of as many points and the same variance along each axis."""
    random, size = np.random.default_rng(seed), max(MOST_POINTS, 20 * ks[-1])
    data = random.permutation(coordinates[:, : axis_count(ks[-1])])[:size]
    spread = data.std(axis=0)
    kept = spread > 1e-6 * spread.max()
    data, spread = data[:, kept] / spread.max(), spread[kept] / spread.max()
    boxes = random.uniform(size=(REFERENCES, *data.shape))
    sets = [data.round(9), *(boxes * spread / boxes.std(axis=1, keepdims=True))]
    distinct = len(np.unique(sets[0], axis=0))

    def unexplained(task: tuple[int, int]) -> float:
        which, k = task
        if which == 0 and k >= distinct:
            return LEAST_LOSS
        loss = kmeans(sets[which], k, seed=seed, runs=2 if which else 6).inertia_
        return max(loss / (len(data) * (spread @ spread)), LEAST_LOSS)

    tasks = [(which, k) for which in range(len(sets)) for k in ks]
    logs = np.log(workers.run(unexplained, tasks, "Reference")).reshape(len(sets), -1)
    means, deviations = logs[1:].mean(axis=0), logs[1:].std(axis=0, ddof=1)
    # Ten draws can agree by luck, so no k is trusted to vary less than the typical one.
    deviations = np.maximum(deviations, np.median(deviations)) * (1 + 1 / REFERENCES) ** 0.5
    needed = np.maximum(DEVIATIONS * deviations, LEAST_GAP)
    table = np.column_stack([np.exp(logs[0]), np.exp(means), means - logs[0], deviations, needed])
    return {k: Gap(*row) for k, row in zip(ks, table.tolist(), strict=True)}


def suggest(found: dict[int, Gap]) -> int | None:
    """The k of largest significant gap, where each further cluster must add one deviation."""
    clear = {k: gap for k, gap in found.items() if gap.significant}
    if not clear:
        return None
    price = np.median([gap.deviation for gap in found.values()])
    return max(clear, key=lambda k: clear[k].gap - price * k)
