"""A set of tree nodes that covers every item once, and can be edited."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.tree.covering import checked_nodes, covering, first_items
from simclust.tree.splitting import main_branches, split_node
from simclust.tree.tree import Tree

FORMAT, VERSION = "simclust-pruning", 1


class _Edit(NamedTuple):
    """Clusters map to their first items. Only the difference is kept, so history stays small."""

    removed: dict[int, int]
    added: dict[int, int]
    names_before: dict[int, str]
    names_after: dict[int, str]


class Pruning:
    """Clusters as nodes of a tree. ``nodes[i]`` is cluster i, numbered by first appearance.

    Edits change it in place and may renumber clusters; a node's number never changes.

    Attributes
    ----------
    tree : Tree
    error, error_lower_bound : float or None
        Set by `Tree.best_pruning`, and cleared when the clusters change.
    observers : WeakSet
        Objects whose ``pruning_changed()`` is called after every edit.

    Examples
    --------
    >>> from simclust import build_tree
    >>> pruning = build_tree([[0], [1], [5]], "euclidean", method="single").prune()
    >>> pruning.split(pruning.nodes[0])
    [3, 2]
    >>> pruning.labels.tolist()
    [0, 0, 1]
    """

    error: float | None = None
    error_lower_bound: float | None = None

    def __init__(self, tree: Tree, nodes: Iterable[int] | Array) -> None:
        self.tree = tree
        self.observers: WeakSet[Any] = WeakSet()
        self._clusters = covering(tree, nodes)
        self._names: dict[int, str] = {}
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []

    def __len__(self) -> int:
        return len(self._clusters)

    def __repr__(self) -> str:
        sizes = np.sort(self.sizes)[::-1]
        listed = ", ".join(map(str, sizes[:8])) + (", ..." if len(sizes) > 8 else "")
        error = "" if self.error is None else f", error {self.error:.3g}"
        clusters = "1 cluster" if len(self) == 1 else f"{len(self):,} clusters (sizes {listed})"
        return f"<Pruning of {self.tree.n_leaves:,} items into {clusters}{error}>"

    def __getstate__(self) -> dict[str, Any]:
        # Copying these keeps a shallow copy from editing the original.
        own = {name: getattr(self, name).copy() for name in ("_clusters", "_done", "_undone")}
        return self.__dict__ | own | {"observers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, observers=WeakSet())

    @property
    def nodes(self) -> list[int]:
        return sorted(self._clusters, key=self._clusters.__getitem__)

    @property
    def labels(self) -> Array:
        return self.tree.labels_of(np.array(self.nodes))

    @property
    def sizes(self) -> Array:
        """The number of items in each cluster."""
        return self.tree.sizes[self.nodes]

    @property
    def names(self) -> dict[int, str]:
        """The names given by `rename`, by node."""
        return dict(self._names)

    def split(self, node: int, *, skip_strays: bool = False) -> list[int]:
        """Replace a cluster by its two children, and return the new nodes.

        With ``skip_strays``, as in the page, the split goes on down to the first fork whose sides
        both hold a twentieth of the cluster. The branches passed on the way become clusters of
        their own, and are returned after the two sides.
        """
        node = self._cluster(node)
        if node < self.tree.n_leaves:
            raise ValueError(
                f"node {node} is the single item {self.tree.ids[node]!r}: it can't be split"
            )
        parts = split_node(self.tree, node, skip_strays)
        added = first_items(self.tree, np.array(parts))
        self._edit([node], added)
        return sorted(parts[:2], key=added.__getitem__) + parts[2:]

    def split_while(self, too_broad: Callable[[Array], bool], *, skip_strays: bool = False) -> None:
        """Split until ``too_broad(members)`` is false of every cluster, as one edit.

        The callback gets the positions of a cluster's items. It is asked once about each cluster,
        and never about a single item.
        """
        kept, pending = [], self.nodes[::-1]
        while pending:
            node = pending.pop()
            if node >= self.tree.n_leaves and too_broad(self.tree.members(node)):
                pending += split_node(self.tree, node, skip_strays)[::-1]
            else:
                kept.append(node)
        self.update(kept)

    def merge(self, *nodes: int | Iterable[int]) -> int:
        """Make one cluster of everything under a node, and return that node.

        It is the parent of a cluster, a node above the clusters itself, or the lowest node above
        several. Any other clusters under it are merged too.
        """
        tree = self.tree
        listed = [n for given in nodes for n in (given if isinstance(given, Iterable) else [given])]
        given = checked_nodes(tree, listed)
        starts, ends = tree.starts[given], tree.starts[given] + tree.sizes[given]
        top = int(given.max())
        if (given == top).all() and top in self._clusters:
            if top == tree.root:
                raise ValueError("all items are in one cluster: there is nothing to merge")
            top = int(tree.parents[top])
        while tree.starts[top] > starts.min() or tree.starts[top] + tree.sizes[top] < ends.max():
            top = int(tree.parents[top])
        current = np.fromiter(self._clusters, np.intp)
        offsets = tree.starts[current] - tree.starts[top]
        under = current[(offsets >= 0) & (offsets < tree.sizes[top]) & (current < top)].tolist()
        if not under:
            raise ValueError(f"node {top} is already within one cluster: there is nothing to merge")
        self._edit(under, {top: min(self._clusters[node] for node in under)})
        return top

    def rename(self, node: int, name: str | None) -> None:
        """Name a cluster; None or "" gives it back its automatic name."""
        self._edit([], {}, self._names | {self._cluster(node): "" if name is None else name})

    def update(self, nodes: Iterable[int] | Array, names: Mapping[Any, str] | None = None) -> None:
        """Move to other clusters of the same tree, and perhaps other names, as one edit."""
        wanted = covering(self.tree, nodes)
        added = {node: first for node, first in wanted.items() if node not in self._clusters}
        self._edit(self._clusters.keys() - wanted.keys(), added, names)

    def undo(self) -> None:
        """Take back the last edit."""
        if not self._done:
            raise ValueError("there is nothing to undo")
        self._undone.append(edit := self._done.pop())
        self._apply(edit.added, edit.removed, edit.names_before)

    def redo(self) -> None:
        """Make the last undone edit again."""
        if not self._undone:
            raise ValueError("there is nothing to redo")
        self._done.append(edit := self._undone.pop())
        self._apply(edit.removed, edit.added, edit.names_after)

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes."""
        names = {str(node): name for node, name in self._names.items()}
        header = {"format": FORMAT, "version": VERSION, "tree": self.tree.fingerprint}
        return header | {"nodes": self.nodes, "names": names}

    def to_json(self) -> str:
        """The nodes and their names, in the form that the page downloads."""
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, tree: Tree, source: str | bytes | os.PathLike[str]) -> "Pruning":
        """Read a pruning of ``tree`` from JSON text, or from the file at a `pathlib.Path`."""
        if not isinstance(tree, Tree):
            raise TypeError("give the tree first: Pruning.from_json(tree, text)")
        try:
            saved = json.loads(
                Path(source).read_bytes() if isinstance(source, os.PathLike) else source
            )
        except ValueError as error:
            raise ValueError(f"this is not JSON ({error}); give text or a pathlib.Path") from None
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise ValueError("this JSON is not a pruning from to_json() or the explorer")
        if saved.get("version") != VERSION:
            raise ValueError(f"this pruning is of version {saved.get('version')!r}, not {VERSION}")
        if saved.get("tree") != tree.fingerprint:
            raise ValueError(
                "this pruning belongs to another tree; load the result it was made from"
            )
        if not isinstance(saved.get("nodes"), list) or not isinstance(saved.get("names"), dict):
            raise ValueError("this pruning is damaged: it needs a list of nodes and their names")
        pruning = cls(tree, saved["nodes"])
        pruning._names = _checked_names(tree, saved["names"])
        return pruning

    def to_frame(self) -> Any:
        """A DataFrame with a row for each item: id, cluster, node and the cluster's name."""
        from simclust.tree.export import item_frame

        return item_frame(self)

    def summary(self) -> Any:
        """A DataFrame with a row for each cluster: node, size, name, cohesion, representative."""
        from simclust.tree.export import cluster_frame

        return cluster_frame(self)

    def to_networkx(self) -> Any:
        """A DiGraph from the root down to the clusters."""
        return self.tree.to_networkx(self)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the interactive page, opening on these clusters."""
        from simclust.explorer.page import write_page

        write_page(self, path)

    def explore(self) -> Any:
        """The explorer as a notebook widget, kept in step with this pruning both ways."""
        from simclust.explorer.widget import Explorer

        return Explorer(self)

    def plot(self, kind: str = "both", ax: Any = None) -> Any:
        """A Figure of the "dendrogram", the similarity "matrix" in tree order, or "both"."""
        from simclust.explorer.plots import plot

        return plot(self, kind, ax)

    def _cluster(self, node: int) -> int:
        node = check_count("node", node, 0, self.tree.root)
        if node not in self._clusters:
            raise ValueError(
                f"node {node} is not one of the clusters; cluster i is pruning.nodes[i]"
            )
        return node

    def _edit(
        self, removed: Iterable[int], added: dict[int, int], names: Mapping[Any, str] | None = None
    ) -> None:
        after = self._names if names is None else _checked_names(self.tree, names)
        if added or after != self._names:
            edit = _Edit(
                {node: self._clusters[node] for node in removed}, added, self._names, after
            )
            self._done.append(edit)
            self._undone.clear()
            self._apply(edit.removed, added, after)

    def _apply(self, removed: dict[int, int], added: dict[int, int], names: dict[int, str]) -> None:
        for node in removed:
            del self._clusters[node]
        self._clusters.update(added)
        self._names = names
        if added:
            self.error = self.error_lower_bound = None
        for observer in list(self.observers):
            observer.pruning_changed()


def overview(tree: Tree) -> Pruning:
    """Where to start looking: the clusters of the tree's result, or else its main branches."""
    if tree.origin is None:
        return Pruning(tree, main_branches(tree))
    labels = tree.origin.labels
    return Pruning(tree, np.append(tree.nodes_of(labels), np.flatnonzero(labels < 0)))


def _checked_names(tree: Tree, names: Mapping[Any, str]) -> dict[int, str]:
    checked = {}
    for key, name in names.items():
        node = int(key) if isinstance(key, str) and key.isdecimal() else key
        if not isinstance(name, str):
            raise ValueError(f"a cluster's name must be a string, not {name!r}")
        if name:
            checked[check_count("node", node, 0, tree.root)] = name
    return checked
