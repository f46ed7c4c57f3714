"""Each item's place in every other item's list."""

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix


def rank_matrix(comparison: Comparison) -> Array:
    """``[x, y]`` is y's rank from x, as float32: x itself is 0, and ties go by index."""
    n = comparison.n
    values = value_matrix(comparison, copies=1 + 4 / np.dtype(comparison.similarity.dtype).itemsize)
    ranks = np.empty((n, n), np.float32)
    places, step = np.arange(n, dtype=np.float32), max(1, 2**18 // n)

    def rank_rows(top: int) -> None:
        costs = -comparison.sign * values[top : top + step]
        rows = np.arange(len(costs))
        costs[rows, top + rows] = -np.inf
        np.put_along_axis(ranks[top : top + step], _stable_order(costs), places, axis=1)

    comparison.workers.run(rank_rows, range(0, n, step), "Ranking")
    return ranks


def _stable_order(costs: Array) -> Array:
    """A stable argsort of each row, on NumPy's vectorised sorts, which are not stable."""
    order = np.argsort(costs, axis=1)
    ascending = np.take_along_axis(costs, order, axis=1)
    rises = ascending[:, 1:] != ascending[:, :-1]
    if not rises.all():
        order[:, 1:] += np.cumsum(rises, axis=1) << 32
        order.sort(axis=1)
        order &= 2**32 - 1
    return order
