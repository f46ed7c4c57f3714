"""The neighbour graph for cosines in many dimensions."""

import numpy as np

from simclust.similarity import Array


class TopicGraph:
    """Any one pair says little about a topic, so each item keeps many links."""

    def neighbor_count(self, n_items: int) -> int | None:
        # The lists should span a good part of a topic, and topics grow with the collection.
        return max(5, min(n_items // 6, max(400, n_items // 20)))

    def graph_weights(self, values: Array) -> Array | None:
        return np.maximum(values, 0)
