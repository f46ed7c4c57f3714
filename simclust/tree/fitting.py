"""The pruning that best matches known labels."""

from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.tree import _structure
from simclust.tree.matching import class_codes, labels_for, matched_count
from simclust.tree.pruning import Pruning
from simclust.tree.tree import Tree

PRICE_ROUNDS = 200
EXACT_ITEMS = 20_000


def best_pruning(tree: Tree, labels: Any) -> Pruning:
    """Match each class to one node, the nodes disjoint, so that most labelled items agree.

    ``labels`` has one label an item, None where it is unknown, or maps some IDs to labels.
    Prices on the classes give bounds that usually meet within a few rounds; an integer programme
    closes any gap for up to 20,000 items. ``error_lower_bound`` equals ``error`` when it is exact.
    """
    classes = class_codes(labels_for(tree.ids, labels))
    if classes.max() < 0:
        raise ValueError(f"give one label for each of the {tree.n_leaves} items, not all missing")
    options = _options(tree, classes)
    nodes, matched, bound = _by_prices(tree, classes, options)
    if matched < bound and tree.n_leaves <= EXACT_ITEMS:
        nodes = _by_programme(tree, options)
        matched = bound = matched_count(classes, tree.labels_of(nodes))
    pruning, known = Pruning(tree, nodes), int((classes >= 0).sum())
    pruning.error, pruning.error_lower_bound = 1 - matched / known, 1 - bound / known
    return pruning


def _options(tree: Tree, classes: Array) -> tuple[Array, Array, Array]:
    """(node, class, items of the class under the node) wherever a class's count grows."""
    n = tree.n_leaves
    keys = np.sort((classes * n + tree.starts[:n])[classes >= 0])
    owners, items = keys // n, tree.order[keys % n]
    same = owners[1:] == owners[:-1]
    nodes = np.concatenate([items, tree.common_ancestors(items[:-1][same], items[1:][same])])
    owners = np.concatenate([owners, owners[1:][same]])
    first = owners * n + tree.starts[nodes]
    return nodes, owners, keys.searchsorted(first + tree.sizes[nodes]) - keys.searchsorted(first)


def _by_prices(tree: Tree, classes: Array, options: tuple[Array, ...]) -> tuple[Array, int, int]:
    nodes, owners, counts = options
    prices = np.bincount(classes[classes >= 0]) / 4
    best, matched, bound = np.array([tree.root]), 0, float(len(classes))
    for _ in range(PRICE_ROUNDS):
        gains, worth = counts - prices[owners], np.zeros(tree.root + 1)
        np.maximum.at(worth, nodes, gains)
        chosen = _structure.best_nodes(tree.children, worth)
        found = matched_count(classes, tree.labels_of(chosen))
        if found > matched:
            best, matched = chosen, found
        upper = worth[chosen].sum() + prices.sum()
        bound = min(bound, upper)
        buyer = np.full(tree.root + 1, -1)
        winning = (gains > 0) & (gains == worth[nodes])
        buyer[nodes[winning]] = owners[winning]
        excess = np.bincount(buyer[chosen] + 1, minlength=len(prices) + 1)[1:] - 1
        excess[(excess < 0) & (prices == 0)] = 0
        if int(bound + 1e-6) <= matched or not excess.any():
            break
        prices = np.maximum(0, prices + excess * (upper - matched) / (excess @ excess))
    return best, matched, int(bound + 1e-6)


def _by_programme(tree: Tree, options: tuple[Array, ...]) -> Array:
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import block_array, csr_array, eye_array

    nodes, owners, counts = options
    each, size = np.arange(len(nodes)), tree.root + 1
    # Variables: each option is taken or not; each node is covered by a choice at or above it.
    taken_at = csr_array((np.ones(len(each)), (nodes, each)), shape=(size, len(each)))
    below = np.arange(tree.root)
    parent_of = csr_array((np.ones(tree.root), (below, tree.parents[below])), shape=(size, size))
    taken_by = csr_array((np.ones(len(each)), (owners, each)))
    rules = block_array([[taken_at, parent_of - eye_array(size)], [taken_by, None]])
    limits = np.concatenate([np.zeros(size), np.ones(taken_by.shape[0])])
    gains = np.concatenate([counts, np.zeros(size)])
    solution = milp(
        -gains,
        constraints=LinearConstraint(rules, ub=limits),
        integrality=gains > 0,
        bounds=(0, 1),
        options={"mip_rel_gap": 0},
    )
    worth = np.zeros(size)
    worth[nodes[solution.x[: len(each)] > 0.5]] = 1
    return _structure.best_nodes(tree.children, worth)
