"""Similarities as a matrix or a neighbour graph."""

from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.checks import as_seed, check_count
from simclust.dataset import as_new_items
from simclust.graph.comparison import Comparison, compare
from simclust.graph.dense import value_matrix
from simclust.graph.neighbors import find_neighbors
from simclust.graph.workers import Workers


def pairwise(
    data: Any, similarity: Any = None, *, other: Any = None, ids: Any = None, **resources: Any
) -> Array:
    """The matrix whose ``[i, j]`` is K(item i, item j); distances for a distance.

    With ``other``, its items are the columns, encoded with the state fitted on ``data``.

    Examples
    --------
    >>> pairwise([[0, 0], [3, 4]], "euclidean").tolist()
    [[0.0, 5.0], [5.0, 0.0]]
    """
    workers = Workers.of(resources)
    dataset, comparison = compare(data, similarity, ids=ids, workers=workers)
    way_out = "use neighbor_graph"
    if other is None:
        matrix = value_matrix(comparison, way_out=way_out)
    else:
        takes_pairs = comparison.similarity.takes_pairs
        new = comparison.against(as_new_items(other, dataset, pairwise=takes_pairs))
        if takes_pairs:
            matrix = value_matrix(new, way_out=way_out).T
        else:
            turned = Comparison(
                new.similarity, new.queries, new.query_ids, workers, new.encoded, new.ids
            )
            matrix = value_matrix(turned, way_out=way_out)
    workers.finish()
    return np.array(matrix) if matrix is comparison.stored else matrix


def neighbor_graph(
    data: Any,
    similarity: Any = None,
    *,
    neighbors: int,
    approximate: bool | None = False,
    random_state: Any = None,
    ids: Any = None,
    **resources: Any,
) -> Any:
    """A CSR matrix whose row i holds the values of item i's best ``neighbors`` others.

    Ties go to the lowest index, and a stored 0 is a neighbour. The search is exact unless
    ``approximate`` is True, or is None and all pairs would take long.
    """
    workers = Workers.of(resources)
    _, comparison = compare(data, similarity, ids=ids, workers=workers)
    graph = value_graph(comparison, neighbors, approximate, as_seed(random_state))
    workers.finish()
    return graph


def value_graph(comparison: Comparison, neighbors: int, approximate: bool | None, seed: int) -> Any:
    size = check_count("neighbors", neighbors, 1, comparison.n - 1)
    lists = find_neighbors(comparison, size, approximate, seed)
    graph = lists.to_csr((comparison.sign * lists.scores).astype(comparison.similarity.dtype))
    graph.sort_indices()
    return graph
