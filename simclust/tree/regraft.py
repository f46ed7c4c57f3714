"""Rearranges a tree so that given sets of items become nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.tree.tree import Tree


def regraft(tree: Tree, labels: Array, anchors: Array | None = None) -> Tree:
    """A tree whose top is the clusters of ``labels``, each keeping the old tree's shape inside.

    ``anchors[i]`` is i for an item that keeps its place, and for any other, an item of its new
    cluster that does: it is grafted beside that one.
    """
    items = np.arange(tree.n_leaves)
    anchors = items if anchors is None else anchors
    stayed, moved = tree.order[(anchors == items)[tree.order]], items[anchors != items]
    stayed = stayed[np.argsort(labels[stayed], kind="stable")]
    _, starts, counts = np.unique(labels[stayed], return_index=True, return_counts=True)
    leaders = stayed[starts + counts // 2]
    grafts = moved, anchors[moved], tree.scores[tree.parents[anchors[moved]] - tree.n_leaves]
    inner = _induced_edges(tree, stayed, labels[stayed])
    first, second, scores = map(np.concatenate, zip(grafts, inner, strict=True))
    top = _induced_edges(tree, leaders, np.zeros(len(leaders), np.intp))
    # Every merge within a cluster must come before any between clusters, and be a real link.
    floor = max(top[2].max(initial=-np.inf), tree.scores[np.isfinite(tree.scores)].min(initial=0))
    order = np.argsort(-scores, kind="stable")
    within = first[order], second[order], np.maximum(scores[order], floor)
    first, second, scores = map(np.concatenate, zip(within, top, strict=True))
    return Tree.from_edges(tree.ids, first, second, scores, tree.scale)


def similar_stayers(comparison: Comparison, before: Array, after: Array) -> Array:
    """For each moved item, the most similar one that stayed in its new cluster."""
    anchors = np.arange(comparison.n)
    for label in np.unique(after[after != before]):
        moved = np.flatnonzero((after == label) & (before != label))
        stayed = np.flatnonzero((after == label) & (before == label))
        if len(stayed):
            nearest = exact_lists(comparison.between(moved, stayed), 1).items[:, 0]
            anchors[moved] = stayed[np.maximum(nearest, 0)]
    return anchors


def impose(tree: Tree, tables: list[Array]) -> Tree:
    """A tree in which each row of each table is a node, and that is otherwise like the old one.

    The sets must nest or be disjoint, and smaller ones come first.
    """
    places = [np.sort(tree.starts[table], axis=1) for table in tables]
    ends = [
        tree.order[np.concatenate([[], *(p[:, end] for p in places)]).astype(int)]
        for end in (0, -1)
    ]
    sizes = np.repeat([table.shape[1] for table in tables], [len(table) for table in tables])
    if (tree.sizes[tree.common_ancestors(*ends)] == sizes).all():
        return tree
    # Each set joins the leaders of its largest subsets, and its middle item then leads it.
    leader, joined, groups, count = np.arange(tree.n_leaves), [], [], 0
    for members in [*(tree.order[table] for table in places), tree.order[None]]:
        rows, columns = np.nonzero(leader[members] == members)
        joined.append(members[rows, columns])
        groups.append(count + rows)
        leader[members] = leader[members[:, [members.shape[1] // 2]]]
        count += len(members)
    edges = _induced_edges(tree, np.concatenate(joined), np.concatenate(groups))
    return Tree.from_edges(tree.ids, *edges, tree.scale, in_order=True)


def _induced_edges(tree: Tree, items: Array, groups: Array) -> tuple[Array, Array, Array]:
    """Edges that join each group's items as the tree does: group by group, in order of merging."""
    order = np.argsort(groups * tree.n_leaves + tree.starts[items])
    items, groups = items[order], groups[order]
    same = groups[1:] == groups[:-1]
    first, second = items[:-1][same], items[1:][same]
    merges = tree.common_ancestors(first, second) - tree.n_leaves
    order = np.argsort(groups[1:][same] * tree.n_leaves + merges)
    return first[order], second[order], tree.scores[merges[order]]


def merge_edges(tree: Tree) -> tuple[Array, Array, Array]:
    """One edge for each merge, from which `Tree.from_edges` rebuilds the tree."""
    first, second = tree.order[tree.starts[tree.children]].T
    return first, second, tree.scores


def extend(tree: Tree, ids: Sequence[Any], members: Array, anchors: Array, scores: Array) -> Tree:
    """Grow a tree on the items ``members`` of ``ids`` into one on all of them.

    Every other item i joins leaf ``anchors[i]`` at ``scores[i]``.
    """
    others = np.setdiff1d(np.arange(len(ids)), members, assume_unique=True)
    return graft(tree, ids, members, others, members[anchors[others]], scores[others])


def graft(
    tree: Tree, ids: Sequence[Any], members: Array, items: Array, beside: Array, scores: Array
) -> Tree:
    """As `extend`, but only ``items`` join, each ``beside`` another of ``ids``."""
    first, second, old = merge_edges(tree)
    return Tree.from_edges(
        ids,
        np.concatenate([items, members[first]]),
        np.concatenate([beside, members[second]]),
        np.concatenate([scores.astype(old.dtype), old]),
        tree.scale,
    )
