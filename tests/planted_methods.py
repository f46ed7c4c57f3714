"""Planted instances and naive versions for the methods that survive noise."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from simclust.arrays import renumber


def mirrored(matrix):
    return np.triu(matrix) + np.triu(matrix, 1).T


def small_distances(seed, n, levels=6):
    """Symmetric whole numbers, so full of ties, and no metric."""
    matrix = mirrored(np.random.default_rng(seed).integers(0, levels, (n, n))).astype(float)
    np.fill_diagonal(matrix, 0)
    return matrix


def discs(seed, sizes=(90, 60, 50), b=12, gap=7.1):
    """Unit discs in a row; b/2 items bridge the first two, and b/2 lie far out.

    Returns the points, their nearest centres, and which are clearly nearest to one.
    """
    rng, n = np.random.default_rng(seed), sum(sizes)
    centres = np.column_stack([gap * np.arange(len(sizes)), np.zeros(len(sizes))])
    offsets = np.sqrt(rng.random(n)) * np.exp(2j * np.pi * rng.random(n)) * 0.999
    points = np.repeat(centres, sizes, axis=0) + np.column_stack([offsets.real, offsets.imag])
    bridge, far = np.split(rng.choice(n, b, replace=False), 2)
    points[bridge] = np.column_stack([np.linspace(1.5, gap - 1.5, b // 2), np.zeros(b // 2)])
    points[far] = np.column_stack([-gap * (2 + np.arange(b // 2)) ** 2, rng.random(b // 2)])
    to_centres = cdist(points, centres)
    nearest, second = np.sort(to_centres, axis=1)[:, :2].T
    return points, to_centres.argmin(axis=1), second - nearest >= gap - 2.1


def with_bad_items(seed, sizes=(40, 30, 35), b=3, hubs=True):
    """Strict separation but for b items. Returns similarities, labels and which are good."""
    rng, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    n, level = len(truth), rng.uniform(0.3, 0.7, len(sizes))[truth]
    inside = level[:, None] + rng.uniform(0, 0.3, (n, n))
    across = rng.uniform(0, 0.99, (n, n)) * np.minimum.outer(level, level)
    matrix = np.where(truth[:, None] == truth, inside, across)
    good = np.ones(n, bool)
    good[rng.choice(n, b, replace=False)] = False
    noise = rng.uniform(*((1, 2) if hubs else (0, 1.3)), (n, n))
    return mirrored(np.where(good[:, None] & good, matrix, noise)), truth, good


def twins(seed, size=15):
    """Four clusters, each item closest of all to its twin in another."""
    truth = np.repeat(np.arange(4), size)
    n = len(truth)
    matrix = 0.6 * (truth[:, None] == truth) + np.random.default_rng(seed).uniform(0, 0.02, (n, n))
    matrix[np.arange(n // 2), np.arange(n // 2, n)] = 1
    return mirrored(matrix), truth


def square_corners(size=6):
    """Four groups on a square's corners, with its two crossing answers."""
    row, column = np.divmod(np.repeat(np.arange(4), size), 2)
    return 0.5 * (row[:, None] == row) + 0.5 * (column[:, None] == column), row, column


def node_sets(tree):
    return {frozenset(tree.members(node).tolist()) for node in range(tree.root + 1)}


def holds_good_parts(tree, truth, good):
    parts = {frozenset(item for item in node if good[item]) for node in node_sets(tree)}
    return all(frozenset(np.flatnonzero(good & (truth == j))) in parts for j in set(truth))


def components_of(adjacent):
    return renumber(connected_components(adjacent, directed=False)[1])


def graph_h(distances, tau, b):
    near = (distances <= tau).astype(int)
    return near @ near > b


def ranks_of(distances):
    order = np.argsort(np.where(np.eye(len(distances)), -np.inf, distances), axis=1, kind="stable")
    return order.argsort(axis=1)


def naive_reassign(scores, labels, rule):
    moved = labels.copy()
    for x, own in enumerate(labels):
        appeals = {}
        for cluster in sorted(set(labels) - {-1}, key=lambda cluster: (cluster != own, cluster)):
            row = scores[x, (labels == cluster) & (np.arange(len(labels)) != x)]
            present = row[np.isfinite(row)]
            if len(present):
                middle = np.median(row) if rule == "median" else 0
                appeals[cluster] = middle, len(present) / len(row), present.mean()
        if appeals and (own < 0 or np.sum(labels == own) > 1):
            moved[x] = max(appeals, key=appeals.get)
    while emptied := list(set(labels) - set(moved) - {-1}):
        moved = np.where(np.isin(labels, emptied), labels, moved)
    return moved


def naive_peel(near, k):
    labels = np.full(len(near), -1)
    for cluster in range(k):
        if (left := labels < 0).any():
            labels[left & near[np.where(left, near[:, left].sum(axis=1), -1).argmax()]] = cluster
    return labels


def naive_robust(distances, m):
    """The blobs after each step, without attachment."""
    n, ranks = len(distances), ranks_of(distances)
    labels, steps = np.arange(n), {}
    for t in range(6 * m + 1, n):
        near = (ranks < t).astype(int)
        agree = (near @ near.T >= t - 2 * m).astype(int)
        blobs = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        linked = labels[:, None] == labels
        for u, v in combinations(blobs, 2):
            both = np.concatenate([u, v])
            if len(both) == 2:
                linked[u[0], v[0]] = agree[u[0]] @ agree[v[0]] > m
            else:
                common = agree[u][:, both] @ agree[v][:, both].T
                linked[u[0], v[0]] = np.mean(common > len(both) / 4) > 0.5
        parts = components_of(linked)
        steps[t] = labels = renumber(
            np.where(np.bincount(parts)[parts] >= 4 * m, n + parts, labels)
        )
    return steps


def naive_balls(rows, k, ball, cover):
    for radius in np.unique(rows):
        holds = rows <= radius
        active = holds.sum(axis=1) >= ball
        if holds[active].any(axis=0).sum() >= cover:
            parts = components_of(holds[active] @ holds[active].T)
            if parts.max() + 1 == k:
                groups = np.full(len(rows), -1)
                groups[active] = parts
                return groups
    return None
