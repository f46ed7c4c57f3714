"""The labelled items, class by class, with all their scores."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.properties.check import Check
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix

BLOCK_CELLS = 2**18
# Each guarantee wants every class to be over so many times as large as the noise.
SIZE_FACTORS = {"relaxed": 5, "neighborhood": 6, "core": 2}
ROUNDING = 1e-12  # as a share of the largest score; a difference of means below it is a tie


class Target:
    """``scores[x, y]`` is larger for more alike and 0 on the diagonal; class j is ``spans[j]``.

    For each item, ``low`` is its worst score in its class and ``farthest`` who gets it; ``high``
    is its best score outside and ``intruder`` who gets that.
    """

    def __init__(self, comparison: Comparison, classes: Array, names: Sequence[Any]) -> None:
        order = np.argsort(classes, kind="stable")[(classes < 0).sum() :]
        labelled = comparison.take(order)
        self.ids, self.names, self.classes = labelled.ids, names, classes[order]
        self.sign, self.symmetric = comparison.sign, comparison.symmetric
        self.workers = comparison.workers.local()
        self.sizes = np.bincount(self.classes)
        self.n, self.k = len(order), len(self.sizes)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.spans = [slice(*ends) for ends in pairwise([*self.starts.tolist(), self.n])]
        borrowed = isinstance(labelled.stored, np.ndarray)
        values = value_matrix(labelled, copies=1.5 + borrowed, way_out="label fewer items")
        self.scores = np.multiply(values, self.sign, out=None if borrowed else values)
        np.fill_diagonal(self.scores, 0)
        self.scale = float(max(self.scores.max(), -self.scores.min()))
        if np.isinf(self.scale):
            raise ValueError(
                "some distances between labelled items are absent, so infinite, and have no "
                "mean; fill them in, or turn the distances into similarities"
            )
        self.low, self.farthest, self.high, self.intruder = self.by_rows(self._extremes)

    def by_rows(self, function: Callable[[slice, slice], tuple[Array, ...]]) -> list[Array]:
        """Join the per-item arrays of ``function(rows, their class)`` over all rows."""
        step = max(1, BLOCK_CELLS // self.n)
        tasks = [
            (slice(top, min(top + step, span.stop)), span)
            for span in self.spans
            for top in range(span.start, span.stop, step)
        ]
        parts = self.workers.run(lambda task: function(*task), tasks)
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _extremes(self, rows: slice, span: slice) -> tuple[Array, ...]:
        inside, outside = self.scores[rows, span].copy(), self.scores[rows].copy()
        np.fill_diagonal(inside[:, rows.start - span.start :], np.inf)
        outside[:, span] = -np.inf
        each, farthest, intruder = np.arange(len(inside)), inside.argmin(1), outside.argmax(1)
        low, high = inside[each, farthest].astype(float), outside[each, intruder].astype(float)
        return low, farthest + span.start, high, intruder

    def attraction(self, weights: Array | None = None) -> list[Array]:
        """Each item's mean score to its class, to the best other class, and which that is."""

        def means(rows: slice, span: slice) -> tuple[Array, ...]:
            scores = self.scores[rows] if weights is None else self.scores[rows] * weights
            sums = np.add.reduceat(scores, self.starts, axis=1, dtype=np.float64)
            label, others = self.classes[span.start], span.stop - span.start - 1
            own = sums[:, label] / others if others else np.full(len(sums), np.inf)
            sums /= self.sizes
            sums[:, label] = -np.inf
            return own, sums.max(axis=1), sums.argmax(axis=1)

        return self.by_rows(means)

    @cached_property
    def means(self) -> list[Array]:
        return self.attraction()

    def tolerated(self, guarantee: str) -> int:
        """The most noisy items under which a guarantee applies."""
        return (int(self.sizes.min()) - 1) // SIZE_FACTORS[guarantee]

    def allowed(self, guarantee: str, noise: float | None) -> int:
        return self.tolerated(guarantee) if noise is None else int(noise * self.n + 1e-9)

    def snap(self, margins: Any) -> Any:
        """Call a difference 0 where rounding alone could have made it."""
        return np.where(np.abs(margins) <= ROUNDING * self.scale, 0.0, margins)

    def named(self, items: Any) -> list[Any]:
        return [self.ids[item] for item in items]

    def value(self, score: float) -> str:
        """A score in the similarity's own units."""
        return f"{self.sign * score + 0.0:.4g}"

    def failing(self, margins: Array) -> dict[str, Any]:
        """A check's ``violators`` and ``share``, from each item's margin."""
        worst = np.argsort(margins, kind="stable")[: (margins <= 0).sum()]
        return {"violators": self.named(worst), "share": 1 - len(worst) / self.n}

    def worst_item(
        self, margins: Array, explain: Callable[[int], tuple[dict[str, Any], str]], **details: Any
    ) -> Check:
        """The exact check of a condition on every item; ``explain`` gives witness and remark."""
        item = int(margins.argmin())
        margin = float(margins[item])
        witness, remark = explain(item) if margin < np.inf else (None, "")
        return Check(
            margin, margin, margin, witness, **self.failing(margins), remark=remark, details=details
        )
