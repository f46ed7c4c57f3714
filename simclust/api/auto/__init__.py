"""The default method."""

import warnings

import numpy as np

from simclust.api.auto.items import Items
from simclust.api.auto.on_graph import SMALL_SHARE
from simclust.api.request import Request
from simclust.arrays import Array, renumber
from simclust.graph.comparison import Comparison
from simclust.partition.members import strengths
from simclust.tree import Tree
from simclust.tree.regraft import regraft


def build(comparison: Comparison, request: Request) -> Tree:
    items = Items(comparison, request)
    return items.whole_tree(None if items.path is None else items.path.tree)


def cluster(comparison: Comparison, request: Request) -> tuple[Array, Tree, Array]:
    """Labels, the tree in which they are a pruning, and membership strengths."""
    items, k = Items(comparison, request), request.k
    labels, tree = np.full(len(items.firsts), -1), None
    lone = items.lone[np.argsort(-items.copies[items.lone], kind="stable")]
    if items.path is not None:
        wanted = k and min(
            k - _lone_clusters(items.copies[lone], comparison.n, k), len(items.related)
        )
        among, tree = items.path.cluster(wanted)
        labels[items.related] = renumber(among)
    rest = _make_singletons(labels, lone, k)
    # Copies are similar to each other, so they must share a cluster even if none is left for them.
    homeless = rest[items.copies[rest] > 1]
    if len(homeless):
        labels[homeless] = np.bincount(labels[labels >= 0]).argmax()
    belonging, labels = strengths(items.lists, labels)[items.kind], labels[items.kind]
    _make_singletons(labels, np.flatnonzero(labels < 0), k)
    comparison.details["k"] = found = int(labels.max()) + 1
    if k is not None and found < k:
        warnings.warn(f"there are only {found} distinct items, so no {k} clusters", stacklevel=4)
    whole = items.whole_tree(tree)
    if len(homeless):
        whole = regraft(whole, np.where(labels < 0, found + np.arange(len(labels)), labels))
    return renumber(labels), whole, belonging


def _lone_clusters(copies: Array, n: int, k: int) -> int:
    """How many items related to no other deserve one of the k clusters: those with enough
    copies, and single ones where clusters average two items or fewer."""
    return min(k - 1, int((copies >= np.where(copies > 1, SMALL_SHARE, 0.5) * n / k).sum()))


def _make_singletons(labels: Array, candidates: Array, k: int | None) -> Array:
    """Give candidates new labels until there are k; return those left over."""
    count = len(candidates) if k is None else min(len(candidates), k - labels.max() - 1)
    labels[candidates[:count]] = labels.max() + 1 + np.arange(count)
    return candidates[count:]
