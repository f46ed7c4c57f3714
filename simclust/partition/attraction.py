"""Lists of clusterings under average attraction (Balcan, Blum and Vempala 2008).

``pulls[y, x]`` is how strongly item y attracts item x: its weight times K(x, y).
"""

from collections.abc import Iterable, Iterator

import numpy as np

from simclust.arrays import Array, renumber
from simclust.graph.workers import Workers
from simclust.partition import _rows
from simclust.partition.reassign import best_means, keep_clusters

TRIES = 50
ROUNDS = 30

Entry = tuple[Array, float]  # labels and their score


def bounded_list(
    pulls: Array, k: int, tries: int, rng: np.random.Generator, workers: Workers
) -> list[Entry]:
    """Where repeated nearest-average assignment ends up from random starts, best first.

    The diagonal of ``pulls`` is 0. A round costs O(n) for each item that moves.
    """
    n = len(pulls)

    def settle(seeds: Array) -> Entry:
        labels, moved, sums = np.full(n, -1), np.full(n, -1), np.zeros((k, n))
        moved[seeds] = np.arange(k)
        for _ in range(ROUNDS + 1):
            _rows.shift_members(pulls, labels, moved, sums)
            labels, sizes = moved, np.bincount(moved[moved >= 0])
            moved = keep_clusters(labels, best_means(sums.T, sizes, labels))
            if np.array_equal(moved, labels):
                break
        return labels, _score(sums, labels)

    starts = [rng.choice(n, k, replace=False) for _ in range(tries)]
    return ranked(workers.run(settle, starts, "Listing"))


def count_partitions(size: int, k: int, limit: int) -> int:
    """The ways to split ``size`` items into at most k groups; counting stops past ``limit``."""
    ways = [1] + [0] * min(k, size)
    for _ in range(size):
        ways = [0] + [groups * ways[groups] + ways[groups - 1] for groups in range(1, len(ways))]
        if sum(ways) > limit:
            break
    return sum(ways)


def literal_list(pulls: Array, sample: Array, k: int, weighted: bool) -> Iterator[Array]:
    """For every partition of the sample, all items by nearest average; ``pulls`` has its rows.

    With ``weighted``, every choice of a 0 or 1 for each sampled item's weight is tried too.
    """
    size, n = pulls.shape
    choices = np.arange(2**size) if weighted else np.array([2**size - 1], object)
    weights = (choices[:, None] >> np.arange(size) & 1).astype(float)
    for groups in _partitions(size, k):
        belongs = groups == np.arange(groups.max() + 1)[:, None]
        own, sizes = np.full(n, -1), belongs.sum(axis=1)
        own[sample] = groups
        for weight in weights:
            yield best_means(((belongs * weight) @ pulls).T, sizes, own)


def _partitions(size: int, k: int) -> Array:
    """Restricted-growth strings, in order."""
    strings = np.zeros((1, 1), np.intp)
    for _ in range(size - 1):
        rows, groups = np.nonzero(np.arange(k) <= strings.max(axis=1, keepdims=True) + 1)
        strings = np.column_stack([strings[rows], groups])
    return strings


def score_of(pulls: Array, labels: Array) -> float:
    """The sum over clusters of size times mean similarity within."""
    belongs = labels == np.arange(labels.max() + 1)[:, None]
    return _score(belongs.astype(pulls.dtype) @ pulls, labels)


def _score(sums: Array, labels: Array) -> float:
    others = np.maximum(np.bincount(labels) - 1, 1)
    return float(np.sum(sums[labels, np.arange(len(labels))] / others[labels]))


def ranked(entries: Iterable[Entry]) -> list[Entry]:
    """The distinct clusterings by falling score, the first found among equals."""
    distinct: dict[bytes, Entry] = {}
    for labels, score in entries:
        numbered = renumber(labels)
        distinct.setdefault(numbered.tobytes(), (numbered, score))
    return sorted(distinct.values(), key=lambda entry: -entry[1])
