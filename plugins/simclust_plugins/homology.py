"""The neighbour graph for scores in bits above chance."""

from typing import Any

import numpy as np

from simclust.similarity import Array

FALSE_HITS = 0.02  # expected chance hits an item that count as significant


class HomologyGraph:
    """Weak hits carry much of the signal, so every one above 0 bits is a link.

    Its weight is the square root, so that a few close relatives do not drown many remote ones.
    """

    def neighbor_count(self, n_items: int) -> int:
        return 30

    def graph_weights(self, values: Array) -> Array | None:
        return np.sqrt(np.maximum(values, 0))

    def chance(self, n_items: int) -> Any:
        return float(np.log2(n_items / FALSE_HITS))
