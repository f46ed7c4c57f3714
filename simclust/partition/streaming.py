"""Whole rows of a comparison, a few at a time."""

from collections.abc import Callable

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison

VALUES_A_TASK = 2**20
NANOSECONDS_A_TASK = 1e8


def rows_a_task(comparison: Comparison, width: int) -> int:
    """Few enough rows of this width to bound memory, share the work and let Ctrl-C in."""
    values = NANOSECONDS_A_TASK / max(comparison.work.mean() ** 2, 1)
    return int(np.clip(min(values, VALUES_A_TASK) // width, 16, 4096))


def map_rows(comparison: Comparison, function: Callable[[Array, Array], object]) -> None:
    """Call ``function(rows, their values)`` on threads for all rows, a few at a time."""
    n, stored = comparison.n, comparison.stored
    everything, step = np.arange(n), rows_a_task(comparison, n)

    def visit(top: int) -> None:
        rows = everything[top : top + step]
        at_hand = isinstance(stored, np.ndarray)
        function(rows, stored[top : top + step] if at_hand else comparison.tile(rows, everything))

    comparison.workers.run(visit, range(0, n, step), "Comparing")
