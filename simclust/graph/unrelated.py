"""Finds the items that are similar to nothing."""

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists


def unrelated(comparison: Comparison, lists: BestLists) -> Array:
    """Which rows have only absent values or, under a similarity, only zeros."""
    best = lists.scores[:, 0]
    alone = best == -np.inf
    if comparison.sign > 0:
        zero = np.flatnonzero(best == 0)
        if comparison.similarity.bounds[0] >= 0 or is_sparse(comparison.stored):
            alone[zero] = True
        else:  # a best of 0 may be a good match among negative values
            for rows in np.array_split(zero, 1 + len(zero) * comparison.n // 2**21)[: len(zero)]:
                values = comparison.tile(rows, np.arange(comparison.n))
                if comparison.square:
                    values[np.arange(len(rows)), rows] = 0
                alone[rows] = ~values.any(axis=1)
    if comparison.square and not comparison.symmetric:
        pointing = lists.scores > (0 if comparison.sign > 0 else -np.inf)
        alone[lists.items[pointing]] = False
        if is_sparse(comparison.stored) and comparison.sign > 0:  # links too weak to be listed
            links = comparison.stored.tocoo()
            alone[links.col[(links.data > 0) & (links.row != links.col)]] = False
    return alone
