"""Chooses between the exact and the approximate search for neighbours."""

import numpy as np

from simclust.graph.approximate import approximate_lists
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.graph.lists import BestLists
from simclust.graph.points import suits_kd_tree
from simclust.graph.whole_rows import suits_postings

AFFORDABLE_SECONDS = 60  # on one core, by the estimate that is the same on every machine
SECONDS_A_POSTING = 3e-9
FEW_ITEMS = 2000  # an approximate search would try a large share of their pairs anyway


def affordable(comparison: Comparison) -> bool:
    """Whether all pairs can be compared in reasonable time."""
    return comparison.n <= FEW_ITEMS or comparison.seconds <= AFFORDABLE_SECONDS


def _has_short_postings(comparison: Comparison) -> bool:
    """Whether an inverted index is affordable: it meets only the pairs that share a column."""
    if not suits_postings(vectors := comparison.similarity.vectors(comparison.encoded)):
        return False
    holders = np.bincount(vectors.indices).astype(float)
    return (holders**2).sum() * SECONDS_A_POSTING <= AFFORDABLE_SECONDS


def find_neighbors(
    comparison: Comparison,
    size: int,
    approximate: bool | None = None,
    seed: int = 0,
    *,
    rough: bool = False,
) -> BestLists:
    """Best lists, exact if that is asked for or affordable; ``details`` says which."""
    if comparison.stored is not None:
        approximate = False
    elif approximate is None:
        approximate = not (
            affordable(comparison) or suits_kd_tree(comparison) or _has_short_postings(comparison)
        )
    if not approximate:
        return exact_lists(comparison, size)
    comparison.details["exact"] = False
    return approximate_lists(comparison, size, seed, rough=rough)
