"""A binary tree over the items, as flat arrays."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simclust.arrays import Array, renumber, runs
from simclust.checks import check_count
from simclust.tree import _structure

if TYPE_CHECKING:
    from simclust.dataset import Dataset
    from simclust.graph.comparison import Comparison
    from simclust.similarity import Similarity
    from simclust.tree.pruning import Pruning


@dataclass(frozen=True)
class Scale:
    """What a tree's merge values mean.

    ``units`` is "similarity" or "distance" for the similarity's own units, or the name of
    others, such as "rank". ``low`` and ``high`` bound the values, where that is known.
    """

    units: str
    is_distance: bool = False
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def of(cls, similarity: "Similarity") -> "Scale":
        units = "distance" if similarity.is_distance else "similarity"
        return cls(units, similarity.is_distance, *map(float, similarity.bounds))

    @property
    def sign(self) -> int:
        return -1 if self.is_distance else 1

    def check(self, threshold: float) -> None:
        if self.units not in ("similarity", "distance"):
            raise ValueError(
                f"this tree is in units of {self.units}, not the similarity's: cut it by k, or "
                "use cluster(threshold=...) or method='average'"
            )
        if not self.low <= threshold <= self.high:
            raise ValueError(
                f"the threshold {threshold:g} is outside the range of the {self.units}, "
                f"{self.low:g} to {self.high:g}"
            )


@dataclass(frozen=True, eq=False)
class Origin:
    """What a tree knows of the result that it belongs to, to name and measure its nodes."""

    dataset: "Dataset"
    comparison: "Comparison"
    labels: Array
    representatives: Callable[[], Array]


class Tree:
    """An immutable hierarchy. Leaves are nodes 0 to n - 1, and merge i is node n + i.

    Attributes
    ----------
    children : ndarray of shape (n - 1, 2)
    scores : ndarray of shape (n - 1,)
        Each merge's strength, never rising: a similarity, or minus a distance. It is -inf for
        the merges that only close a forest.
    scale : Scale
    ids : sequence
    origin : Origin or None
        Set on the tree of a `Clustering`. A copy of the tree alone has none.
    """

    origin: Origin | None = None

    def __init__(
        self, children: Array, scores: Array, scale: Scale, ids: Sequence[Any] | None = None
    ) -> None:
        self.children = _frozen(np.array(children, np.intp, order="C").reshape(-1, 2))
        self.scores = _frozen(np.array(scores, np.result_type(np.asarray(scores), np.float32)))
        self.scale = scale
        self.n_leaves = n = len(self.children) + 1
        self.ids = range(n) if ids is None else ids
        in_order = ((self.children >= 0) & (self.children < np.arange(n, 2 * n - 1)[:, None])).all()
        if not in_order or (np.bincount(self.children.ravel()) != 1).any():
            raise ValueError("these merges do not form a tree")
        if self.scores.shape != (n - 1,) or len(self.ids) != n:
            raise ValueError("a tree needs one score a merge and one ID a leaf")
        if np.isnan(self.scores).any() or (self.scores[1:] > self.scores[:-1]).any():
            raise ValueError("a tree's merges must be in order of falling score")

    @classmethod
    def from_edges(
        cls,
        ids: Sequence[Any],
        first: Array,
        second: Array,
        scores: Array,
        scale: Scale,
        *,
        in_order: bool = False,
    ) -> "Tree":
        """Kruskal's tree of edges between items, strongest first, ties in the order given.

        With ``in_order`` the edges are merges in the order that they were made; one that is
        stronger than a merge below it is lowered to that score.
        """
        n, scores = len(ids), np.asarray(scores, np.result_type(np.asarray(scores), np.float32))
        first, second = (np.ascontiguousarray(side, np.intp) for side in (first, second))
        if len(first) and not (
            min(first.min(), second.min()) >= 0 and max(first.max(), second.max()) < n
        ):
            raise ValueError("an edge names an item that does not exist")

        def closed(linked: Array) -> Array:
            return np.concatenate([linked, np.full(n - 1 - len(linked), -np.inf, linked.dtype)])

        if in_order:
            children, used = _structure.kruskal(n, first, second)
            scores = _structure.capped_by_children(children, closed(scores[used]))[: len(used)]
            first, second = first[used], second[used]
        order = np.argsort(-scores, kind="stable")
        children, used = _structure.kruskal(n, first[order], second[order])
        return cls(children, closed(scores[order[used]]), scale, ids)

    def __len__(self) -> int:
        return self.n_leaves

    def __repr__(self) -> str:
        forest = f", a forest of {self.n_parts:,} parts" if self.n_parts > 1 else ""
        return f"<Tree of {self.n_leaves:,} items in units of {self.units}{forest}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self.children, self.scores, self.scale, self.ids)

    @property
    def root(self) -> int:
        return 2 * self.n_leaves - 2

    @property
    def n_parts(self) -> int:
        """How many parts have no link between them."""
        return int(np.isinf(self.scores).sum()) + 1

    @property
    def units(self) -> str:
        return self.scale.units

    @cached_property
    def fingerprint(self) -> str:
        """Equal for trees whose node numbers mean the same."""
        return hashlib.sha256(self.children.astype("<i8").tobytes()).hexdigest()[:16]

    @cached_property
    def sizes(self) -> Array:
        """The number of items under each node."""
        return _frozen(self.sums(np.ones(self.n_leaves)).astype(np.intp))

    @cached_property
    def starts(self) -> Array:
        """Node v's items are ``order[starts[v] : starts[v] + sizes[v]]``."""
        return _frozen(_structure.leaf_starts(self.children, self.sizes))

    @cached_property
    def order(self) -> Array:
        """The items from left to right."""
        order = np.empty(self.n_leaves, np.intp)
        order[self.starts[: self.n_leaves]] = np.arange(self.n_leaves)
        return _frozen(order)

    @cached_property
    def parents(self) -> Array:
        """Each node's parent; -1 for the root."""
        parents = np.full(self.root + 1, -1)
        parents[self.children] = np.arange(self.n_leaves, self.root + 1)[:, None]
        return _frozen(parents)

    @cached_property
    def ceiling(self) -> float:
        """Heights are this minus the scores: 0 for a distance, else the similarity's upper
        bound or, without one, the strongest merge."""
        strongest = float(self.scores[0]) if np.isfinite(self.scores).any() else 0.0
        bound = 0.0 if self.scale.is_distance else self.scale.high
        return max(bound, strongest) if np.isfinite(bound) else strongest

    @cached_property
    def heights(self) -> Array:
        """Each merge's height. A forest is closed at similarity 0 where that is above all other
        merges, and otherwise at twice the greatest height (1 if that is 0)."""
        heights = self.ceiling - self.scores.astype(np.float64)
        top = heights[np.isfinite(heights)].max(initial=0)
        heights[np.isinf(heights)] = self.ceiling if self.ceiling > top else 2 * top or 1
        return _frozen(heights)

    def sums(self, values: Array) -> Array:
        """For each node, the sum of its items' ``values``."""
        values = np.ascontiguousarray(values, np.float64).reshape(self.n_leaves)
        return _structure.subtree_sums(self.children, values)

    def members(self, node: int) -> Array:
        """The positions of the items under a node, ascending."""
        node = check_count("node", node, 0, self.root)
        return np.sort(self.order[self.starts[node] : self.starts[node] + self.sizes[node]])

    def labels_of(self, nodes: Array) -> Array:
        """Label i for the items under ``nodes[i]``, which are disjoint, and -1 for the rest."""
        labels, sizes = np.full(self.n_leaves, -1), self.sizes[nodes]
        labels[self.order[runs(self.starts[nodes], sizes)]] = np.repeat(
            np.arange(len(nodes)), sizes
        )
        return labels

    def common_ancestors(self, first: Array, second: Array) -> Array:
        """The lowest node above both of each pair of items."""
        # Between two places in `order`, the highest-numbered separating merge is the answer.
        separators = np.empty(self.n_leaves - 1, np.intp)
        separators[self.starts[self.children[:, 1]] - 1] = np.arange(self.n_leaves, self.root + 1)
        ancestors = _structure.range_maxima(separators, self.starts[first], self.starts[second])
        return np.where(ancestors < 0, first, ancestors)

    def nodes_of(self, labels: Array) -> Array:
        """The nodes, from left to right, of clusters that are nodes; -1 is not a cluster."""
        ordered = labels[self.order]
        edges = np.flatnonzero(np.diff(ordered, prepend=-2, append=-2))
        firsts, lasts = (ends[ordered[edges[:-1]] >= 0] for ends in (edges[:-1], edges[1:] - 1))
        return self.common_ancestors(self.order[firsts], self.order[lasts])

    def cut_nodes(self, k: int | None = None, threshold: float | None = None) -> Array:
        """The nodes of a horizontal cut."""
        n = self.n_leaves
        if (k is None) == (threshold is None):
            raise ValueError("give either k or threshold")
        if threshold is None:
            kept = n - check_count("k", k, 1, n)
        else:
            self.scale.check(threshold)
            floor = self.scores.dtype.type(self.scale.sign * threshold)
            kept = int(((self.scores >= floor) & np.isfinite(self.scores)).sum())
        undone = self.children[kept:].ravel()
        return undone[undone < n + kept] if len(undone) else np.array([self.root])

    def cut(self, k: int | None = None, threshold: float | None = None) -> Array:
        """Labels of exactly k clusters, or of the merges at or past ``threshold``.

        Among merges of equal height, the last made are undone first.
        """
        return renumber(self.labels_of(self.cut_nodes(k, threshold)))

    def prune(self, k: int | None = None, threshold: float | None = None) -> "Pruning":
        """A cut that can be edited; by default the root alone."""
        from simclust.tree.pruning import Pruning

        return Pruning(self, self.cut_nodes(1 if k is None and threshold is None else k, threshold))

    def best_pruning(self, labels: Sequence[Any] | Array) -> "Pruning":
        """The pruning, of any size, closest to known labels; see its ``error``."""
        from simclust.tree.fitting import best_pruning

        return best_pruning(self, labels)

    def to_linkage(self) -> Array:
        """SciPy's linkage matrix, with `heights`."""
        return np.column_stack([self.children, self.heights, self.sizes[self.n_leaves :]])

    def to_frame(self) -> Any:
        """A DataFrame with a row for each merge: its children, size and height."""
        from simclust.tree.export import merge_frame

        return merge_frame(self)

    def to_networkx(self, pruning: "Pruning | None" = None) -> Any:
        """A DiGraph from the root down to the items, or to the clusters of ``pruning``.

        Nodes have ``size``, ``height`` and ``name``, and leaves their ID as ``item``. Clusters
        have their number as ``cluster`` and their IDs as ``items``, a JSON list.
        """
        from simclust.tree.export import to_networkx

        return to_networkx(self, pruning)

    def to_newick(self) -> str:
        """Newick text. Lengths are halved, so a leaf-to-leaf path equals the merge height."""
        from simclust.tree.export import to_newick

        return to_newick(self)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the interactive page, opening on `overview`."""
        self.overview().to_html(path)

    def explore(self) -> Any:
        """The explorer as a notebook widget; its ``pruning`` follows the edits."""
        return self.overview().explore()

    def plot(self, kind: str = "both", ax: Any = None) -> Any:
        """`Pruning.plot` of `overview`."""
        return self.overview().plot(kind, ax)

    def overview(self) -> "Pruning":
        """The clusters of the result that this tree belongs to, or else its main branches."""
        from simclust.tree.pruning import overview

        return overview(self)


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
