"""List candidate clusters, then refine them into a tree (Balcan, Blum and Vempala 2008)."""

import math

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_above, check_count
from simclust.graph.comparison import Comparison
from simclust.graph.ranks import rank_matrix
from simclust.graph.stored import on_stored
from simclust.hierarchy import _neighborhoods
from simclust.hierarchy.multiway import nested_tree
from simclust.hierarchy.single import single_linkage
from simclust.partition.bitsets import count_bits, pack, unpack
from simclust.partition.distances import Distances, draw
from simclust.partition.guarantee import USUAL_K, check_size, record_guarantee
from simclust.tree import Tree

MAX_ITEMS = 5_000
ALL_PIVOTS_ITEMS = 300
MAX_WORK = 2e10  # pivots times pairs
STEPS_A_SET = 20


def list_refine(
    comparison: Comparison,
    *,
    k: int = USUAL_K,
    random_state: int = 0,
    b: int | None = None,
    pivots: int | None = None,
    delta: float = 0.05,
) -> Tree:
    """List the neighbourhoods that their members agree on, and repair those that cross.

    Parameters
    ----------
    b : int, optional
        The number of bad items; by default n / (10 k). With 0 this is single linkage.
    pivots : int, optional
        How many items' neighbourhoods are listed. By default all of up to 300 items, and
        otherwise enough random ones to hit every cluster with probability 1 - ``delta``.

    Notes
    -----
    O(n²) a pivot. If deleting b items leaves strict separation, and every cluster has over 5b
    items, some pruning misplaces only those b. Equal values rank by index.
    """
    n = comparison.n
    b = max(1, n // (10 * k)) if b is None else check_count("b", b, 0)
    promise = (
        f"Some pruning misplaces at most {b} items, if deleting {b} leaves strict separation and "
        f"every cluster has over {5 * b} items."
    )
    comparison.details["b"] = b
    if b == 0:
        record_guarantee(comparison, promise, {})
        return single_linkage(comparison)
    check_size(comparison, MAX_ITEMS, "method 'list_refine'")
    needed = min(n, math.ceil(n * math.log(k / check_above("delta", delta, 0, 1)) / (4 * b)))
    usual = n if n <= ALL_PIVOTS_ITEMS else needed
    count = usual if pivots is None else check_count("pivots", pivots, 1, n)
    if count * n * n > MAX_WORK:
        raise ValueError(
            f"{count:,} pivots of {n:,} items are too much work; raise b, or give sample= or "
            f"pivots={int(MAX_WORK / n / n)}"
        )
    distances = Distances.of(comparison, copies=5).matrix
    ranks = rank_matrix(on_stored(comparison, distances, is_distance=True)).astype(np.intc)
    family = _Family(distances, ranks, b)
    listed = _list(comparison, family, draw(n, count, np.random.default_rng(random_state)))
    family.steps_left = STEPS_A_SET * len(listed)
    with comparison.workers.bar("Refining", len(listed)) as advance:
        for size, pivot in listed:
            family.add(family.ranks[pivot] < size)
            advance(1)
    comparison.details.update(pivots=count, listed=len(listed), settled=family.settled)
    record_guarantee(
        comparison,
        promise + ("" if count == n else f" This holds with probability {1 - delta:g}."),
        {
            f"it needs {needed} pivots": count < needed,
            "crossing sets were dropped when refinement did not settle": not family.settled,
            f"{n} items cannot hold two clusters of over 5b": n <= 10 * b + 1,
        },
    )
    return nested_tree(comparison.ids, distances, list(map(np.flatnonzero, unpack(family.sets, n))))


class _Family:
    """Sets of which no two cross or nearly coincide."""

    def __init__(self, distances: Array, ranks: Array, b: int) -> None:
        self.distances, self.ranks, self.b, self.n = distances, ranks, b, len(ranks)
        self.order = np.empty_like(ranks)
        np.put_along_axis(self.order, ranks, np.arange(self.n, dtype=np.intc), axis=1)
        self.sets = pack(np.empty((0, self.n), bool))
        self.steps_left, self.settled = 0, True

    def add(self, members: Array) -> None:
        # Each repair keeps a cluster's good part whichever pair it is given, so conflicts can be
        # settled as they arise and a new set meets only the few that have survived.
        waiting = [members]
        while waiting:
            new = waiting.pop()
            size, bits = np.count_nonzero(new), pack(new)
            if size <= 4 * self.b:
                continue
            common = count_bits(self.sets & bits)
            fewer, more = np.sort([size - common, count_bits(self.sets) - common], axis=0)
            alike, crossing = more <= 2 * self.b, (common > 0) & (fewer > 0)
            if not (alike | crossing).any():
                self.sets = np.vstack([self.sets, bits])
                continue
            rival = int(np.argmax(4 * alike + crossing * (1 + (fewer > 2 * self.b))))
            old = unpack(self.sets[rival], self.n)
            self.sets = np.delete(self.sets, rival, axis=0)
            larger, smaller = (new, old) if size > np.count_nonzero(old) else (old, new)
            self.steps_left -= 1
            if self.steps_left < 0:
                self.settled = False
                waiting.append(larger)
            else:
                waiting += self._repair(larger, smaller, alike[rival], fewer[rival] > 2 * self.b)

    def _repair(self, larger: Array, smaller: Array, alike: bool, far_apart: bool) -> list[Array]:
        both, neither = larger & smaller, ~(larger | smaller)
        if far_apart:
            shared = np.flatnonzero(both)
            to_larger, to_smaller = (
                np.median(self.distances[np.ix_(shared, side & ~both)], axis=1)
                for side in (larger, smaller)
            )
            larger[shared], smaller[shared] = to_larger <= to_smaller, to_larger > to_smaller
            return [smaller, larger]
        doubtful = np.flatnonzero((larger | smaller if alike else smaller) & ~both)
        drawn = _neighborhoods.drawn_inside(
            self.order, doubtful, both.view(np.uint8), neither.view(np.uint8), self.b
        )
        larger[doubtful] = smaller[doubtful] = drawn
        return [larger] if alike else [smaller, larger]


def _list(comparison: Comparison, family: _Family, pivots: Array) -> list[tuple[int, int]]:
    """(size, pivot) of the distinct neighbourhoods that pass the filter, largest first."""
    n, b = family.n, family.b
    sizes = np.arange(4 * b + 1, n)
    marks = np.random.default_rng(0).integers(2**64, size=n, dtype=np.uint64)

    def passing(pivot: int) -> dict[int, tuple[int, int]]:
        kept = sizes[_neighborhoods.agreeing_members(family.ranks, pivot, b)[sizes] >= sizes - b]
        digests = np.cumsum(marks[family.order[pivot]])[kept - 1]
        return {key: (q, pivot) for key, q in zip(digests.tolist(), kept.tolist(), strict=True)}

    found = comparison.workers.run(passing, pivots.tolist(), "Listing")
    distinct = {key: entry for part in found for key, entry in part.items()}
    return sorted(distinct.values(), key=lambda entry: (-entry[0], entry[1]))
