"""Cuts all pairs into tasks, and tasks into tiles. The cuts depend on the data alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison

LANES = 64  # bands are multiples of the widest vector
BAND_ITEMS = 4096
BAND_WORK = 12_000  # squared, about 0.15 s a task
LEAST_BAND_WORK = 700  # squared, about what it costs to hand a task to a thread
TILE_ITEMS = 512


@dataclass(frozen=True)
class Block:
    """One task. With ``mirrored`` it stands for its transpose too."""

    rows: Array
    columns: Array
    cost: float
    mirrored: bool

    @property
    def diagonal(self) -> bool:
        return self.mirrored and self.rows[0] == self.columns[0]

    def tiles(self, comparison: Comparison) -> Iterator[tuple[slice, slice, Array]]:
        """Each tile's place in the block, and its values."""
        step = TILE_ITEMS * (2 if comparison.similarity.dtype == np.float32 else 1)
        width = max(step, step * (step // len(self.rows)))
        for top in range(0, len(self.rows), step):
            down = slice(top, top + step)
            rows = self.rows[down]
            for left in range(top if self.diagonal else 0, len(self.columns), width):
                across = slice(left, left + width)
                columns = rows if self.diagonal and left == top else self.columns[across]
                yield down, across, comparison.tile(rows, columns)


def blocks(comparison: Comparison) -> list[Block]:
    """Tasks that cover every pair once, or each unordered pair once if symmetric."""
    columns = _bands(comparison.work)
    rows = columns if comparison.square else _bands(comparison.query_work)
    mirrored = comparison.symmetric
    # Going by diagonals gives every item a first list early, which later tasks must beat.
    places = [(i, j) for i in range(len(rows)) for j in range(i if mirrored else 0, len(columns))]
    places.sort(key=lambda place: abs(place[1] - place[0]))
    return [
        Block(
            rows[i][0],
            columns[j][0],
            rows[i][1] * columns[j][1] / (1 + (mirrored and i == j)),
            mirrored,
        )
        for i, j in places
    ]


def _bands(work: Array) -> list[tuple[Array, float]]:
    """Items of like cost side by side, so that sequences fill vector lanes evenly."""
    order = np.argsort(work, kind="stable")
    total = np.concatenate([[0], np.cumsum(work[order])])
    budget = np.clip(total[-1] / 6, LEAST_BAND_WORK, BAND_WORK)
    bands, start = [], 0
    while start < len(order):
        fitting = int(np.searchsorted(total, total[start] + budget)) - start
        stop = min(len(order), start + min(BAND_ITEMS, -(-fitting // LANES) * LANES))
        bands.append((order[start:stop], float(total[stop] - total[start])))
        start = stop
    return bands
