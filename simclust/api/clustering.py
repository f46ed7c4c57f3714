"""`cluster` and `build_tree`."""

from typing import Any

from simclust.api.request import Request
from simclust.api.steps import find_clusters, grow_tree
from simclust.graph.comparison import compare
from simclust.graph.workers import Workers
from simclust.result import Clustering
from simclust.tree import Tree


def cluster(
    data: Any,
    similarity: Any = None,
    *,
    k: int | None = None,
    threshold: float | None = None,
    method: str = "auto",
    neighbors: int | None = None,
    ids: Any = None,
    **options: Any,
) -> Clustering:
    """Cluster the items.

    Parameters
    ----------
    data : Dataset, array, sparse matrix, DataFrame, Series, mapping or list of items
    similarity : str or Similarity
        May be left out for a Dataset from `read`.
    k : int, optional
        The number of clusters. With neither k nor threshold, ``auto`` chooses it.
    threshold : float, optional
        Keep the merges at or past this value, in the similarity's own units.
    method : str
        ``auto``, or a named algorithm, which runs exactly and on the full similarity.
    neighbors : int, optional
        Keep only this many best neighbours of each item.
    ids : sequence, optional

    Other Parameters
    ----------------
    min_cluster_size : int
        Pass over smaller branches when cutting, and attach their items to the best cluster.
    reassign : bool, "mean" or "median"
        Move every item once to the cluster of best mean (True) or median similarity.
    symmetrize : "max", "min" or "mean"
    sample : int or float
        Build on this many items, or this share, and place the rest by ``voters`` neighbours.
    approximate : bool
        Force or forbid the approximate search for neighbours.
    random_state : int
    n_jobs, progress, client, memory_limit, checkpoint
        Threads, progress bars, a Dask client, a cap such as "8GB", and a folder to resume from.
    **options
        The method's own.

    Examples
    --------
    >>> cluster([[0, 0], [0, 1], [9, 9], [9, 8]], "euclidean", k=2).labels.tolist()
    [0, 0, 1, 1]
    """
    workers = _take_workers(options)
    request = Request.parse(method, k=k, threshold=threshold, neighbors=neighbors, **options)
    dataset, comparison = compare(
        data, request.similarity_for(data, similarity), ids=ids, workers=workers, adapt=request.auto
    )
    labels, tree, strengths = find_clusters(comparison, request)
    workers.finish()
    return Clustering(dataset, comparison, labels, method, tree, strengths=strengths)


def build_tree(
    data: Any,
    similarity: Any = None,
    *,
    method: str = "auto",
    neighbors: int | None = None,
    ids: Any = None,
    **options: Any,
) -> Tree:
    """Build the hierarchy. The arguments are those of `cluster`; ``k`` only sets defaults.

    Examples
    --------
    >>> build_tree([[0], [1], [5]], "euclidean", method="single").heights.tolist()
    [1.0, 4.0]
    """
    workers = _take_workers(options)
    request = Request.parse(method, neighbors=neighbors, **options)
    request.check_for_tree()
    _, comparison = compare(
        data, request.similarity_for(data, similarity), ids=ids, workers=workers, adapt=request.auto
    )
    tree = grow_tree(comparison, request)
    workers.finish()
    return tree


def _take_workers(options: dict[str, Any]) -> Workers:
    return Workers(**{name: options.pop(name) for name in Workers.options() if name in options})
