"""Clustering from a few one-against-all rows (Voevodski and others 2012)."""

import math
from functools import partial

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_above, check_count
from simclust.graph.comparison import Comparison
from simclust.graph.workers import Workers
from simclust.partition import _rows
from simclust.partition.bitsets import connect
from simclust.partition.centres import choose_centres
from simclust.partition.distances import draw, replace_absent, seems_metric
from simclust.partition.guarantee import NOT_METRIC, count_bad, record_guarantee
from simclust.partition.reassign import by_cluster
from simclust.tree import Scale, Tree

LANDMARKS_A_CLUSTER = 10
JUDGING_ITEMS = 10_000  # costs are compared on a sample
SINGLE_PRECISION_ITEMS = 100_000  # above this, rows are kept in half the memory
CHUNK = 16_384


def landmark(
    comparison: Comparison,
    *,
    k: int,
    random_state: int = 0,
    landmarks: int | None = None,
    c: float | None = None,
    epsilon: float | None = None,
    b: int | None = None,
    delta: float = 0.05,
) -> Array:
    """Grow balls around a few items until they form k components.

    Parameters
    ----------
    landmarks : int, optional
        How many items are compared with all others: 10k, or 4k + 16 ln(1 / delta) if b is known.
    c, epsilon : float, optional
        Approximation stability for k-median, from which b follows.
    b : int, optional
        The number of items outside the cores.
    delta : float
        The allowed chance of failure.

    Notes
    -----
    Time and memory are linear in n. For a metric and clusters of over 3b items, the error is at
    most epsilon with probability 1 - delta. Without b, or if the balls never form k components,
    k-medoids among the landmarks competes, and nothing is guaranteed. An item infinitely far
    from the landmarks of every cluster gets -1.
    """
    n, rng = comparison.n, np.random.default_rng(random_state)
    if c is not None or epsilon is not None:
        if b is not None:
            raise ValueError("give c and epsilon, or b, not both")
        b = count_bad(n, c, epsilon, 17)
    needed = min(n, 4 * k + math.ceil(16 * math.log(1 / check_above("delta", delta, 0, 1))))
    if b is None:
        count, pool, ball, cover = LANDMARKS_A_CLUSTER * k, n // 2, n // (10 * k), n // 2
    else:
        b = check_count("b", b, 0, n - 1)
        count, pool, ball, cover = needed, 2 * b, b + 1, n - b
    count = min(n, count if landmarks is None else check_count("landmarks", landmarks, k))
    chosen, rows = _query(comparison, count, max(1, pool), rng)
    groups = _grow_balls(rows, k, max(1, ball), max(1, cover))
    workers, options = comparison.workers, {}
    if groups is not None:
        labels = _nearest(rows, groups, workers)
        if np.bincount(labels + 1, minlength=k + 1)[1:].all():
            options["balls"] = labels
    stopped = bool(options)
    some = draw(n, JUDGING_ITEMS, rng)
    judged = np.ascontiguousarray(rows[:, some].T)
    replace_absent(judged)
    if b is None or not stopped:
        centres, groups = choose_centres(judged, k), np.full(count, -1)
        groups[centres] = np.arange(k)
        options["k-medoids"] = _nearest(rows, groups, workers)
        options["k-medoids"][chosen[centres]] = np.arange(k)
    route = min(options, key=lambda name: _cost(judged, options[name][some]))
    among = rows[:, chosen]
    replace_absent(among)
    metric = seems_metric(among)
    comparison.details.update(
        route=route, landmarks=chosen.tolist(), queries=count, b=b, stopped=stopped, metric=metric
    )
    record_guarantee(
        comparison,
        f"With probability {1 - delta:g}, at most {b} items are misplaced, if all but {b} form "
        f"cores and every cluster has over {3 * (b or 0)} items.",
        {
            NOT_METRIC: not metric,
            "neither b nor (c, epsilon) was given": b is None,
            f"the balls never formed {k} components": b is not None and not stopped,
            f"it needs {needed} landmarks": b is not None and count < needed,
        },
    )
    return options[route]


