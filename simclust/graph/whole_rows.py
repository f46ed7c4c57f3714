"""Best lists that are finished one band of rows at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simclust.arrays import Array, csr_arrays, is_sparse
from simclust.graph._long_lists import Piles
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.similarity._products import best_products

BAND_ROWS, TILE_COLUMNS = 256, 1024
LONG_LIST = 32
HEAP_NANOSECONDS = 100  # for each entry that gets into a long list of `fold_tiles`


def suits_postings(vectors: Any) -> bool:
    return is_sparse(vectors) and vectors.data.min(initial=0) >= 0


def from_postings(
    comparison: Comparison, queries: Any, postings: Any, size: int, own: Array
) -> BestLists:
    """Best inner products through an inverted index: a CSR matrix of columns by items."""
    bound = comparison.similarity.bounds[1]
    shared = csr_arrays(queries), csr_arrays(postings), own.astype(np.intc), comparison.n, size
    return _by_bands(comparison, size, _multiply_rows, (*shared, bound), lambda: shared)


def _multiply_rows(shared: tuple[Any, ...], band: slice) -> tuple[Array, Array]:
    (starts, terms, weights), postings, own, n, size, bound = shared
    queries = starts[band.start : band.stop + 1], terms, weights
    scores, items = best_products(queries, postings, own[band], n, size)
    return np.minimum(scores, bound, out=scores), items


def suits_piles(comparison: Comparison, size: int) -> bool:
    """Whether the lists are so long that heaps cost more than comparing each pair both ways."""
    rows, n = comparison.shape
    entries = rows * size * (1 + np.log(max(n / size, 1)))
    return size >= LONG_LIST and entries * HEAP_NANOSECONDS > 1e9 * comparison.seconds


def from_piles(comparison: Comparison, size: int, row_groups: Array, groups: Array) -> BestLists:
    """Each row's best columns among those of other groups."""
    shared = size, row_groups.astype(np.intc), groups.astype(np.intc)
    return _by_bands(
        comparison, size, _pile_rows, (comparison, *shared), lambda: (shared, comparison.identity())
    )


def _pile_rows(shared: tuple[Any, ...], band: slice) -> tuple[Array, Array]:
    comparison, size, row_groups, groups = shared
    rows = np.arange(*band.indices(len(row_groups)))
    piles = Piles(len(rows), size)
    for first in range(0, comparison.n, TILE_COLUMNS):
        columns = np.arange(first, min(comparison.n, first + TILE_COLUMNS))
        tile = comparison.tile(rows, columns)
        piles.add(tile, comparison.sign, row_groups[band], columns.astype(np.intc), groups[columns])
    return piles.lists()


def _by_bands(
    comparison: Comparison, size: int, search: Callable[[Any, slice], tuple[Array, Array]],
    shared: Any, identity: Callable[[], Any],
) -> BestLists:  # fmt: skip
    shape = comparison.shape[0], size
    lists = BestLists(np.empty(shape), np.empty(shape, np.intc))
    bands = [slice(start, start + BAND_ROWS) for start in range(0, shape[0], BAND_ROWS)]
    for number, found in comparison.workers.stream(
        search, shared, bands.__getitem__, [1] * len(bands), "Comparing", identity
    ):
        lists.scores[bands[number]], lists.items[bands[number]] = found
    return lists
