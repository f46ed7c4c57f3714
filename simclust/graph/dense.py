"""All values as one matrix."""

from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.graph import _tiles
from simclust.graph.comparison import Comparison
from simclust.graph.tiling import Block, blocks

WAY_OUT = "use method='auto', or give neighbors= or sample="


def matrix_bytes(comparison: Comparison) -> int:
    rows, columns = comparison.shape
    return rows * columns * np.dtype(comparison.similarity.dtype).itemsize


def value_matrix(comparison: Comparison, *, copies: float = 1, way_out: str = WAY_OUT) -> Array:
    """Every value. This may be the caller's own array: never write to it.

    ``copies`` is the memory that the algorithm needs in all, in matrices of this size.
    """
    workers = comparison.workers
    at_hand = isinstance(comparison.stored, np.ndarray)
    purpose = "a matrix of {:,} × {:,} items".format(*comparison.shape)
    workers.require((copies - at_hand) * matrix_bytes(comparison), purpose, way_out)
    if at_hand:
        return comparison.stored
    matrix = np.empty(comparison.shape, comparison.similarity.dtype)
    tasks = blocks(comparison)

    def fill(block: Block) -> None:
        for down, across, values in block.tiles(comparison):
            _tiles.place(values, block.rows[down], block.columns[across], block.mirrored, matrix)

    if workers.client is None and workers.checkpoint is None:
        workers.run(fill, tasks, "Comparing")
        return matrix
    costs = [block.cost for block in tasks]
    for _, parts in workers.stream(
        _block_values, comparison, tasks.__getitem__, costs, "Comparing",
        lambda: ("matrix", comparison.identity()),
    ):  # fmt: skip
        for values, rows, columns in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            _tiles.place(values, rows, columns, comparison.symmetric, matrix)
    return matrix


def worth_storing(comparison: Comparison, costly_pair: float) -> bool:
    """Whether pairs take over ``costly_pair`` nanoseconds, and a matrix of them fits with ease."""
    costly = comparison.stored is None and comparison.work.mean() ** 2 > costly_pair
    return costly and matrix_bytes(comparison) < comparison.workers.memory / 4


def _block_values(comparison: Comparison, block: Block) -> tuple[Any, ...]:
    tiles = block.tiles(comparison)
    return sum(
        ((tile, block.rows[down], block.columns[across]) for down, across, tile in tiles), ()
    )