def _query(
    comparison: Comparison, count: int, pool: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Landmarks, each drawn from the ``pool`` items farthest from those before, and their rows."""
    n, workers = comparison.n, comparison.workers
    precision = np.dtype(np.float32 if n > SINGLE_PRECISION_ITEMS else comparison.similarity.dtype)
    size = count * (n * precision.itemsize + 64 * count + 32 * min(n, JUDGING_ITEMS))
    workers.require(size, f"keeping {count:,} rows of {n:,} items", "give fewer landmarks=")
    chosen, rows = np.empty(count, np.intp), np.empty((count, n), precision)
    nearest = np.full(n, np.inf, precision)
    # Costly rows are split finely enough to share between threads.
    parts = max(-(-n // CHUNK), min(8, int(comparison.work.sum() * comparison.work.mean() / 2e6)))
    chunks = np.array_split(np.arange(n), min(n, parts))
    with workers.bar("Querying", count) as advance:
        for number, row in enumerate(rows):
            chosen[number] = _draw_far(nearest, min(pool, n - number), rng)
            item = chosen[number : number + 1]
            tiles = workers.run(partial(comparison.tile, item), chunks)
            np.multiply(np.hstack(tiles)[0], -comparison.sign, out=row)
            np.minimum(nearest, row, out=nearest)
            nearest[item], row[item] = -np.inf, np.inf
            advance(1)
    if comparison.sign > 0 and n > 1:
        rows -= rows.min()
    rows[np.arange(count), chosen] = 0
    return chosen, rows


def _draw_far(nearest: Array, pool: int, rng: np.random.Generator) -> int:
    edge = np.partition(nearest, -pool)[-pool]
    farther, place = np.flatnonzero(nearest > edge), rng.integers(pool)
    return farther[place] if place < len(farther) else rng.choice(np.flatnonzero(nearest == edge))


def _grow_balls(rows: Array, k: int, ball: int, cover: int) -> Array | None:
    """Each landmark's component (-1 if idle) at the first radius with k that hold ``cover`` items.

    A ball is active once it holds ``ball`` items. Linking each ball that reaches an item to the
    first one that did gives the same components as linking them all, with no sort of the pairs.
    """
    count, n = rows.shape
    active_from = np.array([np.partition(row, ball - 1)[ball - 1] for row in rows])
    covered_from, first = np.full(n, np.inf, rows.dtype), np.zeros(n, np.intp)
    for number, row in enumerate(rows):
        reached = np.maximum(row, active_from[number])
        first[reached < covered_from] = number
        np.minimum(covered_from, reached, out=covered_from)
    links = np.full((count, count), np.inf, rows.dtype)
    for number, row in enumerate(rows):
        np.minimum.at(links[number], first, np.maximum(row, active_from[number]))
    ends = np.nonzero(np.isfinite(links))
    merges = -Tree.from_edges(range(count), ends[0], ends[1], -links[ends], Scale("radius")).scores
    start = np.partition(covered_from, cover - 1)[cover - 1]
    radii = np.unique(np.maximum(start, np.concatenate([active_from, merges])))
    parts = np.sort(active_from).searchsorted(radii, "right") - merges.searchsorted(radii, "right")
    stops = radii[(parts == k) & np.isfinite(radii)]
    if len(stops) == 0:
        return None
    groups, active = np.full(count, -1), active_from <= stops[0]
    components = connect(count, *np.nonzero(links <= stops[0]))
    groups[active] = np.unique(components[active], return_inverse=True)[1]
    return groups


def _nearest(rows: Array, groups: Array, workers: Workers) -> Array:
    """For each item, the group of landmarks at the lowest median distance."""
    members, starts, _ = by_cluster(groups)
    columns, step = np.arange(len(members)), max(64, 2**18 // len(members))

    def choose(left: int) -> Array:
        values = np.ascontiguousarray(rows[members, left : left + step].T)
        items, nowhere = np.arange(len(values)), np.full(len(values), -1)
        return _rows.best_clusters(values, items, columns, starts, nowhere, nowhere, -1, True)

    return np.concatenate(workers.run(choose, range(0, rows.shape[1], step)))


def _cost(distances: Array, labels: Array) -> float:
    """The k-median cost with the best landmark as each cluster's centre."""
    sums = (distances[labels == label].sum(axis=0, dtype=float) for label in np.unique(labels))
    return sum(total.min() for total in sums)
