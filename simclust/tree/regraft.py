"""Rearranges a tree so that given sets of items become nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.tree.tree import Tree


def regraft(tree: Tree, labels: Array, anchors: Array | None = None) -> Tree:
    """A tree whose top is the clusters of ``labels``, each keeping the old tree's shape inside.

    ``anchors[i]`` is i for an item that stayed, and for one that moved, an item that stayed in
    its new cluster: it is grafted beside that one.
    """
    items = np.arange(tree.n_leaves)
    anchors = items if anchors is None else anchors
    stayed, moved = items[anchors == items], items[anchors != items]
    inner = induced_edges(tree, stayed, labels[stayed])
    leaders = stayed[np.unique(labels[stayed], return_index=True)[1]]
    top = induced_edges(tree, leaders, np.zeros(len(leaders), np.intp))
    grafts = moved, anchors[moved], tree.scores[tree.parents[anchors[moved]] - tree.n_leaves]
    first, second, scores = map(np.concatenate, zip(grafts, inner, strict=True))
    return stack(tree, (first, second, scores), top)


def stack(like: Tree, lower: tuple[Array, ...], upper: tuple[Array, ...]) -> Tree:
    """A tree in which every ``lower`` edge is merged before any ``upper`` one."""
    floor = upper[2].max(initial=-np.inf)
    order = np.argsort(-lower[2], kind="stable")
    first, second = (np.concatenate([lower[side][order], upper[side]]) for side in (0, 1))
    scores = np.concatenate([np.maximum(lower[2][order], floor), upper[2]])
    return Tree.from_edges(like.ids, first, second, scores, like.scale)


def induced_edges(tree: Tree, items: Array, groups: Array) -> tuple[Array, Array, Array]:
    """Edges that join each group's items as the tree does, in the tree's order of merging."""
    order = np.lexsort((tree.starts[items], groups))
    same = groups[order][1:] == groups[order][:-1]
    first, second = items[order][:-1][same], items[order][1:][same]
    merges = tree.common_ancestors(first, second) - tree.n_leaves
    order = np.argsort(merges, kind="stable")
    return first[order], second[order], tree.scores[merges[order]]


def merge_edges(tree: Tree) -> tuple[Array, Array, Array]:
    """One edge for each merge, from which `Tree.from_edges` rebuilds the tree."""
    first, second = tree.order[tree.starts[tree.children]].T
    return first, second, tree.scores


def extend(tree: Tree, ids: Sequence[Any], members: Array, anchors: Array, scores: Array) -> Tree:
    """Grow a tree on the items ``members`` of ``ids`` into one on all of them.

    Every other item i joins leaf ``anchors[i]`` at ``scores[i]``, or at that leaf's first merge
    if that is stronger, so no cut of the old tree changes.
    """
    first, second, old = merge_edges(tree)
    others = np.setdiff1d(np.arange(len(ids)), members, assume_unique=True)
    lowest = np.append(old, -np.inf)[
        tree.parents[anchors[others]] - tree.n_leaves if len(old) else 0
    ]
    return Tree.from_edges(
        ids,
        np.concatenate([others, members[first]]),
        np.concatenate([members[anchors[others]], members[second]]),
        np.concatenate([np.maximum(scores[others], lowest).astype(old.dtype), old]),
        tree.scale,
    )
