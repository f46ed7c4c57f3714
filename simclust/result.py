"""What `cluster` returns."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from simclust.arrays import Array, groups_of
from simclust.checks import check_count
from simclust.dataset import Dataset, as_new_items
from simclust.graph.comparison import Comparison
from simclust.graph.neighbors import find_neighbors
from simclust.graph.workers import Workers
from simclust.partition import members
from simclust.partition.placement import place
from simclust.similarity import Similarity
from simclust.tree import Pruning, Tree
from simclust.tree.tree import Origin

STREAM_BATCH = 4096


class Clustering:
    """Clusters of a data set.

    Attributes
    ----------
    labels : ndarray
        Each item's cluster, numbered by first appearance; -1 for an item similar to nothing.
    tree : Tree or None
        None for a flat method.
    method : str
    details : dict
        What the method chose and found. ``details["exact"]`` is False if a search was
        approximate or the tree was built on a sample.
    dataset : Dataset
    """

    def __init__(
        self,
        dataset: Dataset,
        comparison: Comparison,
        labels: Array,
        method: str,
        tree: Tree | None = None,
        details: dict[str, Any] | None = None,
        strengths: Array | None = None,
    ) -> None:
        self.dataset, self.labels, self.method, self.tree = dataset, labels, method, tree
        self.comparison = replace(comparison, workers=comparison.workers.local())
        self.details = dict(comparison.details if details is None else details)
        if strengths is not None:
            self.strengths = strengths
        self._claim_tree()

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Threads and memory limits belong to a machine, so a pickle leaves them out.
        self.__dict__.update(state)
        self.comparison = replace(self.comparison, workers=Workers().local())
        self._claim_tree()

    def _claim_tree(self) -> None:
        # The tree gets the parts and not the result: a cycle would delay freeing the data.
        if self.tree is not None:
            medoids = partial(members.medoids, self.comparison, self.labels)
            self.tree.origin = Origin(self.dataset, self.comparison, self.labels, medoids)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        unplaced = int((self.labels < 0).sum())
        rest = f", {unplaced:,} in none" if unplaced else ""
        return (
            f"<Clustering of {len(self):,} items into {self.n_clusters:,} clusters{rest}, "
            f"by {self.method} on {self.similarity.name or self.similarity!r}>"
        )

    @property
    def ids(self) -> Sequence[Any]:
        return self.dataset.ids

    @property
    def similarity(self) -> Similarity:
        """The fitted similarity."""
        return self.comparison.similarity

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def clusters(self) -> list[Array]:
        """The positions of each cluster's items."""
        return groups_of(self.labels)

    @cached_property
    def representatives(self) -> Array:
        """The position of each cluster's medoid."""
        return members.medoids(self.comparison, self.labels)

    @cached_property
    def strengths(self) -> Array:
        """From 0 to 1: how much of each item's neighbourhood is in its own cluster."""
        if len(self) == 1:
            return np.ones(1)
        size = min(members.JUDGING_NEIGHBORS, len(self) - 1)
        return members.strengths(find_neighbors(self.comparison, size), self.labels)

    @cached_property
    def pruning(self) -> Pruning | None:
        """The same clusters as nodes of `tree`. Editing it leaves `labels` as they are."""
        return None if self.tree is None else self.tree.overview()

    def assign(self, new_items: Any, *, voters: int | None = None, **resources: Any) -> Array:
        """Labels for new items; -1 for one related to nothing. The clusters do not change.

        The most similar old items vote, so the answer does not depend on order or batching.
        ``new_items`` may be an iterator. Under ``precomputed`` it is a matrix of new by old.
        """
        if isinstance(new_items, Iterator):
            return np.fromiter(self.assign_stream(new_items, voters=voters, **resources), np.intp)
        if getattr(new_items, "shape", ())[:1] == (0,) or (
            isinstance(new_items, list | tuple | dict) and not new_items
        ):
            return np.empty(0, np.intp)
        voters = self.details.get("voters") if voters is None else voters
        if voters is not None:
            check_count("voters", voters)
        resources.setdefault("n_jobs", self.comparison.workers.threads)
        workers = Workers.of(resources)
        new = as_new_items(new_items, self.dataset, pairwise=self.similarity.takes_pairs)
        labels = place(replace(self.comparison, workers=workers).against(new), self.labels, voters)
        workers.finish()
        return labels

    def assign_stream(
        self, new_items: Iterable[Any], *, batch_size: int = STREAM_BATCH, **options: Any
    ) -> Iterator[int]:
        """Yield a label for each item of a stream, reading ``batch_size`` at a time."""
        stream = iter(new_items)
        while batch := list(islice(stream, check_count("batch_size", batch_size))):
            yield from self.assign(batch, **options).tolist()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `simclust.load` reads. It has the items, not edits of `pruning`."""
        from simclust.io import save

        save(self, path)

    def to_frame(self) -> Any:
        """A DataFrame with a row for each item: id, cluster, representative and any known label."""
        import pandas as pd

        names = [*(self.ids[item] for item in self.representatives.tolist()), None]
        columns = {
            "id": list(self.ids),
            "cluster": self.labels,
            "representative": [names[label] for label in self.labels.tolist()],
        }
        known = self.dataset.labels
        return pd.DataFrame(columns if known is None else columns | {"label": list(known)})

    def summary(self) -> Any:
        """`Pruning.summary` of `pruning`: a row for each cluster."""
        return self.require_pruning().summary()

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the interactive page, opening on `pruning`."""
        self.require_pruning().to_html(path)

    def explore(self) -> Any:
        """The explorer as a notebook widget, kept in step with `pruning` both ways."""
        return self.require_pruning().explore()

    def plot(self, kind: str = "both", ax: Any = None) -> Any:
        """`Pruning.plot` of `pruning`."""
        return self.require_pruning().plot(kind, ax)

    def require_pruning(self) -> Pruning:
        """`pruning`, or an error for a flat method."""
        if self.pruning is None:
            raise ValueError(f"method {self.method!r} gives no tree; use 'auto' or a tree method")
        return self.pruning
