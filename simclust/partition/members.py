"""How well items belong to their clusters, and which one stands for each."""

import numpy as np

from simclust.arrays import Array, groups_of, spread
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists

JUDGING_NEIGHBORS = 15
NANOSECONDS_A_CLUSTER = 2e6


def strengths(lists: BestLists, labels: Array) -> Array:
    """The share of each item's 15 best neighbours that are in its cluster; nearer ones count more.

    In a smaller cluster, as many are asked as it has other members. A singleton scores 1, and an
    item in no cluster 0.
    """
    neighbors = lists.items[:, :JUDGING_NEIGHBORS]
    ranks = np.arange(neighbors.shape[1])
    asked = (neighbors >= 0) & (ranks < np.bincount(labels + 1)[labels + 1, None] - 1)
    weights = asked / np.sqrt(1 + ranks)
    total, agreeing = weights.sum(axis=1), (weights * (labels[neighbors] == labels[:, None])).sum(1)
    return np.divide(agreeing, total, out=np.ones(len(labels)), where=total > 0) * (labels >= 0)


def medoids(comparison: Comparison, labels: Array) -> Array:
    """For each cluster, the member that the others are most similar to on average.

    In a large cluster, evenly spread members stand in: from 32 to 512, fewer if pairs are costly.
    """
    groups = groups_of(labels)

    def medoid(members: Array) -> int:
        if len(members) <= 2:
            return members[0]
        count = int(np.clip(NANOSECONDS_A_CLUSTER**0.5 / comparison.work[members].mean(), 32, 512))
        asked = members[spread(len(members), count)]
        scores = comparison.sign * comparison.tile(asked, asked)
        np.fill_diagonal(scores, 0)
        present = np.isfinite(scores)
        return asked[np.lexsort((-scores.sum(axis=0, where=present), -present.sum(axis=0)))[0]]

    batches = [groups[start : start + 16] for start in range(0, len(groups), 16)]
    found = comparison.workers.run(lambda batch: [medoid(members) for members in batch], batches)
    return np.array([item for batch in found for item in batch], np.intp)
