"""Every optimal k-means clustering, where that can be had: on a line, or of a few points."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.measures._line import prefix_losses

FEW_POINTS = 14
TIE = 1e-12  # losses this close, as a share of the total, may be equal


class Line:
    """Optimal clusters of numbers are intervals, so a programme over sorted prefixes finds them."""

    def __init__(self, values: Array, most: int) -> None:
        self.order = np.argsort(values)
        centered = np.append(0, values[self.order] - values.mean())
        self.sums, self.squares = np.cumsum(centered), np.cumsum(centered**2)
        self.table = prefix_losses(self.sums, self.squares, most)

    def optima(self, k: int) -> Iterator[Array]:
        """Clusterings within rounding of the optimum, starting with the programme's best."""
        n = len(self.order)
        stack = [[n]]
        while stack:
            ends = stack.pop()
            end, left = ends[-1], k - len(ends)
            if left == 0:
                labels = np.empty(n, np.intp)
                labels[self.order] = np.searchsorted(ends[::-1], np.arange(n), "right")
                yield labels
                continue
            explained = (self.sums[end] - self.sums[:end]) ** 2 / (end - np.arange(end))
            losses = self.table[left, :end] - self.squares[:end] - explained
            stack += [[*ends, start] for start in _near_best(losses, self.squares[n])[::-1]]


class FewPoints:
    """A programme over subsets, as bit masks, in O(k·3ⁿ)."""

    def __init__(self, rows: Array, most: int) -> None:
        n = len(rows)
        self.members = members = np.arange(2**n)[:, None] >> np.arange(n) & 1
        squares = np.array([((rows - row) ** 2).sum(axis=1) for row in rows])
        self.losses = np.vecdot(members @ squares, members) / np.maximum(2 * members.sum(axis=1), 1)
        self.losses[0] = np.inf
        self.starts, self.parts, self.rests = _splits(n)
        self.table = [np.where(np.arange(2**n), np.inf, 0), self.losses]
        for _ in range(2, most):
            options = self.losses[self.parts] + self.table[-1][self.rests]
            self.table.append(np.minimum.reduceat(options, self.starts[:-1]))

    def optima(self, k: int, chosen: tuple[int, ...] = ()) -> Iterator[Array]:
        if k == 0:
            yield self.members[list(chosen)].argmax(axis=0)
            return
        remaining = len(self.members) - 1 - sum(chosen)
        span = slice(self.starts[remaining], self.starts[remaining + 1])
        losses = self.losses[self.parts[span]] + self.table[k - 1][self.rests[span]]
        for part in self.parts[span][_near_best(losses, self.losses[-1])]:
            yield from self.optima(k - 1, (*chosen, int(part)))


def _near_best(losses: Array, total: float) -> Array:
    near = np.flatnonzero(losses <= losses.min() + TIE * total)
    return near[np.argsort(losses[near], kind="stable")]


@cache
def _splits(n: int) -> tuple[Array, Array, Array]:
    """Each set as a part that holds its lowest item and a rest, and where each set's run starts."""
    parts = rests = np.zeros(1, np.int16)
    for item in range(n):
        bit, begun = np.int16(1 << item), parts > 0
        parts, rests = (
            np.concatenate([parts, parts | bit, parts[begun]]),
            np.concatenate([rests, rests, rests[begun] | bit]),
        )
    order = np.argsort(parts | rests, kind="stable")
    return np.searchsorted((parts | rests)[order], np.arange(2**n + 1)), parts[order], rests[order]
