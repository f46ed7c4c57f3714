"""How clearly each node of a tree stands out as a cluster of the link graph."""

from dataclasses import dataclass

import numpy as np

from simclust.arrays import Array
from simclust.graph.links import Links
from simclust.tree import Tree, _structure

DOUBT = 0.05  # of an item's weight is added to every cut, as a missing link proves little
UNSPLIT = 0.3  # the conductance taken for a node too small to split


@dataclass(frozen=True)
class Prominence:
    """For each node: the share of its weight that leaves it, its share of all weight, and
    ``value``, the log of how much better it is linked across its main split than to the rest."""

    leakage: Array
    volume: Array
    value: Array

    @classmethod
    def of(cls, tree: Tree, links: Links, least: int) -> "Prominence":
        """Splits that shed fewer than ``least`` items are passed over."""
        n, children, total = tree.n_leaves, tree.children, links.degrees.sum() or 1
        pairs = links.weights.tocoo()
        once = pairs.row < pairs.col
        ancestors = tree.common_ancestors(pairs.row[once], pairs.col[once])
        across = np.bincount(ancestors, pairs.data[once], tree.root + 1)[n:] / total
        # Put each merge's weight on the leaf after its split, to add up by subtree.
        after = np.zeros(n)
        after[tree.order[tree.starts[children[:, 1]]]] = 2 * across
        inner = tree.sums(after) - after[tree.order[tree.starts]]
        volume, doubt = tree.sums(links.degrees) / total + 1e-15, DOUBT / n
        split = np.concatenate(
            [np.full(n, UNSPLIT), (across + doubt) * (1 / volume[children]).sum(axis=1)]
        )
        sizes, main = tree.sizes[children], np.arange(tree.root + 1)
        shedding = np.flatnonzero(sizes.min(axis=1) < least)
        main[n + shedding] = children[shedding, sizes[shedding].argmax(axis=1)]
        while (main != (further := main[main])).any():
            main = further
        leakage = (np.maximum(volume - inner, 0) + doubt) / volume
        return cls(leakage, volume, np.log(split[main] / leakage))

    def best_nodes(self, tree: Tree, least: int) -> Array:
        """The disjoint nodes whose items are most prominent in all."""
        sizes = tree.sizes
        # The rest of the graph is the yardstick, so a node counts for less as that shrinks.
        worth = sizes * (np.maximum(self.value, 0) + 0.01) * np.sqrt(np.maximum(1 - self.volume, 0))
        worth[(sizes < least) | (sizes > tree.n_leaves - least)] = 0
        nodes = _structure.best_nodes(tree.children, worth)
        return nodes[worth[nodes] > 0]
