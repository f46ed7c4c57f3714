"""Algorithm 1 of Ackerman and Ben-David: centres that are means of a few points."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, islice
from math import comb, log10

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.graph.comparison import Comparison
from simclust.partition.points import Points, points_for

MOST_ASSIGNMENTS = 5 * 10**8  # point-to-centre comparisons in the literal form
BATCH_CELLS = 2**20


def maurey(
    comparison: Comparison,
    *,
    k: int,
    random_state: int,
    tuple_size: int = 2,
    draws: int | None = None,
) -> Array:
    """Try every k means of ``tuple_size`` points as centres, and keep the lowest k-means loss.

    Parameters
    ----------
    tuple_size : int
        The paper's ℓ. A point may be repeated in a tuple.
    draws : int, optional
        Try only so many random choices of k tuples. This has no guarantee.

    Notes
    -----
    The literal form takes about n^(ℓk + 1) steps, and refuses at once where that is too many.
    Its loss is at most (1 + 1/ℓ) times the optimum, and at most (1 + δ) times if the data is
    (rad / √ℓ, δ) centre-perturbation clusterable. The first minimum wins, and it may have fewer
    than k clusters.
    """
    check_count("tuple_size", tuple_size, 1, 1000)
    points = points_for("maurey", comparison)
    n, width = points.rows.shape
    batch = max(1, BATCH_CELLS // (k * max(n, width, tuple_size)))
    if draws is None:
        tried = _count_choices(n, k, tuple_size)
        batches = _every_choice(points, k, tuple_size, batch)
    else:
        tried = check_count("draws", draws)
        batches = _random_choices(points, k, tuple_size, batch, draws, random_state)

    def best_of(squares: Array) -> tuple[float, Array]:
        labels = squares.argmin(axis=2).T
        clusters = (labels + k * np.arange(len(labels))[:, None]).ravel()
        sums = points.sums(clusters, k * len(labels), np.tile(np.arange(n), len(labels)))
        sizes = np.maximum(np.bincount(clusters, minlength=len(sums)), 1)
        explained = (np.vecdot(sums, sums) / sizes).reshape(-1, k).sum(axis=1)
        return explained.max(), labels[explained.argmax()]

    best, workers = (-np.inf, np.zeros(n, np.intp)), comparison.workers
    with workers.bar("Trying centres", tried) as advance:
        while group := list(islice(batches, 8)):
            best = max([best, *workers.run(best_of, group)], key=lambda found: found[0])
            advance(sum(squares.shape[1] for squares in group))
    comparison.details.update(loss=points.loss(best[1]), tried=tried, exact=draws is None)
    return best[1]


def _count_choices(n: int, k: int, size: int) -> int:
    if not _affordable(n, k, size):
        smaller = next((s for s in range(size - 1, 0, -1) if _affordable(n, k, s)), None)
        raise ValueError(
            f"method 'maurey' would try too many choices of {k} means of {size} among {n:,} "
            f"points; give {f'tuple_size={smaller}, or ' if smaller else ''}draws=1000 for its "
            "sampled form, or use method='ostrovsky'"
        )
    return comb(comb(n + size - 1, size), k)


def _affordable(n: int, k: int, size: int) -> bool:
    means = comb(n + size - 1, size)
    # The binomial is at least this large, and may itself take long to work out.
    hopeless = 20 * means * n > MOST_ASSIGNMENTS or min(k, means - k) * log10(means / k) > 20
    return not hopeless and comb(means, k) * k * n <= MOST_ASSIGNMENTS


def _squares_to_means(points: Points, tuples: Array) -> Array:
    count, size = tuples.shape
    means = points.sums(np.repeat(np.arange(count), size), count, tuples.ravel()) / size
    return points.squared_distances(means)


def _every_choice(points: Points, k: int, size: int, batch: int) -> Iterator[Array]:
    """Squared distances of shape (points, choices, k), a batch of choices at a time."""
    tuples, parts = combinations_with_replacement(range(points.n), size), []
    while some := list(islice(tuples, batch)):
        parts.append(_squares_to_means(points, np.array(some)))
    table = np.hstack(parts)
    choices = combinations(range(table.shape[1]), k)
    while some := list(islice(choices, batch)):
        yield table[:, np.array(some)]


def _random_choices(
    points: Points, k: int, size: int, batch: int, draws: int, seed: int
) -> Iterator[Array]:
    random = np.random.default_rng(seed)
    for first in range(0, draws, batch):
        count = k * min(batch, draws - first)
        # Tuples drawn from all points would have their means near the middle of the data, so
        # each takes its other members from around its first.
        anchors = random.integers(points.n, size=count)
        near = max(1, points.n // k)
        around = np.argpartition(_squares_to_means(points, anchors[:, None]).T, near - 1)
        others = np.take_along_axis(around, random.integers(near, size=(count, size - 1)), axis=1)
        squares = _squares_to_means(points, np.column_stack([anchors, others]))
        yield squares.reshape(points.n, -1, k)
