"""Exact best lists for similarities that rank pairs as a distance between points does."""

import numpy as np

from simclust.arrays import Array, spread
from simclust.graph._kd_tree import KdTree
from simclust.graph.comparison import Comparison
from simclust.graph.folding import fold_tiles
from simclust.graph.lists import BestLists
from simclust.similarity import InnerProduct

KD_TREE_DIMENSIONS = 8
LEAST_ROWS = 256  # fewer are compared sooner than the points are prepared
SCREENED_PAIRS = 1_000_000
PROBED_ROWS = 16
SPARE = 3  # extra candidates, whose scores show that nothing better was missed


def suits_kd_tree(comparison: Comparison) -> bool:
    coordinates = comparison.similarity.coordinates(comparison.encoded)
    return coordinates is not None and coordinates[0].shape[1] <= KD_TREE_DIMENSIONS


def point_lists(
    comparison: Comparison, size: int, row_groups: Array, groups: Array
) -> BestLists | None:
    """As `fold_tiles`, or None where that is as fast."""
    similarity, (rows, n) = comparison.similarity, comparison.shape
    if rows < LEAST_ROWS or (coordinates := similarity.coordinates(comparison.encoded)) is None:
        return None
    asking = coordinates if comparison.square else similarity.coordinates(comparison.queries)
    points, power = coordinates
    if asking is None:
        return None
    if points.shape[1] <= KD_TREE_DIMENSIONS:
        return _from_kd_tree(comparison, asking[0], points, power, size, row_groups, groups)
    if (
        power == 2
        and rows * n >= SCREENED_PAIRS
        and 100 * size < n
        and similarity.dtype == np.float64
        and not _mostly_tied(comparison, size)
    ):
        return _screened(comparison, asking[0], points, size, row_groups, groups)
    return None


def _mostly_tied(comparison: Comparison, size: int) -> bool:
    """Whether lists tend to end in a long tie, as on whole numbers, which no screen can settle."""
    if comparison.shape[0] < 100 * PROBED_ROWS:
        return False
    values = comparison.tile(spread(comparison.shape[0], PROBED_ROWS), np.arange(comparison.n))
    costs = np.partition(-comparison.sign * values, [size, size + SPARE], axis=1)
    return (costs[:, size] == costs[:, size + SPARE]).mean() > 0.25


def _from_kd_tree(
    comparison: Comparison, queries: Array, points: Array, power: int, size: int,
    row_groups: Array, groups: Array,
) -> BestLists:  # fmt: skip
    tree, lists = KdTree(points, groups, power == 2), BestLists.empty(len(queries), size)

    def search(rows: Array) -> None:
        asking = np.ascontiguousarray(queries[rows], np.float64)
        lists.items[rows] = items = tree.search(asking, row_groups[rows].astype(np.intc), size)[1]
        lists.scores[rows] = _scores(comparison, rows, items)

    order = tree.order.astype(np.intp) if comparison.square else np.arange(len(queries))
    comparison.workers.run(
        search, np.array_split(order, 2 + len(order) * size // 100_000), "Searching"
    )
    return lists


def _scores(comparison: Comparison, rows: Array, items: Array) -> Array:
    columns = np.maximum(items, 0).ravel().astype(np.intp)
    values = comparison.pairs(np.repeat(rows, items.shape[1]), columns).reshape(items.shape)
    return np.where(items >= 0, comparison.sign * values, -np.inf)


class _Closeness(InnerProduct):
    """Minus half the squared distance, as one product of rows (x, -|x|²/2, 1)."""

    dtype = np.float32

    def tile(self, a: Array, b: Array, out: Array) -> None:
        turned = a.copy()
        turned[:, -2:] = a[:, :-3:-1]
        np.matmul(turned, b.T, out=out)


def _screened(
    comparison: Comparison,
    queries: Array,
    points: Array,
    size: int,
    row_groups: Array,
    groups: Array,
) -> BestLists:
    """Search in single precision, score the finalists exactly, and redo any doubtful row."""
    center = points.mean(axis=0)
    scale = (
        max(
            np.ptp(points, axis=0).max(), np.abs(queries[:: 1 + len(queries) // 999] - center).max()
        )
        or 1
    )

    def extended(rows: Array) -> Array:
        table = np.ones((len(rows), rows.shape[1] + 2), np.float32)
        table[:, :-2] = np.clip((rows - center) / scale, -1e15, 1e15)
        table[:, -2] = -np.vecdot(table[:, :-2], table[:, :-2]) / 2
        return table

    columns = extended(points)
    asking = columns if comparison.square else extended(queries)
    rough = Comparison(
        _Closeness(), columns, comparison.ids, comparison.workers, asking, comparison.query_ids
    )
    finalists = fold_tiles(rough, size + SPARE, row_groups, groups)
    lists = BestLists.empty(len(queries), size)

    def rescore(rows: Array) -> None:
        items = finalists.items[rows]
        lists.offer(
            np.repeat(rows, items.shape[1]), items.ravel(), _scores(comparison, rows, items).ravel()
        )

    everything = np.arange(len(queries))
    comparison.workers.run(
        rescore, np.array_split(everything, 1 + finalists.items.size * points.shape[1] // 2**21)
    )
    lists.sort()
    # A rival is at most as far as the last finalist, which bounds its length and so the rounding.
    last, kept = finalists.scores[:, -1], finalists.scores[:, size - 1]
    reach = np.sqrt(-2 * asking[:, -2]) + np.sqrt(np.abs(2 * last))
    error = 2.0**-22 * (4 + points.shape[1] ** 0.5) * reach**2
    doubtful = np.flatnonzero(np.isfinite(last) & (kept <= last + 2 * error))
    if len(doubtful):
        redone = fold_tiles(comparison.between(doubtful), size, row_groups[doubtful], groups)
        lists.scores[doubtful], lists.items[doubtful] = redone.scores, redone.items
    return lists
