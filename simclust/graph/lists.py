"""Each item's best neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array, rows_to_csr
from simclust.graph import _best, _links


@dataclass(frozen=True)
class BestLists:
    """Row i holds item i's neighbours and their scores; unused places hold -1 and -inf.

    Rows are heaps while `offer` fills them, and best first after `sort`.
    """

    scores: Array
    items: Array

    @classmethod
    def empty(cls, rows: int, size: int) -> "BestLists":
        return cls(np.full((rows, size), -np.inf), np.full((rows, size), -1, np.intc))

    def offer(self, rows: Array, columns: Array, scores: Array, may_repeat: bool = False) -> int:
        rows, columns = (np.ascontiguousarray(side, np.intc) for side in (rows, columns))
        scores = np.ascontiguousarray(scores, np.float64)
        return _best.offer(self.scores, self.items, rows, columns, scores, may_repeat)

    def sort(self) -> "BestLists":
        for start in range(0, len(self.items), 16384):  # in steps, for Ctrl-C
            _best.sort_lists(self.scores[start : start + 16384], self.items[start : start + 16384])
        return self

    def first(self, size: int) -> "BestLists":
        return BestLists(self.scores[:, :size], self.items[:, :size])

    def to_csr(self, values: Array) -> Any:
        """A square matrix with ``values`` at the listed neighbours."""
        return rows_to_csr(values, self.items, self.items >= 0, len(self.items))

    def components(self, keep: Array) -> Array:
        """Each item's connected part, along the entries to ``keep``."""
        n, width = self.items.shape
        targets = np.where(
            keep & (self.items >= 0), self.items, np.arange(n, dtype=np.intc)[:, None]
        )
        return _links.components((np.arange(n + 1) * width, targets.ravel()), False)

    def among(self, kept: Array) -> "BestLists":
        """The sorted lists of some items, renumbered; other neighbours become unused places."""
        places = np.full(len(self.items) + 1, -1, np.intc)
        places[kept] = np.arange(len(kept))
        items = places[self.items[kept]]
        return BestLists(np.where(items >= 0, self.scores[kept], -np.inf), items)
