"""Connected components of the pairs that are similar enough."""

import threading

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.tiling import Block, blocks
from simclust.partition import _bitsets
from simclust.partition.bitsets import connect
from simclust.partition.guarantee import record_guarantee
from simclust.partition.streaming import map_rows


def components(comparison: Comparison, *, threshold: float | None = None) -> Array:
    """Join two items if either is similar enough to the other.

    Parameters
    ----------
    threshold : float, optional
        Inclusive, in the similarity's own units. Without it any positive similarity is a link,
        as is any distance stored in a sparse graph.

    Notes
    -----
    One pass over all pairs, in O(n) memory. Exact under sign separation.
    """
    n, stored, sign = comparison.n, comparison.stored, comparison.sign
    if threshold is None and sign < 0 and not is_sparse(stored):
        raise ValueError("method 'components' needs threshold= for a distance, which has no sign")

    def linked(values: Array) -> Array:
        if threshold is None:
            return values > 0 if sign > 0 else values < np.inf
        return values >= float(threshold) if sign > 0 else values <= float(threshold)

    record_guarantee(
        comparison, "Exact if all pairs within clusters are links, and no pair across is.", {}
    )
    if is_sparse(stored) and not (sign > 0 and linked(np.zeros(1))[0]):
        links = stored.tocoo()
        kept = linked(links.data)
        return connect(n, links.row[kept], links.col[kept])
    parent, everything, lock = np.arange(n, dtype=np.intc), np.arange(n), threading.Lock()

    def join(rows: Array, values: Array, columns: Array = everything) -> None:
        marks = linked(values).view(np.uint8)
        with lock:
            _bitsets.join_marked(marks, rows, columns, parent)

    def join_block(block: Block) -> None:
        for down, across, values in block.tiles(comparison):
            join(block.rows[down], values, block.columns[across])

    if isinstance(stored, np.ndarray):
        map_rows(comparison, join)
    else:
        comparison.workers.run(join_block, blocks(comparison), "Comparing")
    return connect(n, everything[:0], everything[:0], parent)
