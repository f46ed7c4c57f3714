"""Nodes of a link graph are alike if short random walks from them end in the same places."""

from typing import Any, Self

import numpy as np

from simclust.similarity import InnerProduct, check_count, is_sparse, pruned_product
from simclust_plugins.inner_products import unit_rows
from simclust_plugins.precomputed import Precomputed
from simclust_plugins.topics import TopicGraph

STAY = 0.2
MOST_STEPS = 1000
EXACT_NODES = 4096
PROFILE_NODES = 48


class Walk(TopicGraph, InnerProduct):
    """Cosine between rows of (0.8 N + 0.2 I) ** steps, for the nodes of a link graph.

    N is the links, taken both ways, divided by the square roots of both ends' degrees. Above
    4,096 nodes each row keeps its 48 largest entries after each step.
    """

    takes_pairs = True
    bounds = (0.0, 1.0)
    size_penalty = 1.0  # walks drift to hubs, so weight towards them must be discounted in full

    def __init__(self, steps: int = 3) -> None:
        self.steps = check_count("steps", steps, 1, MOST_STEPS)

    def fit(self, items: Any) -> Self:
        if getattr(items, "ndim", 0) != 2:
            raise ValueError("walk needs a square matrix of links or a networkx graph")
        if items.shape[0] != items.shape[1]:
            raise ValueError(f"a matrix of links must be square, not {items.shape}")
        self.state = {"links": _as_links(items, items.shape[1])}
        return self

    def fit_encode(self, items: Any) -> Any:
        return self._profiles(self.fit(items).state["links"])

    def encode(self, items: Any) -> Any:
        """The fitted graph's profiles or, for links from new nodes to old, one step onto them."""
        fitted = self.state["links"]
        links = _as_links(items, fitted.shape[0])
        profiles = self._profiles(fitted)
        if links.shape == fitted.shape and (links != fitted).nnz == 0:
            return profiles
        return unit_rows(links @ profiles, None)

    def _profiles(self, links: Any) -> Any:
        from scipy.sparse import csr_array, diags_array

        both = links + links.T
        degrees = both.sum(axis=1)
        linked = degrees > both.diagonal()
        scale = diags_array(linked / np.sqrt(np.where(linked, degrees, 1)))
        step = csr_array((1 - STAY) * (scale @ both @ scale) + diags_array(STAY * linked))
        if len(degrees) <= EXACT_NODES:
            profiles = step.toarray()
            step = profiles if step.nnz > profiles.size / 20 else step
            for _ in range(self.steps - 1):
                profiles = step @ profiles
            return unit_rows(profiles, None)
        profiles = csr_array(diags_array(linked * 1.0))
        for _ in range(self.steps):
            profiles = pruned_product(step, profiles, PROFILE_NODES)
        return unit_rows(profiles, None)

    def neighbor_count(self, n_items: int) -> int:
        return min(100, max(5, n_items // 2)) if n_items <= EXACT_NODES else PROFILE_NODES

    def chance(self, n_items: int) -> float:
        return 0.0


def _as_links(items: Any, nodes: int) -> Any:
    from scipy.sparse import csr_array

    checker = Precomputed()
    checker.state = {"count": nodes}
    matrix = checker.encode(items).matrix
    if (matrix.data if is_sparse(matrix) else matrix).min(initial=0) < 0:
        raise ValueError("a walk needs link weights of 0 or more; for others use 'precomputed'")
    return csr_array(matrix, dtype=np.float64)
