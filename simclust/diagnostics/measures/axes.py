"""Principal axes, and the lower bounds on the k-means loss that they give."""

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.diagnostics.measures.optima import TIE, Line
from simclust.graph.workers import Workers
from simclust.partition.points import Points

FULL_DECOMPOSITION = 1000  # points or columns; above both, only the leading axes are found
MOST_LINES = 64


def principal_coordinates(points: Points, count: int) -> Array:
    """The centred points along their leading axes, widest first: at least ``count``, or all."""
    rows, (n, width) = points.rows, points.rows.shape
    mean = rows.mean(axis=0)
    if min(n, width) > max(FULL_DECOMPOSITION, count + 1):
        from scipy.sparse.linalg import aslinearoperator, svds

        offset = aslinearoperator(np.ones((n, 1))) @ aslinearoperator(mean[None])
        left, values, _ = svds(aslinearoperator(rows) - offset, count, rng=0)
        return (left * values)[:, np.argsort(-values)]
    count = max(count, MOST_LINES)
    gram = rows.T @ rows if width <= n else rows @ rows.T
    gram = gram.toarray() if is_sparse(gram) else gram
    if width > n:
        return gram_coordinates(gram, count)
    axes = np.linalg.eigh(gram - n * np.outer(mean, mean))[1][:, ::-1][:, :count]
    return rows @ axes - mean @ axes


def gram_coordinates(gram: Array, count: int) -> Array:
    """Centred points with these inner products, as nearly as ``count`` axes allow."""
    gram = gram - gram.mean(axis=0)
    values, vectors = np.linalg.eigh(gram - gram.mean(axis=1, keepdims=True))
    return (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :count]


def loss_floors(points: Points, coordinates: Array, most: int, workers: Workers) -> Array:
    """``[k]`` is at most the optimal loss of k clusters.

    The loss adds up over orthogonal axes, and is no less than each one's own optimum. And k
    centroids span k − 1 axes, so the spread along all others remains.
    """
    by_line = workers.run(lambda values: Line(values, most).table[1:, -1], coordinates.T)
    spreads = np.pad(np.vecdot(coordinates.T, coordinates.T), (1, most))
    floors = np.maximum(np.sum(by_line, axis=0), points.total - np.cumsum(spreads)[:most])
    return np.append(np.inf, (floors - TIE * points.norms.sum()).clip(0))
