"""Average linkage on the number of shared neighbours."""

import math

import numpy as np

from simclust.checks import check_count
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.hierarchy import _neighborhoods
from simclust.hierarchy.average import ROWS_HELD, link_matrix
from simclust.partition.guarantee import check_size, record_guarantee
from simclust.tree import Scale, Tree

MAX_ITEMS = 50_000
ROWS_A_TASK = 256


def shared_neighbor_linkage(comparison: Comparison, *, t: int | None = None) -> Tree:
    """Average linkage, with two items as similar as the number of neighbours they share.

    Parameters
    ----------
    t : int, optional
        The size of a neighbourhood, counting the item itself. By default 2 √n, at most n / 2.

    Notes
    -----
    O(n² + n t²) time and 6 n² bytes. The similarity may be asymmetric; equal values rank by
    index. An absent link is no neighbour, nor is a 0 from a similarity that is never negative.
    Parts that share nothing stay a forest.
    """
    n, workers = comparison.n, comparison.workers
    check_size(comparison, MAX_ITEMS, "method 'shared_neighbor'")
    usual = min(n, max(2, min(math.isqrt(4 * n), n // 2)))
    t = usual if t is None else check_count("t", t, 2, n)
    size = 4 * n * n * (1 + ROWS_HELD) + 40 * n * t
    workers.require(size, f"counting the shared neighbours of {n:,} items", "give sample=")
    comparison.details["t"] = t
    record_guarantee(comparison, "", {"this method is a heuristic": True})
    scale = Scale("shared neighbours", low=0, high=t)
    if n == 1:
        return Tree(np.empty((0, 2)), np.empty(0), scale, comparison.ids)
    found = exact_lists(comparison, t - 1)
    never_negative = comparison.sign > 0 and comparison.similarity.bounds[0] >= 0
    others = np.where(found.scores > (0 if never_negative else -np.inf), found.items, -1)
    lists = np.column_stack([np.arange(n), others]).astype(np.intc)
    # Short lists are cheaper to count through their holders than as bitsets: t² against n² / 64.
    keys = np.sort((lists.astype(np.int64) * n + np.arange(n)[:, None])[lists >= 0])
    starts, holders = keys.searchsorted(np.arange(n + 1) * n), (keys % n).astype(np.intc)
    counts = np.zeros((n, n), np.float32)
    workers.run(
        lambda rows: _neighborhoods.count_shared(lists[rows], starts, holders, counts[rows]),
        [slice(top, top + ROWS_A_TASK) for top in range(0, n, ROWS_A_TASK)],
        "Counting",
    )
    first, second, scores = link_matrix(counts, True)
    linked = scores > 0
    edges = first[linked], second[linked], scores[linked]
    return Tree.from_edges(comparison.ids, *edges, scale, in_order=True)
