"""Finds strictly separated sets: each member prefers every other member to any outsider.

Such sets nest, and full linkage makes each a node. Linkage on neighbours alone may not, because
outsiders can link into one, so they are found here and imposed on its tree.
"""

from typing import Any

import numpy as np

from simclust.arrays import Array, groups_of
from simclust.graph.comparison import Comparison
from simclust.graph.lists import BestLists
from simclust.tree import Tree

LISTED = 8  # sets up to this size show in the neighbour lists
PROBES = 12  # members whose full rows must agree on a larger set
MOST_VALUES = 30_000_000


def separated_sets(
    comparison: Comparison, lists: BestLists, components: Array, *, large: bool
) -> list[Array]:
    """Nested or disjoint sets, as tables with a row a set and one size a table, smallest first.

    Large sets made of whole components are left out: joining components keeps them anyway.
    """
    tables = _small_sets(lists.first(LISTED))
    if large and (lists.items[:, :LISTED] >= 0).all():
        found = _LargeSets(comparison, lists, components).find()
        tables += [members[None] for members in sorted(found, key=len)]
    return tables


def _small_sets(lists: BestLists) -> list[Array]:
    """Sets whose members all list just each other first, with a drop after them."""
    n, width = lists.items.shape
    salts: Any = np.random.default_rng(0).integers(2**63, size=n, dtype=np.uint64)
    digests, lowest, tables = salts.copy(), np.arange(n), []
    for others in range(1, width):
        digests += salts[lists.items[:, others - 1]]
        lowest = np.minimum(lowest, lists.items[:, others - 1])
        drops = lists.scores[:, others - 1] > lists.scores[:, others]
        leaders = np.flatnonzero(
            drops & (lowest == np.arange(n)) & (digests == digests[lists.items[:, 0]])
        )
        members = np.column_stack([leaders, lists.items[leaders, :others]])
        agreed = ((digests[members] == digests[leaders, None]) & drops[members]).all(axis=1)
        if agreed.any():
            tables.append(members[agreed])
    return tables


