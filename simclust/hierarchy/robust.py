"""Median neighbourhood linkage (Balcan, Liang and Gupta 2014)."""

import math
from itertools import pairwise

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.graph.comparison import Comparison
from simclust.graph.ranks import rank_matrix
from simclust.graph.stored import on_stored
from simclust.graph.workers import Workers
from simclust.hierarchy.multiway import Merges
from simclust.partition import _bitsets
from simclust.partition.bitsets import connect, pack, sharing_graph
from simclust.partition.distances import Distances
from simclust.partition.guarantee import USUAL_K, check_size, record_guarantee
from simclust.partition.reassign import reassign_in
from simclust.tree import Scale, Tree

MAX_ITEMS = 10_000
FINE_ITEMS = 300
GROWTH = 1.1
NEIGHBORHOODS = Scale("neighbourhood size", is_distance=True)


def robust_linkage(
    comparison: Comparison,
    *,
    k: int = USUAL_K,
    m: int | None = None,
    attach: bool = True,
    coarse: bool | None = None,
) -> Tree:
    """Widen every item's neighbourhood, and merge blobs whose members mostly agree on it.

    Parameters
    ----------
    m : int, optional
        The number of bad items plus the number of outsiders that a good item may have among its
        nearest. By default n / (12 k).
    attach : bool
        Once few single items remain, give each to the blob of best median similarity.
    coarse : bool, optional
        Widen by a tenth at a time, not by one item. By default above 300 items.

    Notes
    -----
    O(n³ / 64) a step. Only the order within each row decides the blobs, so the similarity may be
    asymmetric; equal values rank by index. With neither ``attach`` nor ``coarse``, and clusters
    of over 6m items, some pruning misplaces only bad items.
    """
    n, workers = comparison.n, comparison.workers
    check_size(comparison, MAX_ITEMS, "method 'robust'")
    m = max(1, round(n / (12 * k))) if m is None else check_count("m", m)
    coarse = n > FINE_ITEMS if coarse is None else bool(coarse)
    distances = Distances.of(comparison, copies=4).matrix
    ranks = rank_matrix(on_stored(comparison, distances, is_distance=True))
    merges, steps = Merges(distances, comparison.symmetric), _steps(6 * m + 1, n, coarse)
    with workers.bar("Merging", len(steps)) as advance:
        for t in steps:
            merges.unite_groups(_linked(pack(ranks < t), merges.owners, t, m, workers), t)
            single = np.bincount(merges.owners)[merges.owners] == 1
            if attach and 0 < single.sum() < min(n, max(4 * m, t / 2)):
                blobs = np.where(single, -1, merges.owners)
                blobs[~single] = np.unique(blobs[~single], return_inverse=True)[1]
                merges.unite_groups(reassign_in(distances, blobs, np.flatnonzero(single)), t)
            if not merges.owners.any():
                break
            advance(1)
    merges.unite(np.arange(n), n)
    comparison.details.update(m=m, voters=2 * m + 1, coarse=coarse, attach=bool(attach))
    record_guarantee(
        comparison,
        f"Some pruning misplaces only bad items, if these and the outsiders among any good "
        f"item's nearest number at most {m}, and every cluster has over {6 * m} items.",
        {
            "coarse steps were taken (coarse=False avoids them)": coarse,
            "single items are attached early (attach=False avoids it)": attach,
            f"{n} items cannot hold two clusters of over 6m": n <= 12 * m + 1,
        },
    )
    return merges.tree(comparison.ids, NEIGHBORHOODS)


def _steps(first: int, n: int, coarse: bool) -> list[int]:
    steps, t = [], first
    while t < n:
        steps.append(t)
        t = math.ceil(GROWTH * t) if coarse else t + 1
    return steps


def _linked(nearest: Array, owners: Array, t: int, m: int, workers: Workers) -> Array:
    """Labels of the linked components of blobs that hold at least 4m items; -1 elsewhere."""
    n, sizes = len(owners), np.bincount(owners)[owners]
    # With each blob's items side by side, a test of two blobs reads only their own words.
    order = np.lexsort((owners, sizes == 1))
    blobs = owners[order]
    starts = np.append(np.flatnonzero(np.diff(blobs, prepend=-1)), n)
    agree = sharing_graph(nearest[order], t - 2 * m, workers)
    graph = pack(agree)
    grown = int(np.sum(np.diff(starts) > 1))
    inside = np.zeros_like(graph)
    singles = np.arange(starts[grown], n)
    inside[singles, singles // 64] = np.uint64(1) << (singles % 64).astype(np.uint64)
    for start, stop in pairwise(starts[: grown + 1]):
        inside[start:stop] = graph[start:stop] & pack(blobs == blobs[start])
    partners = workers.run(
        lambda blob: starts[_bitsets.linked_blobs(graph, inside, starts, blob)], range(grown)
    )
    leaders = np.repeat(starts[:-1], np.diff(starts))
    leaders[singles] = singles[_bitsets.shared_components(graph[starts[grown] :], m)]
    first = np.concatenate([np.arange(n), np.repeat(starts[:grown], list(map(len, partners)))])
    labels = connect(n, order[first], order[np.concatenate([leaders, *partners])])
    return np.where(np.bincount(labels)[labels] >= 4 * m, labels, -1)
