"""Average linkage for inner products, without a matrix of pairs."""

from typing import Any

import numpy as np

from simclust.arrays import Array, csr_arrays, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.graph.workers import Workers
from simclust.hierarchy._mean_vectors import CANDIDATES, DenseMeans, SparseMeans
from simclust.similarity import InnerProduct


def link_vectors(vectors: Any, workers: Workers) -> tuple[Array, Array, Array]:
    """The merges of average linkage on the rows' inner products.

    Candidates come from single-precision BLAS and are scored again in double precision; where
    single precision cannot tell them apart, the search is repeated in double.
    """
    n, width = vectors.shape
    sparse = is_sparse(vectors)
    entries = vectors.nnz if sparse else vectors.size
    workers.require(24 * entries + 1000 * n, f"average linkage of {n:,} vectors", "use sample=")
    # A power of two changes no digit, and keeps single precision from overflowing.
    scale = 2.0 ** np.frexp(max(vectors.max(), -vectors.min()))[1]
    means = vectors.astype(float) / scale if sparse else np.divide(vectors, scale, dtype=float)
    largest = (means.multiply(means).sum(axis=1) if sparse else np.vecdot(means, means)).max()
    rounding = largest * (2 + width**0.5)
    clusters: Any = (
        SparseMeans(*csr_arrays(means), width, rounding * 2.0**-52)
        if sparse
        else DenseMeans(means, rounding * 2.0**-52)
    )
    screen = None if sparse else _Screen(clusters, means, rounding * 2.0**-24)
    local = workers.local()
    with workers.bar("Linking", n - 1) as advance:
        while len(live := clusters.live()) > 1:
            unsure = clusters.unsure()
            if screen is not None:
                unsure = screen.search(unsure, live, workers if len(live) == n else local)
            if len(unsure):
                items, scores = _search(clusters.vectors(live), live.searchsorted(unsure), local)
                clusters.set_candidates(unsure, live[items], _bounds(scores, len(live)))
            advance(clusters.link(True))
    first, second, strengths = clusters.edges()
    return first, second, strengths * scale * scale


class _Screen:
    """The live clusters' means in single precision, packed without gaps."""

    def __init__(self, clusters: DenseMeans, means: Array, error: float) -> None:
        self.clusters, self.error = clusters, error
        self.packed = means.astype(np.float32)
        self.owner, self.place = np.arange(len(means)), np.arange(len(means))
        self.seen = 0

    def search(self, unsure: Array, live: Array, workers: Workers) -> Array:
        """Find candidates; return the clusters for which this precision is not enough."""
        self._catch_up(live)
        unsure = unsure[np.argsort(self.place[unsure])]
        items, scores = _search(self.packed[: len(live)], self.place[unsure], workers)
        bounds = _bounds(scores, len(live)) + self.error
        self.clusters.set_candidates(unsure, self.owner[items], bounds)
        return np.sort(unsure[scores[:, 0] - self.error < bounds])

    def _catch_up(self, live: Array) -> None:
        kept, gone, _ = (log[self.seen :] for log in self.clusters.edges())
        self.seen += len(gone)
        holes = self.place[gone][self.place[gone] < len(live)]
        movers = live[self.place[live] >= len(live)]
        self.owner[holes], self.place[movers] = movers, holes
        changed = np.setdiff1d(np.concatenate([kept, movers]), gone)
        self.packed[self.place[changed]] = self.clusters.vectors(changed)


def _search(vectors: Any, rows: Array, workers: Workers) -> tuple[Array, Array]:
    product, count = InnerProduct(), vectors.shape[0]
    product.dtype = vectors.dtype
    comparison = Comparison(product, vectors, range(count), workers)
    size = min(CANDIDATES, count - 1)
    if 2 * len(rows) > count:  # the symmetric pass over everything is cheaper
        lists = exact_lists(comparison, size)
        return lists.items[rows], lists.scores[rows]
    lists = exact_lists(comparison.between(rows), size, own=rows)
    return lists.items, lists.scores


def _bounds(scores: Array, live: int) -> Array:
    """No unlisted cluster beats the last listed one."""
    return scores[:, -1] if live - 1 > CANDIDATES else np.full(len(scores), -np.inf)
