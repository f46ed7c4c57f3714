"""The steps from a comparison to a tree and to labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from simclust.api import auto
from simclust.api.auto.to_threshold import link_to_threshold
from simclust.api.methods import find_method
from simclust.api.request import Request
from simclust.api.similarities import value_graph
from simclust.arrays import Array, renumber
from simclust.checks import check_count
from simclust.graph.comparison import Comparison
from simclust.graph.exact import exact_lists
from simclust.graph.stored import both_ways, on_stored, symmetrized
from simclust.partition.distances import draw
from simclust.partition.placement import place
from simclust.partition.reassign import reassign
from simclust.tree import Scale, Tree
from simclust.tree.cuts import cut_past_small
from simclust.tree.regraft import extend, regraft, similar_stayers

Found = tuple[Array, Tree | None, Array | None]  # labels, tree, membership strengths


def grow_tree(comparison: Comparison, request: Request) -> Tree:
    if (members := _draw_sample(comparison, request)) is not None:
        tree = grow_tree(comparison.take(members), replace(request, sample=None))
        return _graft_rest(comparison, tree, members, request.voters)[0]
    comparison = _prepare(comparison, request)
    return auto.build(comparison, request) if request.auto else _run(comparison, request)


def find_clusters(comparison: Comparison, request: Request) -> Found:
    if request.k is not None:
        check_count("k", request.k, 1, comparison.n)
    if request.threshold is not None:
        Scale.of(comparison.similarity).check(request.threshold)
    if not (request.auto or request.flat or request.k or request.threshold is not None):
        raise ValueError(f"method {request.method!r} needs k or threshold; 'auto' can choose k")
    if (members := _draw_sample(comparison, request)) is not None:
        return _cluster_sample(comparison, request, members)
    comparison = _prepare(comparison, request)
    if request.auto:
        return auto.cluster(comparison, request)
    if request.flat:
        tree, cut = None, _run(comparison, request)
    else:
        tree = _run(comparison, request)
        cut = tree.cut(request.k, request.threshold)
    if request.min_cluster_size:
        cut = _set_small_aside(tree, cut, request)
    labels, rule = cut, "median" if request.reassign == "median" else "mean"
    if request.min_cluster_size:
        labels = reassign(comparison, labels, rule, np.flatnonzero(labels < 0))
    if request.reassign:
        labels = reassign(comparison, labels, rule)
    if tree is not None and (labels != cut).any():
        tree = regraft(tree, labels, similar_stayers(comparison, cut, labels))
    return renumber(labels), tree, None


def _prepare(comparison: Comparison, request: Request) -> Comparison:
    comparison.details.setdefault("exact", True)
    if request.neighbors is not None and not request.auto:
        graph = value_graph(
            comparison, request.neighbors, request.approximate or False, request.seed
        )
        if comparison.symmetric:
            better = "max" if comparison.sign > 0 else "min"
            graph = both_ways(graph, better, -comparison.sign * np.inf)
        comparison = on_stored(comparison, graph)
    return symmetrized(comparison, request.symmetrize) if request.symmetrize else comparison


def _run(comparison: Comparison, request: Request) -> Any:
    """A Tree or, from a flat method, labels."""
    name = request.method
    if name == "auto" and request.threshold is not None:
        return link_to_threshold(comparison, request, request.threshold)
    method = find_method(name)
    common: dict[str, Any] = {"k": request.k, "random_state": request.seed}
    if method.flat:
        common["threshold"] = request.threshold
        for key in ("k", "threshold"):
            if common[key] is not None and key not in method.parameters:
                raise ValueError(f"method {name!r} takes no {key}")
    return method.run(name, comparison, common, request.options)


def _set_small_aside(tree: Tree | None, labels: Array, request: Request) -> Array:
    least = request.min_cluster_size or 1
    if tree is not None and request.k is not None:
        labels = cut_past_small(tree, request.k, least)
    large = np.bincount(labels + 1)[labels + 1] >= least
    kept = renumber(np.where(large, labels, -1))
    if kept.max() + 1 < (request.k or 1):
        raise ValueError(
            f"only {kept.max() + 1} clusters have {least} items or more; lower min_cluster_size"
        )
    return kept


def _draw_sample(comparison: Comparison, request: Request) -> Array | None:
    size, n = request.sample, comparison.n
    if size is None:
        return None
    if isinstance(size, float | np.floating) and 0 < size <= 1:
        size = max(round(size * n), request.k or 1)
    size = check_count("sample", size, request.k or 1)
    if size >= n:
        return None
    comparison.details.update(sample=size, exact=False)
    return draw(n, size, np.random.default_rng(request.seed))


def _cluster_sample(comparison: Comparison, request: Request, members: Array) -> Found:
    known, tree, _ = find_clusters(comparison.take(members), replace(request, sample=None))
    if tree is None:
        labels = place(
            comparison.between(None, members),
            known,
            request.voters or comparison.details.get("voters"),
        )
        labels[members] = known
    else:
        tree, anchors = _graft_rest(comparison, tree, members, request.voters)
        labels = known[anchors]
    return renumber(labels), tree, None


def _graft_rest(
    comparison: Comparison, tree: Tree, members: Array, voters: int | None
) -> tuple[Tree, Array]:
    """Put each other item beside a sampled one, in the deepest node that most voters are under."""
    size = min(voters or comparison.details.get("voters", 1), len(members))
    lists = exact_lists(comparison.between(None, members), size)
    nearest = np.where(lists.items >= 0, lists.items, np.maximum(lists.items[:, :1], 0))
    # Any node that holds a majority holds the voter in the middle of the leaf order.
    anchors = tree.order[np.sort(tree.starts[nearest], axis=1)[:, (size - 1) // 2]]
    anchors[members] = np.arange(len(members))
    # Joining before every merge of the sample leaves its cuts as they are, at any k.
    scores = np.full(comparison.n, tree.ceiling)
    return extend(tree, comparison.ids, members, anchors, scores), anchors
