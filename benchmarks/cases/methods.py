"""The methods for noisy data, against FasterPAM and SciPy's average linkage."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

import simclust as sc
from benchmarks.race import Race

K = 10


def blobs(n: int) -> np.ndarray:
    """Ten overlapping Gaussians in 16 dimensions."""
    rng = np.random.default_rng(0)
    return 1.5 * rng.normal(size=(K, 16))[rng.integers(K, size=n)] + rng.normal(size=(n, 16))


def stable_kmedian(factor: float) -> Race:
    import kmedoids

    matrix = squareform(pdist(blobs(n := int(10_000 * factor))).astype(np.float32))
    return Race(
        job=f"stable_kmedian with only k, matrix of {n:,}",
        ours=lambda: sc.cluster(matrix, "precomputed_distance", k=K, method="stable_kmedian"),
        peers={"FasterPAM": lambda: kmedoids.fasterpam(matrix, K, random_state=0)},
    )


def tree(method: str, target: float, factor: float) -> Race:
    condensed = pdist(blobs(n := int(5_000 * factor)))
    matrix = squareform(condensed)
    return Race(
        job=f"{method}, matrix of {n:,}",
        ours=lambda: sc.build_tree(matrix, "precomputed_distance", method=method, k=K),
        peers={"SciPy average linkage": lambda: linkage(condensed, "average")},
        target=target,
    )


def million(factor: float, **options: object) -> Race:
    points = blobs(n := int(1_000_000 * factor))
    return Race(
        job=f"{', '.join(f'{key}={value}' for key, value in options.items())}, {n:,} vectors",
        ours=lambda: sc.cluster(points, "euclidean", k=K, **options),
        limit=60,
    )


CASES: dict[str, Callable[[float], Race]] = {
    "stable_kmedian": stable_kmedian,
    "shared_neighbor": partial(tree, "shared_neighbor", 0.1),
    "robust": partial(tree, "robust", 0.01),
    "landmark": partial(million, method="landmark"),
    "sample": partial(million, method="average", sample=2000),
}
