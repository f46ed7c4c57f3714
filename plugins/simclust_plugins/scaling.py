"""Decides whether the columns of a raw table need a common scale."""

import numpy as np

from simclust.similarity import Array

DOMINANCE = 10  # times the typical column's spread, beyond which the others hardly count
WIDE_GAP = 30  # times a column's typical step between values
LEAST_ROWS, SAMPLED_ROWS = 30, 5000


def needs_scaling(table: Array) -> bool:
    """Whether some column drowns the typical one by its units alone.

    A column whose spread is mostly wide gaps is left as it is: those gaps are the clusters.
    """
    sample = table[:: 1 + len(table) // SAMPLED_ROWS]
    spreads = sample.std(axis=0, dtype=np.float64)
    # Columns that are nearly always one value, like an image's border, are no yardstick.
    low, high = np.quantile(sample, [0.05, 0.95], axis=0)
    usual = np.sort(spreads[high > low])
    if len(table) < LEAST_ROWS or len(usual) < 2:
        return False
    dominant = np.flatnonzero((spreads > DOMINANCE * usual[(len(usual) - 1) // 2]) & (high > low))
    smooth = [
        not _has_gaps(sample[:, column], low[column], high[column], usual[0]) for column in dominant
    ]
    return any(smooth)


def _has_gaps(column: Array, low: float, high: float, smallest_spread: float) -> bool:
    values = np.unique(column[(column >= low) & (column <= high)])
    steps = np.diff(values)
    if len(steps) < 2:
        return True
    wide = steps[steps > WIDE_GAP * np.median(steps)].sum()
    # Without its gaps, or its far outliers, the column may be like any other.
    return wide > steps.sum() / 2 or steps.sum() < DOMINANCE * smallest_spread
