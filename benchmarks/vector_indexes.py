"""Time and recall of libraries for approximate neighbours: python -m benchmarks.vector_indexes [N]

All run on one thread, since only that makes the graph-based ones repeatable.
"""

import sys
import time

import numpy as np
from pynndescent import NNDescent
from usearch.index import Index

import simclust as sc
from benchmarks import inputs
from simclust.graph.vector_index import index_candidates
from simclust.graph.workers import Workers


def with_usearch(points: np.ndarray) -> np.ndarray:
    index = Index(ndim=points.shape[1], metric="l2sq")
    index.add(np.arange(len(points)), points, threads=1)
    return index.search(points, 21, threads=1).keys


SEARCHES = {
    "faiss, inverted file": lambda points: index_candidates(points, 20, 0, Workers(1)),
    "usearch": with_usearch,
    "pynndescent": lambda points: NNDescent(
        points, n_neighbors=21, random_state=0, n_jobs=1
    ).neighbor_graph[0],
}

if __name__ == "__main__":
    points = inputs.blobs(int(sys.argv[1]) if sys.argv[1:] else 100_000, 64, spread=1.5)[0].astype(
        "f4"
    )
    exact = sc.neighbor_graph(points, "euclidean", neighbors=10).indices.reshape(-1, 10)
    for name, search in SEARCHES.items():
        search(points[:3000])  # compiles
        start = time.perf_counter()
        found = search(points)
        seconds, recall = (
            time.perf_counter() - start,
            (exact[:, :, None] == found[:, None]).any(2).mean(),
        )
        print(f"| {name} | {seconds:.1f} s | {recall:.2f} |", flush=True)
