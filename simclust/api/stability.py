"""The graphs behind the ``stable_*`` methods."""

from typing import Any

import numpy as np

from simclust.checks import check_at_least, check_count
from simclust.graph.comparison import compare
from simclust.graph.workers import Workers
from simclust.partition.bitsets import sharing_graph, threshold_graph, unpack
from simclust.partition.distances import ceiling_of
from simclust.result import Clustering

BYTES_AN_EDGE = 300


def stability_graphs(
    data: Any,
    similarity: Any = None,
    *,
    tau: float | None = None,
    b: int | None = None,
    ids: Any = None,
    **resources: Any,
) -> tuple[Any, Any]:
    """The threshold graph G and the shared-neighbour graph H, as networkx graphs on the IDs.

    Parameters
    ----------
    data : Clustering, or data as for `cluster`
        A result supplies its items, similarity, tau and b, and gives each node a ``cluster``. If
        it used no b, a tenth of the mean cluster size is taken.
    tau : float
        G joins items within this distance. For a similarity that is the largest K minus K.
    b : int
        H joins items with more than b common neighbours in G. An item counts as its own
        neighbour, though neither graph shows self-loops.

    Examples
    --------
    >>> G, H = stability_graphs([[0], [1], [2], [9]], "euclidean", tau=1, b=1)
    >>> list(G.edges), list(H.edges)
    ([(0, 1), (1, 2)], [(0, 1), (1, 2)])
    """
    import networkx as nx

    if isinstance(data, Clustering):
        comparison, known = data.comparison, data.details
        tau = known.get("tau") if tau is None else tau
        b = known.get("b") if b is None else b
        b = max(1, len(data) // (10 * data.n_clusters)) if b is None else b
        marks = [{"cluster": label} for label in data.labels.tolist()]
    else:
        _, comparison = compare(data, similarity, ids=ids, workers=Workers.of(resources))
        known, marks = {}, [{}] * comparison.n
    if not comparison.symmetric:
        raise ValueError(
            f"G and H need a symmetric similarity, and {comparison.similarity!r} is not; "
            "pass a symmetrized matrix as 'precomputed'"
        )
    if tau is None or b is None:
        raise ValueError("give tau and b, or a result whose details have a tau")
    tau, b = check_at_least("tau", tau, 0), check_count("b", b, 0)
    n, workers, names = comparison.n, comparison.workers, list(comparison.ids)
    workers.require(3 * n * n, f"comparing the neighbours of {n:,} items", "use fewer items")
    ceiling = known["ceiling"] if "ceiling" in known else ceiling_of(comparison)
    near = threshold_graph(comparison, tau, ceiling)
    matrices = unpack(near, n), sharing_graph(near, b + 1, workers)
    edges = sum(map(np.count_nonzero, matrices)) // 2
    workers.require(BYTES_AN_EDGE * edges, f"keeping {edges:,} edges in networkx", "lower tau")
    graphs = nx.Graph(tau=tau), nx.Graph(tau=tau, b=b)
    for graph, matrix in zip(graphs, matrices, strict=True):
        graph.add_nodes_from(zip(names, marks, strict=True))
        for x, row in enumerate(matrix):
            later = np.flatnonzero(row[x + 1 :]) + x + 1
            graph.add_edges_from((names[x], names[y]) for y in later.tolist())
    return graphs
