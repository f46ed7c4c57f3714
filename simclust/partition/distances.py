"""Any similarity as a distance: a distance as it is, otherwise the largest K minus K."""

from dataclasses import dataclass

import numpy as np

from simclust.arrays import Array, spread
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix
from simclust.graph.exact import exact_lists

METRIC_PROBES = 64


@dataclass(frozen=True)
class Distances:
    """A finite matrix with a zero diagonal, holding ``ceiling`` minus each score.

    Absent distances are replaced by ``far``, which is more than all others.
    """

    matrix: Array
    ceiling: float
    far: float

    @classmethod
    def of(cls, comparison: Comparison, copies: float = 1) -> "Distances":
        """``copies`` is the memory needed in all, in matrices of this size."""
        borrowed = isinstance(comparison.stored, np.ndarray)
        values = value_matrix(comparison, copies=copies + borrowed, way_out="give sample=")
        matrix = np.multiply(values, -comparison.sign, out=None if borrowed else values)
        ceiling = 0.0
        if comparison.sign > 0 and comparison.n > 1:
            np.fill_diagonal(matrix, np.inf)
            ceiling = -float(matrix.min())
            matrix += ceiling
        np.fill_diagonal(matrix, 0)
        return cls(matrix, ceiling, replace_absent(matrix))


def ceiling_of(comparison: Comparison) -> float:
    """What scores are subtracted from to give distances."""
    if comparison.sign < 0 or comparison.n == 1:
        return 0.0
    best = float(exact_lists(comparison, 1).scores.max())
    return best if np.isfinite(best) else 0.0


def replace_absent(distances: Array) -> float:
    """Make infinite distances finite but the largest, in place, and return their new value."""
    if distances.max() < np.inf:
        return np.inf
    absent = np.isinf(distances)
    far = 2 * float(distances.max(where=~absent, initial=0)) or 1.0
    distances[absent] = far
    return far


def draw(n: int, count: int, rng: np.random.Generator) -> Array:
    """Up to ``count`` random positions, ascending."""
    return np.arange(n) if count >= n else np.sort(rng.choice(n, count, replace=False))


def seems_metric(distances: Array) -> bool:
    """Whether the triangle inequality holds among a few items. It can only be refuted."""
    probes = spread(len(distances), METRIC_PROBES)
    among = distances[np.ix_(probes, probes)]
    detours = (among[:, :, None] + among[None, :, :]).min(axis=1)
    return bool((among <= detours + 1e-5 * np.median(among) + 1e-6 * among).all())
