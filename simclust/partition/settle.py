"""Turns a cut of the tree into clusters of the link graph, and scores them."""

import numpy as np

from simclust.arrays import Array
from simclust.graph.links import Links
from simclust.partition import _moves

MOST_ROUNDS = 10
SETTLED = 0.002  # share of the items that moved in a round


def settle(links: Links, cut: Array, power: float | None) -> Array:
    """Attach the items labelled -1, then move items until few want to.

    An item goes where its link weight over (the cluster's total weight) ** power is largest.
    With no power only those attach. Items with no path to any cluster keep -1.
    """
    pulls = _moves.Pulls(links.arrays, cut)
    # Well-linked items go first, or a faint link could carry a whole branch to a far cluster.
    for least_ratio in (0.25, 0.01, 0):
        while pulls.attach(least_ratio) and not links.symmetric:
            pass
    if power is not None:
        # A directed row is judged by plain means: out-degrees say nothing about the columns.
        mass = links.degrees if links.symmetric else np.ones(len(cut))
        for _ in range(MOST_ROUNDS if links.symmetric else 1):
            if pulls.move(mass, power) <= SETTLED * len(cut):
                break
    return pulls.result()


def _shares(links: Links, labels: Array) -> tuple[Array, Array]:
    """Each cluster's share of all link weight: within it, and in all. Unplaced components count."""
    labels = np.where(labels >= 0, labels, labels.max() + 1 + links.components)
    total = links.degrees.sum() or 1
    inner = np.bincount(labels, _moves.inner_weights(links.arrays, labels))
    return inner / total, np.bincount(labels, links.degrees) / total


def _information(shares: Array, expected: Array | float) -> float:
    return float((shares * np.log(np.maximum(shares, 1e-15) / np.maximum(expected, 1e-15))).sum())


def likelihood(links: Links, labels: Array) -> float:
    """The gain, in nats a link, of a planted partition over random links of the same degrees."""
    inner, volume = _shares(links, labels)
    return _information(inner, volume**2) + _information(1 - inner.sum(), 1 - volume @ volume)


def modularity(links: Links, labels: Array) -> float:
    inner, volume = _shares(links, labels)
    return float(inner.sum() - volume @ volume)
