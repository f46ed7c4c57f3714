"""All that the explorer's script is told, as JSON values."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.tree import Pruning, Tree
from simclust.tree.matching import class_codes
from simclust.tree.splitting import STRAY_SHARE
from simclust.tree.summaries import item_texts, summarize
from simclust.tree.tree import Origin

OPENING_CLUSTERS = 2000  # the largest are summarised
MEASURED_CLUSTERS = 200  # and these are measured whatever the similarity costs
FORKS = 1500
SLIDER_CLUSTERS = 100
EXCERPT_CHARACTERS = 6_000_000  # shared among the items


def payload(pruning: Pruning) -> dict[str, Any]:
    tree, origin = pruning.tree, pruning.tree.origin
    data = {
        "children": _packed(tree.children, "<i4"),
        "scores": _packed(tree.scale.sign * tree.scores, "<f8"),
        "units": tree.units,
        "isDistance": tree.scale.is_distance,
        "ids": None
        if isinstance(tree.ids, range) and tree.ids == range(len(tree))
        else list(map(str, tree.ids)),
        "pruning": pruning.to_dict(),
        "strayShare": STRAY_SHARE,
        "sliderClusters": SLIDER_CLUSTERS,
        "summaries": {},
    }
    return data if origin is None else data | _about_items(pruning, origin)


def _about_items(pruning: Pruning, origin: Origin) -> dict[str, Any]:
    similarity, nodes = origin.comparison.similarity, _likely_nodes(pruning)
    summaries = summarize(pruning.tree, nodes, min(len(pruning), MEASURED_CLUSTERS))
    return {
        "similarity": similarity.name or type(similarity).__name__,
        "measure": "distance" if similarity.is_distance else "similarity",
        "summaries": {str(node): vars(found) for node, found in zip(nodes, summaries, strict=True)},
        "excerpts": None
        if similarity.takes_pairs and origin.dataset.descriptions is None
        else _excerpts(item_texts(origin)),
        "classes": None if origin.dataset.labels is None else _classes(origin.dataset.labels),
    }


def _likely_nodes(pruning: Pruning) -> list[int]:
    """The nodes that a reader is likely to reach, the opening clusters first.

    A split ends at a fork whose smaller side is large, so those forks are ranked first, with some
    favour for small clusters. The script names any other node after its main branch.
    """
    tree, n = pruning.tree, pruning.tree.n_leaves
    opening = _largest_first(tree, np.array(pruning.nodes))[:OPENING_CLUSTERS]
    sizes, sides = tree.sizes[n:], tree.sizes[tree.children]
    clusters = pruning.labels[tree.order[tree.starts[n:]]]
    # Along a chain the nodes hardly differ, so one stands for each 5% of growth.
    distinct = 100 * sides.min(axis=1) > sizes
    distinct[
        np.unique(clusters + len(pruning) * (20 * np.log(sizes)).astype(int), return_index=True)[1]
    ] = True
    promise = (sides.min(axis=1) - 1 + distinct / 10) / np.sqrt(
        np.maximum(pruning.sizes[clusters], sizes)
    )
    forks = np.argsort(-promise, kind="stable")[:FORKS]
    whole = np.union1d(forks[distinct[forks]], np.arange(n - 1)[-SLIDER_CLUSTERS:])
    smaller = tree.children[forks, sides[forks].argmin(axis=1)]
    others = np.setdiff1d(
        np.concatenate([whole + n, tree.children[whole].ravel(), smaller]), opening
    )
    nodes = np.append(opening, _largest_first(tree, others))
    return nodes[nodes >= n].tolist()


def _largest_first(tree: Tree, nodes: Array) -> Array:
    return nodes[np.argsort(-tree.sizes[nodes], kind="stable")]


def _excerpts(items: Any) -> list[str] | None:
    """The start of each text or set. Vectors have nothing to read."""
    if not isinstance(items, Sequence):
        return None
    length = int(np.clip(EXCERPT_CHARACTERS // len(items), 30, 3000))
    if isinstance(items[0], set | frozenset) or (
        isinstance(items[0], list | tuple) and any(isinstance(token, str) for token in items[0])
    ):
        items = [
            ", ".join(
                sorted(map(str, item)) if isinstance(item, set | frozenset) else map(str, item)
            )
            for item in items
        ]
    if not isinstance(items[0], str):
        return None
    texts = (text if isinstance(text, str) else "" for text in items)
    return [text if len(text) <= length else text[:length] + "…" for text in texts]


def _classes(labels: Sequence[Any]) -> dict[str, Any] | None:
    codes = class_codes(labels)
    known, firsts = np.unique(codes, return_index=True)
    listed = list(labels)
    names = [str(listed[first]) for first in firsts[known >= 0]]
    return {"names": names, "codes": _packed(codes, "<i4")} if names else None


def _packed(array: Array, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode("ascii")
