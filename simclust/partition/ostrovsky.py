"""k-means for well-separated data: seeding, the ball step, and Lloyd steps."""

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.graph.comparison import Comparison
from simclust.partition.points import Points, kmeans, points_for

SAME_POINT = 1e-13  # a squared distance below this share of the squared norm is rounding


def ostrovsky(
    comparison: Comparison, *, k: int, random_state: int, restarts: int = 10, lloyd_steps: int = 100
) -> Array:
    """Draw spread-out seeds, move each to the mean of a ball around it, and assign the points.

    Parameters
    ----------
    restarts : int
        The run with the lowest k-means loss is kept.
    lloyd_steps : int
        At most so many Lloyd steps follow; 0 gives the algorithm as published.

    Notes
    -----
    O(nkm) a run and a step. For k = 2 and separability S, the loss is within 1 / (1 − r) of the
    optimum with probability 1 − O(r), r = Θ(S) (Ostrovsky, Rabani, Schulman and Swamy 2006).
    There are fewer than k clusters only if there are fewer distinct points.
    """
    check_count("restarts", restarts)
    check_count("lloyd_steps", lloyd_steps, 0)
    points = points_for("ostrovsky", comparison)

    def run(restart: int) -> tuple[float, Array]:
        seeds = draw_seeds(points, k, np.random.default_rng([random_state, restart]))
        centers = ball_step(points, points.take(seeds))
        if lloyd_steps:
            labels = kmeans(points.rows, centers, steps=lloyd_steps).labels_.astype(np.intp)
        else:
            labels = points.nearest(centers)
        return points.loss(labels), labels

    loss, labels = min(comparison.workers.run(run, range(restarts), "Seeding"), key=lambda r: r[0])
    comparison.details.update(loss=loss, restarts=restarts, lloyd_steps=lloyd_steps)
    return labels


def draw_seeds(points: Points, k: int, random: np.random.Generator) -> list[int]:
    """The first two are a pair drawn by squared distance; each later one by that to the nearest."""
    if points.total == 0:
        return [0]
    weights = points.total + points.n * points.residuals(np.zeros(points.n, np.intp))
    seeds: list[int] = []
    while len(seeds) < k and weights.any():
        seed = int(random.choice(points.n, p=weights / weights.sum()))
        squares = points.squared_distances(points.take([seed]))[:, 0]
        squares[squares <= SAME_POINT * points.norms] = 0
        weights = np.minimum(weights, squares) if seeds else squares
        seeds.append(seed)
    return seeds


def ball_step(points: Points, centers: Array) -> Array:
    """The mean of the points within a third of each centre's distance to the nearest other."""
    among = Points(centers)
    apart = among.squared_distances(among.rows)
    np.fill_diagonal(apart, np.inf)
    items, labels = np.nonzero(points.squared_distances(centers) <= apart.min(axis=1) / 9)
    sizes = np.bincount(labels, minlength=len(centers))[:, None]
    sums = points.sums(labels, len(centers), items)
    return np.divide(sums, sizes, out=centers.copy(), where=sizes > 0)
