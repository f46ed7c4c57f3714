"""Neighbourhood graphs with one bit a pair."""

import numpy as np

from simclust.arrays import Array, renumber
from simclust.graph.comparison import Comparison
from simclust.graph.workers import Workers
from simclust.partition import _bitsets
from simclust.partition.streaming import map_rows


def pack(marks: Array) -> Array:
    """Rows of booleans as rows of 64-bit words."""
    width = marks.shape[-1]
    packed = np.zeros((*marks.shape[:-1], -(-width // 64) * 8), np.uint8)
    packed[..., : -(-width // 8)] = np.packbits(marks, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(bits: Array, width: int) -> Array:
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=width, bitorder="little").view(bool)


def count_bits(bits: Array) -> Array:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.intp)


def threshold_graph(comparison: Comparison, tau: float, ceiling: float) -> Array:
    """Graph G: items within ``tau`` of each other, and each item with itself."""
    n = comparison.n
    comparison.workers.require(n * n / 8, f"the graph of {n:,} items", "give sample=")
    graph = np.empty((n, -(-n // 64)), np.uint64)

    def fill(rows: Array, values: Array) -> None:
        near = (values if comparison.sign < 0 else ceiling - values) <= tau
        near[np.arange(len(rows)), rows] = True
        graph[rows] = pack(near)

    map_rows(comparison, fill)
    return graph


def sharing_graph(graph: Array, least: int, workers: Workers) -> Array:
    """A boolean matrix: which rows have at least ``least`` neighbours in common."""
    n = len(graph)
    marks = np.zeros((n, n), np.uint8)
    step = max(16, 2**24 // graph.size)
    workers.run(
        lambda top: _bitsets.mark_sharing(graph, least, top, min(n, top + step), marks),
        range(0, n, step),
    )
    return marks.view(bool)


def connect(n: int, first: Array, second: Array, parent: Array | None = None) -> Array:
    """Labels of the components of these edges, added to those that ``parent`` has joined."""
    parent = np.arange(n, dtype=np.intc) if parent is None else parent
    _bitsets.join_pairs(np.array(first, np.intp), np.array(second, np.intp), parent)
    return renumber(parent)