class _LargeSets:
    """No neighbour list leaves a large separated set, so it holds a sink of the directed graph,
    and is the start of that sink's items' orderings of all items."""

    def __init__(self, comparison: Comparison, lists: BestLists, components: Array) -> None:
        self.comparison, self.lists, self.components = comparison, lists, components
        self.neighbors = np.ascontiguousarray(lists.items[:, :LISTED])
        self.values_left = min(MOST_VALUES, max(comparison.n**2 // 8, MOST_VALUES // 10))
        self.place = np.zeros(comparison.n, np.intp)
        self.found: list[Array] = []

    def find(self) -> list[Array]:
        parts, everything = groups_of(self.components), np.arange(self.comparison.n)
        covered = np.zeros(self.comparison.n, bool)
        for pivot in self._sinks():
            part = parts[self.components[pivot]]
            # Looking within the component first is cheap, and usually finds nothing.
            sets = self._around(pivot, part)
            for members in self._around(pivot, everything) if sets and len(parts) > 1 else sets:
                covered[:], covered[members] = False, True
                shared = [np.count_nonzero(covered[other]) for other in self.found]
                pairs = list(zip(shared, map(len, self.found), strict=True))
                if all(
                    s in (0, len(members), size) and not s == size == len(members)
                    for s, size in pairs
                ):
                    self.found.append(members)
        return self.found

    def _sinks(self) -> Array:
        """One item of each strongly connected part that no list leaves, largest part first."""
        from scipy.sparse.csgraph import connected_components

        lists = BestLists(np.ones(self.neighbors.shape), self.neighbors)
        _, parts = connected_components(lists.to_csr(lists.scores), connection="strong")
        _, firsts, sizes = np.unique(parts, return_index=True, return_counts=True)
        sizes[parts[(parts[self.neighbors] != parts[:, None]).any(axis=1)]] = 0
        return firsts[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]

    def _scores(self, item: int, items: Array) -> Array:
        self.values_left -= len(items) + 2000  # a call costs about as much as that many values
        scores = self.comparison.sign * self.comparison.tile(np.array([item]), items)[0]
        return np.where(items == item, np.inf, scores)

    def _around(self, pivot: int, items: Array) -> list[Array]:
        """The separated sets of ``items`` that hold the pivot and cut through a component."""
        if self.values_left <= 0 or len(items) <= LISTED + 1:
            return []
        scores = self._scores(pivot, items)
        ranking = np.argsort(-scores)
        order, scores = items[ranking], scores[ranking]
        self.place[order] = places = np.arange(len(order))
        # `possible[i]` says whether the first i + 1 items can still be a separated set.
        reach = np.maximum.accumulate(self.place[self.neighbors[order]].max(axis=1))
        last = np.zeros(self.components.max() + 1, np.intp)
        last[self.components[order]] = places
        cuts_through = np.maximum.accumulate(last[self.components[order]]) > places
        possible = ((reach <= places) & cuts_through)[:-1] & (scores[:-1] > scores[1:])
        sets: list[Array] = []
        asked = {0}
        for end in np.flatnonzero(possible):
            if end < self.lists.items.shape[1]:
                if self._list_each_other(order[: end + 1]):
                    sets.append(order[: end + 1])
                continue
            for probe in np.linspace(end, 0, PROBES).astype(int).tolist():
                if possible[end] and probe not in asked:
                    if self.values_left <= 0:
                        return sets
                    asked.add(probe)
                    row = self._scores(order[probe], items)[ranking]
                    inside, outside = np.minimum.accumulate(row), np.maximum.accumulate(row[::-1])
                    possible[probe:] &= (inside[:-1] > outside[-2::-1])[probe:]
            if possible[end]:
                sets.append(order[: end + 1])
        return sets

    def _list_each_other(self, members: Array) -> bool:
        """Whether each member's list starts with all the others, and then drops."""
        others, inside = len(members) - 1, np.zeros(self.comparison.n + 1, bool)
        inside[members] = True
        return all(
            inside[self.lists.items[rows, :others]].all()
            and (self.lists.scores[rows, others - 1] > self.lists.scores[rows, others]).all()
            for rows in (members[-PROBES:], members)
        )


def separated_pruning(comparison: Comparison, tree: Tree, k: int, least: int) -> Array | None:
    """k nodes of ``least`` items or more that cover the tree and are strictly separated, as far
    as some members' rows show; None if going down from the root finds no such nodes."""
    everything = np.arange(comparison.n)

    def is_separated(node: int) -> bool:
        members = tree.members(node)
        for probes in (members[:1], members[:: -(-len(members) // (2 * PROBES))]):
            scores = comparison.sign * comparison.tile(probes, everything)
            inside = np.where(probes[:, None] == members, np.inf, scores[:, members]).min(axis=1)
            scores[:, members] = -np.inf
            if (inside <= scores.max(axis=1)).any():
                return False
        return True

    def parts_of(node: int, most: int) -> list[int] | None:
        parts: list[int] = []
        pending = [node]
        while pending:
            if len(parts) + len(pending) > most:
                return None
            if (top := pending.pop()) != node and is_separated(top):
                parts.append(top)
            elif (
                top < len(tree) or tree.sizes[below := tree.children[top - len(tree)]].min() < least
            ):
                return None
            else:
                pending += below[np.argsort(-tree.sizes[below])].tolist()
        return parts

    whole: list[int] = []
    open_ = [tree.root]
    while open_ and len(whole) + len(open_) < k:
        open_.remove(node := max(open_))
        parts = parts_of(node, k - len(whole) - len(open_))
        whole, open_ = ([*whole, node], open_) if parts is None else (whole, open_ + parts)
    return np.array(whole + open_) if len(whole) + len(open_) == k else None
