"""A cut that passes over small branches, but not over true small clusters."""

from collections.abc import Callable

import numpy as np

from simclust.arrays import Array
from simclust.graph.links import Links
from simclust.partition import _moves
from simclust.partition.prominence import Prominence
from simclust.tree import Tree
from simclust.tree.cuts import cut_past_small

LEAST_ISLAND = 3
MOST_LEAKAGE = 0.1
PROMINENT = 1.0  # halving a featureless cloud gives about half of this


def cut_keeping_islands(
    tree: Tree,
    links: Links,
    k: int,
    least: float,
    copies: Array,
    prominence: Callable[[], Prominence],
) -> Array:
    """As `cut_past_small`, except that each cluster that shows no seam gives way to an island:
    a branch that was set aside, and keeps nearly all of its link weight to itself."""
    sizes = tree.sums(copies)
    cut = cut_past_small(tree, k, least, sizes)
    aside = tree.sums(cut >= 0) == 0
    branches = np.flatnonzero(aside & ~aside[tree.parents] & (tree.sizes >= LEAST_ISLAND))
    if len(branches) == 0:
        return cut
    branch = tree.labels_of(branches)
    inner = np.bincount(branch + 1, _moves.inner_weights(links.arrays, branch))[1:]
    islands = branches[inner >= (1 - MOST_LEAKAGE) * np.bincount(branch + 1, links.degrees)[1:]]
    if len(islands) == 0:
        return cut
    seamless = int((prominence().value[tree.nodes_of(cut)] < PROMINENT).sum())
    islands = islands[np.argsort(-sizes[islands], kind="stable")][:seamless]
    weights = copies.astype(float)
    weights[tree.order[tree.starts[islands]]] += np.maximum(np.ceil(least) - sizes[islands], 0)
    return cut_past_small(tree, k, least, tree.sums(weights))
