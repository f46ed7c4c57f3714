"""Names, cohesion and typical members of tree nodes, from samples of bounded cost."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.dataset import take_items
from simclust.similarity import Similarity
from simclust.tree.tree import Origin, Tree

TYPICAL_MEMBERS = 5
BACKGROUND_ITEMS = 8192  # names are contrasted with this many items, and the nodes' own samples
TILE_NANOSECONDS = 1e7
CALL_NANOSECONDS = 5e5  # selecting a tile's items
BUDGET_NANOSECONDS = 1e9
MEDOID_CLUSTERS = 200
_HEADER_FIELDS = re.compile(r"\s(?:OS|OX|GN|PE|SV|n|Tax)=.*")  # UniProt's and UniRef's


@dataclass
class Summary:
    """``name`` is "" if the plugin has none, and ``cohesion`` None if it was not measured."""

    name: str
    cohesion: float | None
    typical: list[int]


def summarize(tree: Tree, nodes: list[int], required: int | None = None) -> list[Summary]:
    """Describe nodes, which may be nested.

    The first ``required`` (by default all) are measured whatever it costs, and the others while a
    fixed budget of work lasts.
    """
    if tree.origin is None:
        return [Summary("", None, [_core_item(tree, node)]) for node in nodes]
    required = len(nodes) if required is None else required
    sampler, medoids = _Sampler(tree, tree.origin), _medoids(tree.origin)
    summaries = []
    for rank, (node, name) in enumerate(zip(nodes, names_of(tree, nodes), strict=True)):
        cohesion, typical = sampler.measure(node, rank < required)
        first = medoids.get(
            (int(tree.origin.labels[tree.order[tree.starts[node]]]), tree.sizes[node])
        )
        if first is not None:
            typical = [first, *(item for item in typical if item != first)][:TYPICAL_MEMBERS]
        summaries.append(Summary(name, cohesion, typical))
    return summaries


def display_name(tree: Tree, summary: Summary) -> str:
    """The plugin's name for a node, or else its representative's ID."""
    return summary.name or str(tree.ids[summary.typical[0]])


def spread_places(tree: Tree, node: int, most: int) -> Array:
    """At most so many of a node's places in ``tree.order``, evenly spread.

    Strides are powers of two, so that nested nodes share most of their samples.
    """
    start, size = int(tree.starts[node]), int(tree.sizes[node])
    stride = 1 << ((size - 1) // most).bit_length()
    return np.arange(start + -start % stride, start + size, stride)


def item_texts(origin: Origin) -> Any:
    """The descriptions if there are any, otherwise the items."""
    descriptions = origin.dataset.descriptions
    return descriptions if descriptions is not None and any(descriptions) else origin.dataset.items


def names_of(tree: Tree, nodes: list[int]) -> list[str]:
    """What the plugin's `describe` calls each node; "" where it has no name."""
    origin = tree.origin
    if origin is None or type(origin.comparison.similarity).describe is Similarity.describe:
        return [""] * len(nodes)
    similarity, items = origin.comparison.similarity, item_texts(origin)
    groups = [
        tree.order[spread_places(tree, node, 512 if 100 * tree.sizes[node] > len(tree) else 32)]
        for node in nodes
    ]
    described = items is not origin.dataset.items
    if described or not similarity.takes_pairs:
        background = tree.order[spread_places(tree, tree.root, BACKGROUND_ITEMS)]
        used = np.unique(np.concatenate([background, *groups]))
        items, groups = take_items(items, used), [used.searchsorted(group) for group in groups]
    if described:
        items = [_HEADER_FIELDS.sub("", text or "") for text in items]
    names = similarity.describe(items, groups)
    if names is not None and len(names) != len(nodes):
        raise ValueError(f"{similarity!r} described {len(nodes)} groups with {len(names)} names")
    return [""] * len(nodes) if names is None else [str(name or "") for name in names]


def _medoids(origin: Origin) -> dict[tuple[int, int], int]:
    """The result's own representatives, by label and size, so that both name the same item."""
    sizes = np.bincount(origin.labels + 1)[1:].tolist()
    if not 0 < len(sizes) <= MEDOID_CLUSTERS:
        return {}
    return dict(zip(enumerate(sizes), origin.representatives().tolist(), strict=True))


def _core_item(tree: Tree, node: int) -> int:
    """The item reached by always taking the larger branch."""
    while node >= tree.n_leaves:
        left, right = tree.children[node - tree.n_leaves]
        node = left if tree.sizes[left] >= tree.sizes[right] else right
    return int(node)


class _Sampler:
    """Tiles among evenly spread members. One tile serves every node that it samples well."""

    def __init__(self, tree: Tree, origin: Origin) -> None:
        self.tree, self.comparison = tree, origin.comparison
        self.work = float(self.comparison.work.mean())
        self.side = int(np.clip(TILE_NANOSECONDS**0.5 / max(self.work, 1), 16, 128))
        self.left = BUDGET_NANOSECONDS
        self.tiles: list[tuple[Array, Array]] = []
        self.latest = np.full(tree.n_leaves, -1)  # the last tile to span each place

    def measure(self, node: int, required: bool) -> tuple[float | None, list[int]]:
        """The mean value between different members, and the members closest to the rest."""
        if node < self.tree.n_leaves:
            return None, [node]
        places, values = self._sample(node, required)
        if len(places) < 2:
            return None, []
        present = np.isfinite(values) & ~np.eye(len(places), dtype=bool)
        sums, counts = values.sum(axis=0, where=present, dtype=float), present.sum(axis=0)
        best = np.lexsort((-self.comparison.sign * sums, -counts))[:TYPICAL_MEMBERS]
        cohesion = float(sums.sum() / counts.sum()) if counts.any() else None
        return cohesion, self.tree.order[places[best]].tolist()

    def _sample(self, node: int, required: bool) -> tuple[Array, Array]:
        start, size = self.tree.starts[node], self.tree.sizes[node]
        if self.latest[start] >= 0:
            places, values = self.tiles[self.latest[start]]
            low, high = places.searchsorted([start, start + size])
            spans = self.latest[start + size - 1] == self.latest[start]
            if spans and high - low >= min(size, self.side // 2):
                return places[low:high], values[low:high, low:high]
        if self.left <= 0 and not required:
            return np.empty(0), np.empty(0)
        places = spread_places(self.tree, node, self.side)
        items = self.tree.order[places]
        values = self.comparison.tile(items, items)
        self.left -= CALL_NANOSECONDS + self.comparison.work[items].sum() ** 2
        if size <= 4 * self.side:  # a sparser sample would serve hardly any other node
            self.latest[start : start + size] = len(self.tiles)
            self.tiles.append((places, values))
        return places, values
