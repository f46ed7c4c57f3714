"""Items as points in Euclidean space, dense or sparse, and the k-means loss on them."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.graph.comparison import Comparison

TINY_SQUARE = 1e-280


class Points:
    """Rows in float64. Dense ones are centred, which keeps digits in the squared distances."""

    def __init__(self, rows: Any) -> None:
        rows = rows.astype(np.float64)
        if not is_sparse(rows):
            rows -= rows[0].copy()  # makes a constant column exactly 0
            rows -= rows.mean(axis=0)
        self.rows, self.n = rows, rows.shape[0]
        with np.errstate(over="ignore"):
            self.norms = (rows * rows).sum(axis=1)
            if not np.isfinite(self.norms.sum() * self.n):
                raise ValueError("the vectors are too large to square; scale them down")
        if self.norms.max() < TINY_SQUARE and abs(rows).max() > 0:
            raise ValueError("the vectors are too close together to square; scale them up")

    def take(self, items: Any) -> Array:
        """Some rows, dense."""
        return self.rows[items].toarray() if is_sparse(self.rows) else self.rows[items]

    def squared_distances(self, centers: Array) -> Array:
        """From each point (down) to each centre (across)."""
        squares = self.rows @ (-2 * centers.T) + np.vecdot(centers, centers)
        squares += self.norms[:, None]
        return np.maximum(squares, 0, out=squares)

    def nearest(self, centers: Array) -> Array:
        return self.squared_distances(centers).argmin(axis=1)

    def sums(self, labels: Array, count: int, items: Array | None = None) -> Array:
        """The sum of the rows of each cluster; ``labels`` belong to ``items``, by default all."""
        from scipy.sparse import csr_array

        items = np.arange(self.n) if items is None else items
        sums = csr_array((np.ones(len(items)), (labels, items)), (count, self.n)) @ self.rows
        return sums.toarray() if is_sparse(sums) else sums

    def centroids(self, labels: Array) -> Array:
        """An empty cluster's is the origin."""
        sizes = np.bincount(labels)
        return self.sums(labels, len(sizes)) / np.maximum(sizes, 1)[:, None]

    def residuals(self, labels: Array) -> Array:
        """Each point's squared distance to its cluster's centroid."""
        centers = self.centroids(labels)
        if is_sparse(self.rows):
            return self.squared_distances(centers)[np.arange(self.n), labels]
        gaps = self.rows - centers[labels]
        return np.vecdot(gaps, gaps)

    def loss(self, labels: Array) -> float:
        return float(self.residuals(labels).sum())

    @cached_property
    def total(self) -> float:
        """The loss of one cluster."""
        return self.loss(np.zeros(self.n, np.intp))


def euclidean_rows(comparison: Comparison) -> Any:
    """Dense or CSR vectors behind the similarity, or None if it has none."""
    rows = _rows(comparison)
    if is_sparse(rows):
        from scipy.sparse import csr_array

        rows = csr_array(rows, copy=True)
        rows.eliminate_zeros()  # so that equal vectors are stored alike
    return rows


def _rows(comparison: Comparison) -> Any:
    similarity, encoded = comparison.similarity, comparison.encoded
    if (vectors := similarity.vectors(encoded)) is not None:
        return vectors
    # Only dense rows have coordinates, so a dense copy of one asks on behalf of sparse rows.
    asking = encoded[:1].toarray() if is_sparse(encoded) else encoded
    rows, power = similarity.coordinates(asking) or (None, 0)
    if power != 2:
        return None
    if asking is encoded:
        return rows
    return encoded if rows is asking else None


def points_for(method: str, comparison: Comparison) -> Points:
    if (rows := euclidean_rows(comparison)) is None:
        raise ValueError(
            f"method {method!r} averages vectors, and {comparison.similarity!r} has no Euclidean "
            "ones: use 'euclidean', 'cosine' or 'tfidf', or method='stable_kmedian'"
        )
    return Points(rows)


def kmeans(rows: Any, start: Array | int, *, seed: int = 0, runs: int = 1, steps: int = 100) -> Any:
    """scikit-learn's k-means from given centres, or from ``runs`` seedings of so many, fitted.

    It stays on the calling thread, so its sums do not depend on how many there are.
    """
    from sklearn.cluster import KMeans

    k, init = (start, "k-means++") if isinstance(start, int) else (len(start), start)
    if is_sparse(rows):  # scikit-learn wants 32-bit indices
        indices = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        rows = type(rows)((rows.data, *indices), rows.shape)
    seed %= 2**32  # scikit-learn takes no larger
    with _openmp().limit(limits=1):
        return KMeans(k, init=init, n_init=runs, max_iter=steps, random_state=seed).fit(rows)


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
