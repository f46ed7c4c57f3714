"""Checks that nodes exist and hold every item exactly once."""

from collections.abc import Iterable

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.tree.tree import Tree


def checked_nodes(tree: Tree, nodes: Iterable[int] | Array) -> Array:
    listed = nodes if isinstance(nodes, np.ndarray) else list(nodes)
    array = np.asarray(listed)
    if array.size == 0 or array.ndim != 1:
        raise ValueError("give a flat list of one node or more")
    if array.dtype.kind not in "iu" or array.min() < 0 or array.max() > tree.root:
        array = np.array([check_count("node", node, 0, tree.root) for node in listed])
    return array.astype(np.intp)


def covering(tree: Tree, nodes: Iterable[int] | Array) -> dict[int, int]:
    """Each node's first item, if the nodes hold every item exactly once."""
    array = checked_nodes(tree, nodes)
    array = array[np.argsort(tree.starts[array], kind="stable")]
    ends = np.append(0, tree.starts[array] + tree.sizes[array])
    gaps = np.append(tree.starts[array], tree.n_leaves) - ends
    for at in np.flatnonzero(gaps)[:1]:
        if gaps[at] < 0:
            raise ValueError(
                f"nodes {array[at - 1]} and {array[at]} overlap; clusters are disjoint"
            )
        item = tree.ids[tree.order[ends[at]]]
        raise ValueError(f"item {item!r} is under none of the nodes; a pruning covers every item")
    return first_items(tree, array)


def first_items(tree: Tree, nodes: Array) -> dict[int, int]:
    """For nodes that together cover one stretch of the tree's order."""
    nodes = nodes[np.argsort(tree.starts[nodes], kind="stable")]
    stretch = tree.order[: tree.starts[nodes[-1]] + tree.sizes[nodes[-1]]]
    firsts = np.minimum.reduceat(stretch, tree.starts[nodes])
    return dict(zip(nodes.tolist(), firsts.tolist(), strict=True))
