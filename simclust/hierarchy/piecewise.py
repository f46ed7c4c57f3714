"""Average linkage down to a threshold, one connected piece at a time.

A merge at or past the threshold needs a pair at or past it, so no such merge leaves a connected
component of those pairs. Each component is linked on its own, and the rest stays a forest.
"""

from dataclasses import replace

import numpy as np

from simclust.arrays import Array, groups_of, spread
from simclust.graph.comparison import Comparison
from simclust.graph.dense import matrix_bytes
from simclust.graph.exact import exact_lists
from simclust.graph.identical import distinct
from simclust.graph.neighbors import affordable, find_neighbors
from simclust.hierarchy.average import ROWS_HELD, Edges, cycle_linkage
from simclust.hierarchy.single import single_linkage
from simclust.tree import Scale, Tree
from simclust.tree.regraft import extend, merge_edges

NEIGHBORS = 15
SAMPLE = 4000
SMALL_PIECE = 256


def fits_whole(comparison: Comparison) -> bool:
    """Whether exact linkage of all the items is affordable, in time and in memory."""
    if comparison.stored is not None:
        return True
    needs_matrix = comparison.similarity.vectors(comparison.encoded) is None
    size = needs_matrix * (1 + ROWS_HELD) * matrix_bytes(comparison)
    return affordable(comparison) and size <= comparison.workers.memory


def piecewise_linkage(
    comparison: Comparison,
    threshold: float,
    neighbors: int | None,
    approximate: bool | None,
    seed: int,
) -> Tree:
    if (
        comparison.symmetric
        and not approximate
        and (approximate is False or affordable(comparison))
    ):
        pieces = single_linkage(comparison).cut(threshold=threshold)
    else:
        pieces = _neighbor_components(
            comparison, threshold, neighbors or NEIGHBORS, approximate, seed
        )
    groups = [members for members in groups_of(pieces) if len(members) > 1]
    comparison.details["pieces"] = len(groups)
    alone = replace(comparison, workers=replace(comparison.workers.local(), n_jobs=1))
    small = [members for members in groups if len(members) <= SMALL_PIECE]
    edges = comparison.workers.run(lambda members: _link(alone, members, False), small, "Linking")
    edges += [
        _link(comparison, group, approximate is not False)
        for group in groups
        if len(group) > SMALL_PIECE
    ]
    none = np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, comparison.similarity.dtype)
    first, second, scores = map(np.concatenate, zip(none, *edges, strict=True))
    return Tree.from_edges(comparison.ids, first, second, scores, Scale.of(comparison.similarity))


def _neighbor_components(
    comparison: Comparison, threshold: float, size: int, approximate: bool | None, seed: int
) -> Array:
    comparison.details.update(exact=False, neighbors=size)
    firsts, kind = distinct(comparison)
    if len(firsts) == 1:
        return kind
    lists = find_neighbors(
        comparison.take(firsts), min(size, len(firsts) - 1), approximate, seed, rough=True
    )
    passing = lists.scores >= np.array(comparison.sign * threshold, comparison.similarity.dtype)
    return lists.components(passing)[kind]


def _link(comparison: Comparison, members: Array, may_sample: bool) -> Edges:
    piece = comparison.take(members)
    if may_sample and len(members) > SAMPLE and not fits_whole(piece):
        comparison.details.update(exact=False, sample=SAMPLE)
        sample = spread(len(members), SAMPLE)
        nearest = exact_lists(piece.between(None, sample), 1)
        tree = extend(
            cycle_linkage(piece.take(sample)),
            piece.ids,
            sample,
            nearest.items[:, 0],
            nearest.scores[:, 0],
        )
    else:
        tree = cycle_linkage(piece)
    first, second, scores = merge_edges(tree)
    return members[first], members[second], scores
