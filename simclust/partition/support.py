"""Takes out of a cluster whatever only chance put there."""

from collections.abc import Callable

import numpy as np

from simclust.arrays import Array
from simclust.graph.lists import BestLists

HITS = 3
AGREEMENT = 200  # how many times commoner each of three hits may be, when all go to one cluster


def split_unsupported(lists: BestLists, labels: Array, level: Callable[[float], float]) -> Array:
    """``level(n)`` is the score that means nothing as the best of n.

    Significant links cut each cluster into parts. The largest keeps the label. Another stays
    only if its three best links to the rest of the cluster are, together, beyond chance.
    """
    n = len(labels)
    inside = (labels[lists.items] == labels[:, None]) & (lists.items >= 0)
    part = lists.components(inside & (lists.scores > level(n)))
    sizes, firsts = np.bincount(part), np.unique(part, return_index=True)[1]
    if len(sizes) == len(np.unique(labels)):
        return labels
    outward = inside & (part[lists.items] != part[:, None])
    best = BestLists.empty(len(sizes), HITS)
    best.offer(part[np.nonzero(outward)[0]], lists.items[outward], lists.scores[outward])
    distinct, which = np.unique(sizes, return_inverse=True)
    needed = np.array([level(n * size / AGREEMENT) for size in distinct])[which]
    stays = best.scores.mean(axis=1) > needed
    by_size = np.argsort(-sizes, kind="stable")
    stays[by_size[np.unique(labels[firsts][by_size], return_index=True)[1]]] = True
    return np.where(stays[part], labels, labels.max() + 1 + part)
