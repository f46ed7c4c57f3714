"""Average linkage, and Borůvka merging of directed cycles."""

from typing import Any

import numpy as np

from simclust.arrays import Array, csr_arrays, is_sparse
from simclust.dataset import Condensed
from simclust.graph.comparison import Comparison
from simclust.graph.dense import WAY_OUT, matrix_bytes, value_matrix
from simclust.hierarchy._graph_rows import GraphRows
from simclust.hierarchy._matrix_rows import MatrixRows
from simclust.hierarchy.mean_vectors import link_vectors
from simclust.tree import Scale, Tree

Edges = tuple[Array, Array, Array]

ROWS_HELD = 0.5  # at worst, as a share of the matrix: every item pairs up before any pair merges
SMALL_MATRIX = {"dense": 2**25, "sparse": 2**31}  # bytes below which a matrix is the faster way


def cycle_linkage(comparison: Comparison) -> Tree:
    """Point each cluster at the one of highest mean similarity, and merge the cycles.

    For a symmetric similarity this is average linkage. A cycle merges at the strength of its
    weakest link, lowered to that of the merges below it. Ties go to the cluster that points here
    in the current chain, then to the one with the lowest item. Absent pairs of a sparse graph
    count as 0, and parts with no link stay a forest.

    Notes
    -----
    O(n²) time. Every strongly stable cluster is a node; under a symmetric similarity, every
    weakly stable one (Balcan, Blum and Vempala 2008).
    """
    similarity = comparison.similarity
    first, second, scores = _merges(comparison) if comparison.n > 1 else np.empty((3, 0))
    low, high = np.sort(np.multiply(similarity.bounds, comparison.sign))
    scores = np.clip(scores, low, high).astype(similarity.dtype)
    return Tree.from_edges(
        comparison.ids, first, second, scores, Scale.of(similarity), in_order=True
    )


def _merges(comparison: Comparison) -> Edges:
    stored, workers, n = comparison.stored, comparison.workers, comparison.n
    size = matrix_bytes(comparison)
    if is_sparse(stored):
        if comparison.sign < 0 and lacks_pairs(stored):
            raise ValueError(
                "some distances are absent, so infinite, and have no mean; "
                "use method='auto' or 'single'"
            )
        if comparison.sign > 0 and stored.data.min(initial=0) >= 0:
            return link_graph(stored, comparison.symmetric)
    elif isinstance(stored, Condensed):
        workers.require(ROWS_HELD * size, f"average linkage of {n:,} items", WAY_OUT)
        return link_matrix(stored, True, comparison.sign)
    vectors = comparison.similarity.vectors(comparison.encoded)
    small = SMALL_MATRIX["sparse" if is_sparse(vectors) else "dense"]
    if vectors is not None and size > min(small, workers.memory / (1 + ROWS_HELD)):
        return link_vectors(vectors, workers)
    values = value_matrix(comparison, copies=1 + ROWS_HELD)
    return link_matrix(values, comparison.symmetric, comparison.sign)


def lacks_pairs(graph: Any) -> bool:
    return np.not_equal(*graph.tocoo().coords).sum() < graph.shape[0] * (graph.shape[0] - 1)


def link_matrix(
    values: Array | Condensed, symmetric: bool, sign: int = 1, sizes: Array | None = None
) -> Edges:
    """The merges for a matrix of mean values between clusters of the given sizes."""
    flat = values.values if isinstance(values, Condensed) else values.ravel()
    sizes = np.ones(len(values)) if sizes is None else sizes
    single, condensed = flat.dtype == np.float32, isinstance(values, Condensed)
    clusters = MatrixRows(flat.view(np.uint8), single, condensed, sign, sizes)
    clusters.link(symmetric)
    return clusters.edges()


def link_graph(graph: Any, symmetric: bool, sizes: Array | None = None) -> Edges:
    """The merges for a CSR graph of non-negative weights, summed between clusters."""
    clusters = GraphRows(*csr_arrays(graph), np.ones(graph.shape[0]) if sizes is None else sizes)
    clusters.link(symmetric)
    return clusters.edges()
