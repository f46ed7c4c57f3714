"""k-medoids among a few candidate centres."""

import numpy as np

from simclust.arrays import Array

SWAP_ROUNDS = 10


def choose_centres(distances: Array, k: int) -> Array:
    """Pick k columns greedily, then swap while the rows' total distance to the nearest falls."""
    nearest = distances.max(axis=1).astype(np.float64)
    totals = distances.sum(axis=0, dtype=np.float64)  # the cost with each column added

    def settle(rows: Array, new: Array) -> None:
        part = distances[rows]
        change = np.minimum(part, new[:, None]) - np.minimum(part, nearest[rows, None])
        totals[:] += change.sum(axis=0)
        nearest[rows] = new

    def add_best(others: list[int], incumbent: int | None = None) -> int:
        open_totals = totals.copy()
        open_totals[others] = np.inf
        best = int(open_totals.argmin())
        if incumbent is not None and totals[best] >= totals[incumbent] - 1e-9 * abs(totals[best]):
            best = incumbent
        closer = np.flatnonzero(distances[:, best] < nearest)
        settle(closer, distances[closer, best])
        return best

    centres: list[int] = []
    for _ in range(k):
        centres.append(add_best(centres))
    for _ in range(SWAP_ROUNDS if k > 1 else 0):
        before = centres.copy()
        for slot, centre in enumerate(before):
            others = centres[:slot] + centres[slot + 1 :]
            served = np.flatnonzero(distances[:, centre] <= nearest)
            settle(served, distances[served[:, None], others].min(axis=1))
            centres[slot] = add_best(others, centre)
        if centres == before:
            break
    return np.array(centres)


def around_centres(distances: Array, centres: Array) -> Array:
    """Each item's nearest centre in a square matrix. A centre is always in its own cluster."""
    labels = distances[centres].argmin(axis=0)
    labels[centres] = np.arange(len(centres))
    return labels
