"""Labels for items that were not there when the clusters were found."""

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.graph.identical import identical_to
from simclust.graph.unrelated import unrelated

VOTERS = 5


def place(comparison: Comparison, labels: Array, voters: int | None = None) -> Array:
    """For each row, the commonest label among its most similar columns; ties go to the nearest.

    By default 5 vote, or fewer if the nearest one's cluster is smaller, so a strictly separated
    cluster is never outvoted. A copy of an old item gets its label. Unrelated items do not vote,
    and a row with no voter gets -1.
    """
    lists = exact_lists(comparison, min(voters or VOTERS, comparison.n))
    votes = labels[lists.items]
    chance = comparison.similarity.chance(comparison.n)
    able = (votes >= 0) & (lists.scores > (-np.inf if chance is None else comparison.sign * chance))
    if voters is None:
        able &= np.arange(votes.shape[1]) < np.bincount(labels + 1)[votes[:, :1] + 1]
    tallies = able * np.column_stack(
        [((votes == votes[:, [seat]]) & able).sum(axis=1) for seat in range(votes.shape[1])]
    )
    winners = votes[np.arange(len(votes)), tallies.argmax(axis=1)]
    winners[~able.any(axis=1) | unrelated(comparison, lists)] = -1
    twins = identical_to(comparison)
    return np.where(twins >= 0, labels[twins], winners)
