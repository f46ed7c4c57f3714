"""The components of graph H at every threshold, as one tree."""

from bisect import bisect_left, insort

import numpy as np

from simclust.arrays import Array
from simclust.partition import _rows
from simclust.tree import Scale, Tree


class Levels:
    """Items are joined from the radius at which they share more than b neighbours."""

    def __init__(self, distances: Array, b: int) -> None:
        n = len(distances)
        links, radii = _rows.sharing_tree(distances, b)
        self.b, self.n = b, n
        self.tree = Tree.from_edges(
            range(n), np.arange(1, n), links[1:], -radii[1:], Scale("distance", True)
        )
        self.radii = -self.tree.scores

    def largest(self, tau: float, k: int) -> Array:
        """Labels of the k largest components at this radius; -1 elsewhere."""
        return keep_largest(self.tree.cut(threshold=tau), k)

    def search(self, k: int) -> tuple[float | None, float | None]:
        """Two radii, each None if there is no such level.

        At the first, the k largest components first exceed b and leave out at most b items. At
        the second, the k-th largest is at its biggest.
        """
        sizes, alive = self.tree.sizes.tolist(), [1] * self.n
        radii = [*self.radii.tolist(), np.inf]
        stop = 0.0 if self.b == 0 and k == self.n and radii[0] > 0 else None
        widest, record = None, 1
        for merge, children in enumerate(self.tree.children.tolist()[: self.n - k]):
            for child in children:
                del alive[bisect_left(alive, sizes[child])]
            insort(alive, sizes[self.n + merge])
            if radii[merge + 1] == radii[merge]:
                continue
            if stop is None and alive[-k] > self.b and sum(alive[-k:]) >= self.n - self.b:
                stop = radii[merge]
            if alive[-k] > record:
                widest, record = radii[merge], alive[-k]
        return stop, widest

    def spans(self) -> tuple[Array, Array]:
        """For each node, the bounds ``low <= T < high`` within which it is a min-sum core.

        A core is a lowest component of over b items whose size times the radius at which it
        next grows exceeds T.
        """
        tree = self.tree
        born = np.concatenate([np.full(self.n, -np.inf), self.radii])
        ends = np.append(born[tree.parents[:-1]], np.inf)
        high = np.where((tree.sizes > self.b) & (ends > born), tree.sizes * ends, 0)
        low = [0.0] * self.n
        for left, right in tree.children.tolist():
            low.append(max(low[left], low[right], high[left], high[right]))
        return np.array(low), high

    def cores(self, spans: tuple[Array, Array], scale: float) -> Array:
        """Labels of the min-sum cores for T = ``scale``; -1 elsewhere."""
        return self.tree.labels_of(np.flatnonzero((spans[0] <= scale) & (scale < spans[1])))


def scales_with(spans: tuple[Array, Array], k: int) -> Array:
    """One T for each different set of exactly k min-sum cores."""
    low, high = (np.sort(side[spans[0] < spans[1]]) for side in spans)
    scales = np.unique(np.concatenate([low, high]))
    return scales[low.searchsorted(scales, "right") - high.searchsorted(scales, "right") == k]


def keep_largest(labels: Array, k: int) -> Array:
    """Renumber the k largest clusters by falling size, and give all other items -1."""
    sizes = np.bincount(labels)
    kept = np.argsort(-sizes, kind="stable")[: min(k, np.count_nonzero(sizes))]
    numbers = np.full(len(sizes), -1)
    numbers[kept] = np.arange(len(kept))
    return numbers[labels]
