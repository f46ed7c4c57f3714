"""`diagnose` against SciPy's average linkage, and a profile against the scikit-learn loop."""

from collections.abc import Callable

from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

import simclust as sc
from benchmarks.race import Race


def _diagnose(size: float, spread: float, classes: str) -> Race:
    n = round(10_000 * size)
    points, labels = make_blobs(n, 20, centers=10, cluster_std=spread, random_state=0)
    distances = pdist(points)
    matrix = squareform(distances)
    return Race(
        job=f"diagnose a matrix of {n:,} items in 10 {classes} classes",
        ours=lambda: sc.diagnose(matrix, "precomputed_distance", labels=labels),
        peers={"SciPy average linkage": lambda: linkage(distances, "average")},
        target=0.1,
    )


def profile(size: float) -> Race:
    n = round(20_000 * size)
    points, _ = make_blobs(n, 50, centers=6, cluster_std=4, random_state=0)

    def loop() -> list[float]:
        fits = (KMeans(k, random_state=0).fit_predict(points) for k in range(2, 11))
        return [silhouette_score(points, labels) for labels in fits]

    return Race(
        job=f"clusterability for k = 2..10 on {n:,} × 50",
        ours=lambda: sc.clusterability(points),
        peers={"scikit-learn KMeans and silhouette_score": loop},
    )


CASES: dict[str, Callable[[float], Race]] = {
    "diagnose": lambda size: _diagnose(size, 6, "overlapping"),
    "diagnose_close": lambda size: _diagnose(size, 2.5, "nearly separated"),
    "clusterability": profile,
}
