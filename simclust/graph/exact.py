"""Exact best lists, in memory linear in the number of items."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.dataset import Condensed
from simclust.graph import _best
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.graph.tiling import Block, blocks

KD_TREE_DIMENSIONS = 8
KD_TREE_ITEMS = 2000  # fewer are compared sooner than SciPy's tree is imported
SPARSE_ROWS = 256


def exact_lists(comparison: Comparison, size: int, own: Array | None = None) -> BestLists:
    """Each row's best ``size`` columns, ties going to the lowest index.

    In a square comparison an item is not its own neighbour; in another, row i skips ``own[i]``.
    """
    rows = comparison.shape[0]
    comparison.workers.require(
        12 * rows * size, f"keeping {size:,} neighbours of {rows:,} items", "ask for fewer"
    )
    if own is None:
        own = np.arange(rows) if comparison.square else np.full(rows, -1)
    if is_sparse(comparison.stored):
        return _from_graph(comparison, size)
    if suits_kd_tree(comparison):
        return _from_kd_tree(comparison, size, own)
    sides = [
        comparison.similarity.vectors(side) for side in (comparison.queries, comparison.encoded)
    ]
    if all(is_sparse(side) and side.data.min(initial=0) >= 0 for side in sides):
        return _from_postings(comparison, sides, size, own)
    return fold_tiles(comparison, size, own, np.arange(comparison.n))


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


def _from_graph(comparison: Comparison, size: int) -> BestLists:
    links = comparison.stored.tocoo()
    lists, other = BestLists.empty(comparison.n, size), links.row != links.col
    lists.offer(links.row[other], links.col[other], comparison.sign * links.data[other])
    return lists.sort()


def csr_arrays(matrix: Any) -> tuple[Array, Array, Array]:
    """(indptr, indices, data) in the types that the kernels take."""
    return (
        matrix.indptr.astype(np.intp, copy=False),
        matrix.indices.astype(np.intc, copy=False),
        matrix.data.astype(np.float64, copy=False),
    )


def _from_postings(comparison: Comparison, sides: list[Any], size: int, own: Array) -> BestLists:
    queries, items = sides
    shared = (
        csr_arrays(queries),
        csr_arrays(items.T.tocsr()),
        own.astype(np.intc),
        comparison.n,
        size,
    )
    lists = BestLists.empty(len(own), size)
    parts = [slice(start, start + SPARSE_ROWS) for start in range(0, len(own), SPARSE_ROWS)]
    for number, (scores, neighbors) in comparison.workers.stream(
        _multiply_rows, shared, parts.__getitem__, [1] * len(parts), "Comparing", lambda: shared
    ):
        lists.scores[parts[number]] = np.minimum(scores, comparison.similarity.bounds[1])
        lists.items[parts[number]] = neighbors
    return lists


def _multiply_rows(shared: tuple[Any, ...], part: slice) -> tuple[Array, Array]:
    (starts, terms, weights), postings, own, n, size = shared
    queries = starts[part.start : part.stop + 1], terms, weights
    return _best.best_products(queries, postings, own[part], n, size)


def suits_kd_tree(comparison: Comparison) -> bool:
    if not comparison.square or comparison.n < KD_TREE_ITEMS:
        return False
    coordinates = comparison.similarity.coordinates(comparison.encoded)
    return coordinates is not None and coordinates[0].shape[1] <= KD_TREE_DIMENSIONS


def _from_kd_tree(comparison: Comparison, size: int, own: Array) -> BestLists:
    from scipy.spatial import KDTree

    points, p = comparison.similarity.coordinates(comparison.encoded)  # type: ignore[misc]
    tree, n = KDTree(points, balanced_tree=False), comparison.n
    lists = BestLists.empty(n, size)

    def search(rows: Array) -> Array:
        """Fill the rows' lists; return the rows where too many neighbours tie for last place."""
        for reach in (size + 2, 2 * size + 8, 8 * size + 64):
            distances, found = tree.query(points[rows], min(reach, n), p=p)
            clear = (distances[:, -1] > distances[:, min(size, n - 1)] * (1 + 1e-6)) | (reach >= n)
            pairs = np.repeat(rows[clear], found.shape[1]), found[clear].ravel()
            first, second = (side[pairs[0] != pairs[1]] for side in pairs)
            lists.offer(first, second, comparison.sign * comparison.pairs(first, second))
            rows = rows[~clear]
        return rows

    chunks = np.array_split(tree.indices, max(4, n * size // 100_000))
    tied = np.concatenate(comparison.workers.run(search, chunks, "Searching"))
    lists.sort()
    if len(tied):
        redone = fold_tiles(comparison.between(tied), size, own[tied], np.arange(n))
        lists.scores[tied], lists.items[tied] = redone.scores, redone.items
    return lists
