"""The subsets of one class that stability is tried on."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.properties.check import CALL, Budget
from simclust.diagnostics.properties.target import Target
from simclust.hierarchy.average import link_matrix
from simclust.tree import Scale, Tree

EACH_KIND = 16  # likely subsets taken from each source


class Subsets:
    """A subset A of the class C is a row of booleans over its members."""

    def __init__(self, target: Target, label: int) -> None:
        self.target, self.label, self.span = target, label, target.spans[label]
        self.size, self.rows = int(target.sizes[label]), target.scores[self.span]
        self.spectrum: tuple[float, Array] | None = None

    def members(self, mask: Array) -> Array:
        return self.span.start + np.flatnonzero(mask)

    def pull(self, masks: Array, span: slice) -> Array:
        """K(A, {z}) for each subset A and each z in the span."""
        return (masks / masks.sum(axis=1, keepdims=True)) @ self.rows[:, span]

    def cohesion(self, masks: Array) -> Array:
        """K(A, C − A), and -inf for the whole class."""
        rest = self.size - masks.sum(axis=1)
        sums = np.vecdot(self.pull(masks, self.span), ~masks)
        return np.divide(sums, rest, out=np.full(len(masks), -np.inf), where=rest > 0)

    def every(self, batch: int) -> Iterator[Array]:
        """All subsets but the empty one and the class."""
        for first in range(1, 2**self.size - 1, batch):
            codes = np.arange(first, min(first + batch, 2**self.size - 1))
            yield (codes[:, None] >> np.arange(self.size) & 1).astype(bool)

    @cached_property
    def loosest(self) -> Array:
        """The members that stand least firmly alone, and their complements."""
        margins = (self.target.means[0] - self.target.high)[self.span]
        alone = np.argsort(margins, kind="stable")[:EACH_KIND, None] == np.arange(self.size)
        return np.concatenate([alone, ~alone])

    def branches(self) -> Array:
        """The largest nodes of the class's average-linkage tree, and their complements."""
        edges = link_matrix(np.ascontiguousarray(self.rows[:, self.span]), self.target.symmetric)
        tree = Tree.from_edges(range(self.size), *edges, Scale("similarity"), in_order=True)
        nodes = tree.children[-EACH_KIND:].reshape(-1, 1)
        places = tree.starts[: self.size] - tree.starts[nodes]
        masks = (places >= 0) & (places < tree.sizes[nodes])
        return np.concatenate([masks, ~masks])

    def decompose(self, budget: Budget) -> None:
        """Set ``spectrum`` to a floor under every subset's cohesion, and the Fiedler vector."""
        work = 20 * CALL + self.size**2 * (30 + self.size / 8)
        if self.spectrum is None and self.target.symmetric and budget.spend(work):
            from scipy.linalg import eigh

            inside = self.rows[:, self.span].astype(np.float64)
            # The constant lifts the constant vector's eigenvalue above all others.
            laplacian = np.diag(inside.sum(axis=1)) - inside + 3 * self.target.scale
            values, vectors = eigh(laplacian, subset_by_index=(0, 0))
            self.spectrum = float(values[0]) / self.size, vectors[:, 0]

    def likely(self, budget: Budget) -> Array:
        """Subsets that are likely to be unstable, from the sources that the budget allows."""
        found = [self.loosest]
        if budget.spend(30 * CALL + 20 * self.size**2):
            found.append(self.branches())
        if self.spectrum is not None:
            ranks = np.argsort(np.argsort(self.spectrum[1]))
            prefixes = ranks < np.linspace(1, self.size - 1, EACH_KIND).astype(int)[:, None]
            found += [prefixes, ~prefixes]
        return np.concatenate(found)

    def flips(self, mask: Array) -> Array:
        """The proper subsets that differ from this one in one member."""
        flipped = mask ^ np.eye(self.size, dtype=bool)
        return flipped[flipped.any(axis=1) & ~flipped.all(axis=1)]
