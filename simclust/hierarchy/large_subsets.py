"""A tree for clusters whose large subsets are stable (Balcan, Blum and Vempala 2008)."""

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.graph.comparison import Comparison
from simclust.hierarchy.multiway import nested_tree
from simclust.partition.attraction import TRIES, bounded_list
from simclust.partition.bitsets import count_bits, pack, unpack
from simclust.partition.distances import Distances
from simclust.partition.guarantee import USUAL_K, check_size, record_guarantee
from simclust.tree import Tree

MAX_ITEMS = 10_000


def large_subsets(
    comparison: Comparison,
    *,
    k: int = USUAL_K,
    random_state: int = 0,
    g: int | None = None,
    tries: int = TRIES,
) -> Tree:
    """Pool the clusters of `cluster_list`, drop the worse of two that cross, and nest the rest.

    Parameters
    ----------
    g : int, optional
        Subsets of fewer items need not be stable. By default n / (10 k), at least 2.
    tries : int
        Random starts of the list.

    Notes
    -----
    A pooled set that equals a target cluster survives every contest, but the list may miss it and
    nesting may trim it, so the tree as a whole has no guarantee.
    """
    n = comparison.n
    check_size(comparison, MAX_ITEMS, "method 'large_subsets'")
    g = max(2, n // (10 * k)) if g is None else check_count("g", g)
    k, tries = min(k, n), check_count("tries", tries)
    distances = Distances.of(comparison, copies=3).matrix
    rng = np.random.default_rng(random_state)
    entries = bounded_list(-distances, k, tries, rng, comparison.workers)
    pool = np.concatenate([pack(labels == np.arange(k)[:, None]) for labels, _ in entries])
    pool = pool[np.sort(np.unique(pool, axis=0, return_index=True)[1])]
    pool = pool[count_bits(pool) >= 2 * g]
    pool = pool[np.argsort(-count_bits(pool), kind="stable")]
    sets = _nest(unpack(surviving(distances, pool, g), n), g)
    comparison.details.update(g=g, pooled=len(pool), nested=len(sets))
    record_guarantee(comparison, "", {"the list of candidate clusters is a heuristic": True})
    return nested_tree(comparison.ids, distances, sets)


def surviving(distances: Array, pool: Array, g: int) -> Array:
    """Of two bitsets that cross by g items, keep the one that attracts their intersection more."""
    sizes, alive = count_bits(pool), np.ones(len(pool), bool)
    for first, bits in enumerate(pool):
        common = count_bits(pool & bits)
        crossing = np.minimum(common, np.minimum(sizes, sizes[first]) - common) >= g
        for second in np.flatnonzero(crossing & alive).tolist():
            if not alive[first]:
                break
            one, other = unpack(pool[[first, second]], len(distances))
            totals = distances[one & other].sum(axis=0, dtype=np.float64)
            first_wins = totals[one & ~other].mean() <= totals[other & ~one].mean()
            alive[second if first_wins else first] = False
    return pool[alive]


def _nest(sets: Array, g: int) -> list[Array]:
    """Insert the sets from the root down, trimming each to fit."""
    nodes = [np.ones(sets.shape[1], bool)]
    children: list[list[int]] = [[]]
    for members in sets:
        node = 0
        while holders := [
            child for child in children[node] if 2 * np.sum(nodes[child] & members) > members.sum()
        ]:
            node = holders[0]
            members = members & nodes[node]
        for child in children[node]:
            members = members & ~nodes[child]
        if g <= members.sum() <= nodes[node].sum() - g:
            children[node].append(len(nodes))
            nodes.append(members)
            children.append([])
    return [np.flatnonzero(members) for members in nodes[1:]]
