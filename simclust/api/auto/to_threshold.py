"""``auto`` with a threshold: exact linkage, to be cut as it is."""

import numpy as np

from simclust.api.request import Request
from simclust.arrays import is_sparse
from simclust.graph.comparison import Comparison
from simclust.graph.identical import distinct
from simclust.graph.stored import symmetrized
from simclust.hierarchy.average import cycle_linkage, lacks_pairs
from simclust.hierarchy.piecewise import fits_whole, piecewise_linkage
from simclust.hierarchy.single import single_linkage
from simclust.tree import Tree
from simclust.tree.regraft import graft


def link_to_threshold(comparison: Comparison, request: Request, threshold: float) -> Tree:
    return _join_copies(comparison, _link(comparison, request, threshold), threshold)


def _link(comparison: Comparison, request: Request, threshold: float) -> Tree:
    if is_sparse(comparison.stored) and comparison.sign < 0 and lacks_pairs(comparison.stored):
        comparison.details["linkage"] = "single"  # absent distances have no mean
        return single_linkage(symmetrized(comparison, "min"))
    comparison.details["linkage"] = "average" if comparison.symmetric else "boruvka"
    if comparison.stored is not None or (fits_whole(comparison) and not request.approximate):
        return cycle_linkage(comparison)
    return piecewise_linkage(
        comparison, threshold, request.neighbors, request.approximate, request.seed
    )


def _join_copies(comparison: Comparison, tree: Tree, threshold: float) -> Tree:
    """Identical items belong together even if, being short, they score under the threshold."""
    firsts, kind = distinct(comparison)
    copies = np.flatnonzero(firsts[kind] != np.arange(comparison.n))
    if comparison.sign > 0:  # blank items are not similar even to themselves
        copies = copies[comparison.pairs(copies, copies) != 0]
    if len(copies) == 0:
        return tree
    top = np.full(len(copies), max(tree.ceiling, threshold * comparison.sign))
    return graft(tree, tree.ids, np.arange(len(tree)), copies, firsts[kind[copies]], top)
