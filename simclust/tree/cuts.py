"""Cuts that pass over tiny branches."""

import numpy as np

from simclust.arrays import Array
from simclust.tree.tree import Tree


def cut_past_small(tree: Tree, k: int, least: float, sizes: Array | None = None) -> Array:
    """Labels of k clusters of at least ``least`` items; smaller side branches get -1.

    Merges are undone from the root down until k - 1 of them had two large sides. If the tree has
    too few of those, ``least`` shrinks by a fifth at a time. ``sizes`` may say what each node
    counts for; it must not shrink towards the root.
    """
    sizes = tree.sizes if sizes is None else sizes
    if k == 1:
        return np.zeros(tree.n_leaves, np.intp)
    left, right = sizes[tree.children].T
    smaller, larger = np.minimum(left, right), np.maximum(left, right)
    while len(splits := np.flatnonzero(smaller >= least)) < k - 1:
        least *= 0.8
    undone = np.zeros(tree.root + 1, bool)
    last = splits[-(k - 1)]
    undone[tree.n_leaves + last :] = larger[last:] >= least
    return tree.labels_of(np.flatnonzero(undone[tree.parents] & ~undone & (sizes >= least)))
