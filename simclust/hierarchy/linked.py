"""Average linkage on a neighbour graph, with its components joined by the similarity itself."""

import numpy as np

from simclust.arrays import Array, groups_of, is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.dense import value_matrix
from simclust.graph.links import Links, link_neighbors, neighbor_count
from simclust.graph.neighbors import find_neighbors
from simclust.hierarchy.average import Edges, link_graph, link_matrix
from simclust.hierarchy.single import single_linkage
from simclust.tree import Scale, Tree
from simclust.tree.regraft import merge_edges

# Mean weights span many orders of magnitude, so a height is ln(strongest merge / this one).
LOG_WEIGHT = Scale("log link weight", is_distance=True)
SAMPLED_MEMBERS = 24
MOST_SAMPLED = 3000


def linked_tree(comparison: Comparison, links: Links) -> Tree:
    first, second, means = link_graph(links.weights, links.symmetric)
    floor = means[means > 0].min(initial=1)
    levels = np.log(np.where(means > 0, means, floor / 2))
    levels -= levels.max(initial=-np.inf)
    if len(means) < comparison.n - 1 and (links.symmetric or not is_sparse(comparison.stored)):
        joins = _join_components(comparison, links.components)
        # Their values are in other units, so only their order is kept, above every other merge.
        above = (
            levels.min(initial=0)
            - 1
            - np.argsort(np.argsort(-joins[2], kind="stable")) / max(len(joins[2]), 1)
        )
        first, second, levels = map(
            np.concatenate, zip((first, second, levels), (*joins[:2], above), strict=True)
        )
    return Tree.from_edges(comparison.ids, first, second, levels, LOG_WEIGHT, in_order=True)


def _join_components(comparison: Comparison, components: Array) -> Edges:
    """Merges of the components, in order, except between parts with no similarity at all."""
    parts = groups_of(components)
    if is_sparse(comparison.stored):
        first, second, scores = merge_edges(single_linkage(comparison))
        crossing = components[first] != components[second]
        first, second, scores = first[crossing], second[crossing], scores[crossing]
    elif len(parts) > MOST_SAMPLED and 2 * len(parts) <= comparison.n:
        leaders = np.array([part[0] for part in parts])
        among = comparison.take(leaders)
        lists = find_neighbors(among, min(neighbor_count(among), among.n - 1))
        first, second, scores = merge_edges(linked_tree(among, link_neighbors(among, lists)))
        return tuple(
            side[np.isfinite(scores)] for side in (leaders[first], leaders[second], scores)
        )  # type: ignore[return-value]
    else:
        first, second, scores = _link_samples(
            comparison, sorted(parts, key=len)[::-1][:MOST_SAMPLED]
        )
    related = np.isfinite(scores) & ((scores != 0) | (comparison.sign < 0))
    return first[related], second[related], scores[related]


def _link_samples(comparison: Comparison, parts: list[Array]) -> Edges:
    each = int(np.clip(MOST_SAMPLED // 3 // len(parts), 1, SAMPLED_MEMBERS))
    samples = [part[:: -(-len(part) // each)] for part in parts]
    counts = np.array([len(sample) for sample in samples])
    values, starts = (
        value_matrix(comparison.take(np.concatenate(samples))),
        np.cumsum(counts) - counts,
    )
    means = np.add.reduceat(np.add.reduceat(values, starts, axis=1), starts) / np.outer(
        counts, counts
    )
    sizes, leaders = np.array([(len(part), part[0]) for part in parts]).T
    first, second, scores = link_matrix(means, comparison.symmetric, comparison.sign, sizes)
    return leaders[first], leaders[second], scores
