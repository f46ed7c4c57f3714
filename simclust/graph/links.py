"""The sparse graph of weighted links that ``auto`` works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from simclust.arrays import Array, csr_arrays, is_sparse, to_csr
from simclust.graph import _links
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.graph.points import suits_kd_tree

NEAR_NEIGHBORS = 10
MOST_LINKS, BYTES_A_LINK = 20_000_000, 90


@dataclass(frozen=True, eq=False)
class Links:
    """Positive weights in a CSR matrix.

    A ``local`` graph links each item to a handful of others, and so follows the data's shape.
    Otherwise an item's links spread over much of its cluster.
    """

    weights: Any
    local: bool
    symmetric: bool = True

    @cached_property
    def arrays(self) -> tuple[Array, Array, Array]:
        return csr_arrays(self.weights)

    @cached_property
    def degrees(self) -> Array:
        return self.weights.sum(axis=1)

    @cached_property
    def components(self) -> Array:
        return _links.components(self.arrays, self.symmetric)


def declares_graph(comparison: Comparison) -> bool:
    """Whether the similarity is a distance, or says how many neighbours to keep."""
    declared = comparison.similarity.neighbor_count(comparison.n) is not None
    return comparison.symmetric and (declared or comparison.sign < 0)


def neighbor_count(comparison: Comparison) -> int:
    n = comparison.n
    declared = comparison.similarity.neighbor_count(n)
    # About ln n neighbours keep a cloud of points connected. In many dimensions more of an
    # item's nearest are there by chance, the more items there are. A few items get fewer.
    wanted = np.log(n) if suits_kd_tree(comparison) else min(np.cbrt(n / 5), MOST_LINKS / n)
    usual = min(max(NEAR_NEIGHBORS, round(wanted)), max(3, n // 4))
    most = min(MOST_LINKS, comparison.workers.memory // BYTES_A_LINK) // n
    return usual if declared is None else min(declared, max(usual, most))


def link_neighbors(comparison: Comparison, lists: BestLists) -> Links:
    """Weigh each item's neighbours as the similarity says, or by how near they are."""
    listed = lists.items >= 0
    values = lists.scores if listed.all() else np.where(listed, lists.scores, 0)
    weights = comparison.similarity.graph_weights(comparison.sign * values)
    local = weights is None
    if weights is None:
        if comparison.sign > 0 and comparison.similarity.bounds[0] == 0:
            listed &= lists.scores > 0
        weights = listed * _nearness(comparison, lists.scores, listed)
    weights = np.ascontiguousarray(weights, np.float64).reshape(listed.shape)
    graph = _links.undirected(np.ascontiguousarray(lists.items), weights)
    return Links(to_csr(*graph, comparison.n), local)


def _nearness(comparison: Comparison, scores: Array, listed: Array) -> Array:
    """1 / (1 + (d / median d)³), where a similarity's d is its shortfall from the best."""
    top = max(scores.max(), 0) if comparison.sign < 0 else scores.max()
    gaps = np.where(listed, top - np.where(listed, scores, 0), 0)
    typical = np.median(gaps[gaps > 0]) if gaps.any() else 1
    ratios = np.minimum(gaps / typical, 1e50)
    return 1 / (1 + ratios * ratios * ratios)


def stored_links(comparison: Comparison) -> Links | None:
    """A sparse matrix of non-negative similarities, which is its own graph."""
    stored = comparison.stored
    if not is_sparse(stored) or comparison.sign < 0 or stored.data.min(initial=0) < 0:
        return None
    weights = stored.astype(np.float64)
    rows = np.repeat(np.arange(comparison.n), np.diff(weights.indptr))
    weights.data[rows == weights.indices] = 0
    weights.eliminate_zeros()
    return Links(weights, local=False, symmetric=comparison.symmetric)
