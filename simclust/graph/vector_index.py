"""Likely neighbours of dense vectors, from an inverted-file index (faiss)."""

from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.graph.workers import Workers

PROBES = 12
SHARD = 4096


def index_candidates(points: Array, count: int, seed: int, workers: Workers) -> Array:
    """About the ``count`` nearest of each point, among the cells closest to it."""
    import faiss

    n, width = points.shape
    centered = points - points.mean(axis=0)
    scaled = (centered / (np.abs(centered).max() or 1)).astype(np.float32)
    del centered
    cells = max(1, min(int(2 * n**0.5), n // 40))
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, cells)
    index.cp.seed, index.cp.niter, index.cp.max_points_per_centroid = seed % 2**31, 6, 40
    index.cp.min_points_per_centroid, index.nprobe = 1, PROBES

    def alone(function: Any) -> Any:
        # OpenMP's thread count belongs to the calling thread; one keeps results repeatable.
        def call(task: Any) -> Any:
            before = faiss.omp_get_max_threads()
            faiss.omp_set_num_threads(1)
            try:
                return function(task)
            finally:
                faiss.omp_set_num_threads(before)

        return call

    workers.run(alone(index.train), [scaled])
    shards = [slice(start, start + SHARD) for start in range(0, n, SHARD)]
    located = workers.run(
        alone(lambda shard: index.quantizer.search(scaled[shard], min(PROBES, cells))),
        shards,
        "Indexing",
    )
    gaps, nearest = (np.concatenate(parts) for parts in zip(*located, strict=True))
    homes = np.ascontiguousarray(nearest[:, 0])
    workers.run(
        alone(lambda _: index.add_core(n, faiss.swig_ptr(scaled), None, faiss.swig_ptr(homes))),
        [None],
    )
    # Queries from one cell scan the same cells, which then stay in the cache.
    order, found = np.argsort(homes, kind="stable"), np.empty((n, count + 1), np.intc)
    index.nprobe = nearest.shape[1]

    def search(shard: slice) -> None:
        rows = order[shard]
        found[rows] = index.search_preassigned(scaled[rows], count + 1, nearest[rows], gaps[rows])[
            1
        ]

    workers.run(alone(search), shards, "Searching")
    return found
