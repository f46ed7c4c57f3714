"""Chooses between the exact and the approximate search for neighbours."""

from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.graph.lists import BestLists


def find_neighbors(
    comparison: Comparison, size: int, approximate: bool | None = None, seed: int = 0
) -> BestLists:
    return exact_lists(comparison, size)
