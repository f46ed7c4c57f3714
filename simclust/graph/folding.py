"""Streams tiles into best lists."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.dataset import Condensed
from simclust.graph import _best
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.graph.tiling import Block, blocks


def fold_tiles(comparison: Comparison, size: int, row_groups: Array, groups: Array) -> BestLists:
    """Stream every tile into the lists, skipping pairs whose groups are equal."""
    lists = BestLists.empty(comparison.shape[0], size)
    tasks = blocks(comparison)

    def side(items: Array, their_groups: Array, listed: bool) -> tuple[Any, ...]:
        worst = (lists.scores[items, 0], lists.items[items, 0]) if listed else None
        return items.astype(np.intc), their_groups[items].astype(np.intc), worst

    def task(number: int) -> tuple[Any, ...]:
        block = tasks[number]
        columns = side(block.columns, groups, block.mirrored)
        return block, size, side(block.rows, row_groups, True), columns

    for _, found in comparison.workers.stream(
        _fold_block, comparison, task, [block.cost for block in tasks], "Comparing",
        lambda: ("lists", size, row_groups, groups, comparison.identity()),
    ):  # fmt: skip
        lists.offer(*found)
    return lists.sort()


class _Side:
    """The lists of a block's rows or columns. They start full of the entry to beat."""

    def __init__(self, size: int, items: Array, groups: Array, worst: Any) -> None:
        self.items, self.groups, self.worst = items, groups, worst
        self.lists = worst and [np.repeat(part[:, None], size, axis=1) for part in worst]

    def __getitem__(self, part: slice) -> tuple[Any, ...]:
        lists = [array[part] for array in self.lists] if self.lists else [None, None]
        return self.items[part], self.groups[part], *lists

    def found(self) -> tuple[Array, Array, Array]:
        scores, neighbors = self.lists
        new = neighbors != self.worst[1][:, None]
        return np.repeat(self.items, new.sum(axis=1)), neighbors[new], scores[new]


def _fold_block(comparison: Comparison, task: tuple[Any, ...]) -> tuple[Array, ...]:
    block, size, row_side, column_side = task
    rows = _Side(size, *row_side)
    columns = rows if block.diagonal else _Side(size, *column_side)
    for down, across, values, offsets in _flat_tiles(comparison, block):
        upper = block.diagonal and down.start == across.start
        _best.fold(values, offsets, comparison.sign, upper, rows[down], columns[across])
    if block.diagonal or not block.mirrored:
        return rows.found()
    return tuple(map(np.concatenate, zip(rows.found(), columns.found(), strict=True)))


def _flat_tiles(
    comparison: Comparison, block: Block
) -> Iterator[tuple[slice, slice, Array, Array]]:
    stored, rows, whole = comparison.stored, block.rows, slice(0, None)
    if isinstance(stored, Condensed):
        yield whole, whole, stored.values, stored.offsets(rows) + block.columns[0]
    elif isinstance(stored, np.ndarray):
        yield whole, whole, stored.ravel(), rows * comparison.n + block.columns[0]
    else:
        for down, across, tile in block.tiles(comparison):
            yield down, across, tile.ravel(), np.arange(len(tile)) * tile.shape[1]
