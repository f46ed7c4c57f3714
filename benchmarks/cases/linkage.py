"""Exact linkage."""

from functools import partial

import fastcluster
import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse import csr_matrix
from scipy.spatial.distance import squareform

import simclust as sc
from benchmarks import inputs
from benchmarks.race import Race


def _on_matrix(method: str, condensed: bool, target: float, size: float) -> Race:
    n = int(20_000 * size)
    square = sc.pairwise(inputs.blobs(n, 32)[0], "euclidean")
    flat = squareform(square, checks=False)
    form = "float64 condensed" if condensed else "float32 square"
    ours = flat if condensed else square.astype(np.float32)
    return Race(
        f"{method} linkage, matrix of {n:,} ({form})",
        lambda: sc.build_tree(ours, "precomputed_distance", method=method),
        {
            "fastcluster": lambda: fastcluster.linkage(flat, method),
            "SciPy": lambda: hierarchy.linkage(flat, method),
        },
        target,
        threads=1,
    )


def boruvka(size: float) -> Race:
    n = int(20_000 * size)
    symmetric = -sc.pairwise(inputs.blobs(n, 32)[0], "euclidean").astype(np.float32)
    skewed = symmetric + np.random.default_rng(0).random((n, n), np.float32) / 2
    return Race(
        f"Borůvka, asymmetric matrix of {n:,}",
        lambda: sc.build_tree(skewed, "precomputed", method="boruvka"),
        {"our average linkage": lambda: sc.build_tree(symmetric, "precomputed", method="average")},
        1 / 1.5,
        threads=1,
    )


def cosine(size: float) -> Race:
    vectors = inputs.blobs(int(20_000 * size), 384, spread=2)[0]
    return Race(
        f"average linkage, cosine, {len(vectors):,} × 384",
        lambda: sc.build_tree(vectors, "cosine", method="average"),
        {"fastcluster": lambda: fastcluster.linkage(vectors, "average", "cosine")},
        10,
        threads=1,
    )


def cosine_large(size: float) -> Race:
    vectors = inputs.blobs(int(100_000 * size), 384, spread=2)[0].astype(np.float32)

    def one_pass() -> None:
        for top in range(0, len(vectors), 1024):
            for left in range(0, len(vectors), 2048):
                vectors[top : top + 1024] @ vectors[left : left + 2048].T

    return Race(
        f"average linkage, cosine, {len(vectors):,} × 384",
        lambda: sc.build_tree(vectors, "cosine", method="average"),
        {"one tiled pass of X·Xᵀ": one_pass},
        1 / 1.6,
        threads=1,
    )


def graph(size: float) -> Race:
    from sknetwork.hierarchy import Paris

    links = inputs.communities(int(200_000 * size))
    return Race(
        f"average linkage, graph of {links.shape[0]:,} nodes and {links.nnz // 2:,} edges",
        lambda: sc.build_tree(links, "precomputed", method="average"),
        {"scikit-network": lambda: Paris(weights="uniform").fit(csr_matrix(links))},
        10,
        threads=1,
    )


def _on_vectors(method: str, width: int, size: float) -> Race:
    vectors = inputs.blobs(int(10_000 * size), width)[0]
    peer = fastcluster.linkage_vector if method == "single" else fastcluster.linkage
    return Race(
        f"{method} linkage, Euclidean, {len(vectors):,} × {width}",
        lambda: sc.build_tree(vectors, "euclidean", method=method),
        {"fastcluster": lambda: peer(vectors, method)},
        threads=1,
    )


CASES = {
    "average": partial(_on_matrix, "average", False, 5),
    "average_condensed": partial(_on_matrix, "average", True, 3),
    "boruvka": boruvka,
    "single": partial(_on_matrix, "single", False, 3),
    "single_condensed": partial(_on_matrix, "single", True, 2),
    "cosine": cosine,
    "cosine_large": cosine_large,
    "graph": graph,
    "average_vectors": partial(_on_vectors, "average", 32),
    "single_vectors": partial(_on_vectors, "single", 32),
    "single_plane": partial(_on_vectors, "single", 2),
}
