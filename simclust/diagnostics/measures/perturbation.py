"""What moving the centres by a little can do to a clustering."""

from collections.abc import Iterator

import numpy as np

from simclust.arrays import Array
from simclust.partition.points import Points
from simclust.tree.matching import matched_count

RANDOM_MOVES = 8
TIGHTEST_POINTS = 8
BUSIEST_PAIRS = 10
BALL_TOLERANCE = 1e-7


def enclosing_radius(points: Points) -> float:
    """The radius of the smallest enclosing ball, from above, solved on a growing set of points."""
    held, weights = np.array([points.norms.argmax()]), np.ones(1)
    center, inner, outer = points.take(held)[0], 0.0, np.inf
    for _ in range(60):
        squares = points.squared_distances(center[None])[:, 0]
        outer = min(outer, float(squares.max()))
        if outer <= inner * (1 + 10 * BALL_TOLERANCE):
            break
        new = np.setdiff1d(np.argsort(-squares)[:24], held[weights > 0])
        held, weights = np.append(held[weights > 0], new), weights[weights > 0]
        rows = points.take(held)
        weights, inner = _ball_weights(rows - center, np.pad(weights, (0, len(new))))
        center = weights @ rows
    return outer**0.5


def _ball_weights(rows: Array, weights: Array) -> tuple[Array, float]:
    """Maximise the weighted variance, which is at most the squared radius, a pair at a time."""
    gram = rows @ rows.T
    norms = gram.diagonal()
    reach = norms - 2 * gram @ weights  # squared distances to the centre, less a constant
    for _ in range(2000):
        far, near = reach.argmax(), np.where(weights > 0, reach, np.inf).argmin()
        if reach[far] - reach[near] <= BALL_TOLERANCE * norms.max() / 4:
            break
        apart = norms[far] + norms[near] - 2 * gram[far, near]
        step = min(weights[near], (reach[far] - reach[near]) / (2 * apart))
        weights[[far, near]] += step, -step
        reach -= 2 * step * (gram[far] - gram[near])
    return weights, float(weights @ norms - weights @ gram @ weights)


def perturbation_bounds(points: Points, labels: Array, shift: float, seed: int) -> Array:
    """Rows (lower, upper) for the rise in loss, and for the share of points that change cluster."""
    centers, each = points.centroids(labels), np.arange(points.n)
    squares = points.squared_distances(centers)
    gaps = np.sqrt(squares) - np.sqrt(squares[each, labels])[:, None]
    reachable = gaps <= 2 * shift
    movable = np.flatnonzero(reachable.sum(axis=1) > 1)
    if not len(movable):
        return np.zeros((2, 2))
    own, rows, squares = labels[movable], points.rows[movable], squares[movable]
    each, gaps = np.arange(len(movable)), gaps[movable]
    gaps[each, own] = np.inf
    worst_case = (
        squares.max(axis=1, where=reachable[movable], initial=0) - squares[each, own]
    ).sum()
    most_rise = min(points.n * shift**2, worst_case)
    rise, farthest, most_changed = 0.0, labels, 0
    k, sizes = len(centers), np.bincount(labels)
    for move in _moves(points, centers, movable, own, gaps, seed):
        moved = centers + shift * move
        new = (rows @ (-2 * moved.T) + np.vecdot(moved, moved)).argmin(axis=1)
        changed = np.flatnonzero(new != own)
        items, came, went = movable[changed], own[changed], new[changed]
        # Only the points that changed pull a centroid away from where it was.
        growth = np.bincount(went, minlength=k) - np.bincount(came, minlength=k)
        pulls = (
            points.sums(went, k, items) - points.sums(came, k, items) - growth[:, None] * centers
        )
        saved = (np.vecdot(pulls, pulls) / np.maximum(sizes + growth, 1)).sum()
        rise = max(rise, (squares[changed, went] - squares[changed, came]).sum() - saved)
        if len(changed) > most_changed:
            farthest, most_changed = labels.copy(), len(changed)
            farthest[items] = went
    errors = points.n - matched_count(labels, farthest)
    return np.array([[rise, max(rise, most_rise)], [errors / points.n, len(movable) / points.n]])


def _moves(
    points: Points, centers: Array, movable: Array, own: Array, gaps: Array, seed: int
) -> Iterator[Array]:
    """Directions for the centres, of length 1 or 0, that are likely to do harm."""

    def unit(move: Array) -> Array:
        lengths = np.linalg.norm(move, axis=1, keepdims=True)
        return move / np.where(lengths > 0, lengths, 1)

    k, rival, random = len(centers), gaps.argmin(axis=1), np.random.default_rng(seed)
    for _ in range(RANDOM_MOVES):  # among the centres: other directions hardly move a border
        yield unit(random.standard_normal((k, k)) @ (centers - centers.mean(axis=0)))
    pairs, counts = np.unique(own * k + rival, return_counts=True)
    for pair in pairs[np.argsort(-counts, kind="stable")[: 2 * BUSIEST_PAIRS]]:
        first, second = divmod(pair, k)
        move = np.zeros_like(centers)
        move[[first, second]] = centers[first] - centers[second]
        yield unit(move)
    for place in np.argsort(gaps.min(axis=1), kind="stable")[:TIGHTEST_POINTS]:
        move = points.take([movable[place]]) - centers
        move[own[place]] *= -1
        yield unit(move)
