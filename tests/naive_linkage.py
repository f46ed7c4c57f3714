"""Linkage by its definitions, and planted instances."""

from itertools import combinations

import numpy as np


def node_sets(tree):
    return {frozenset(tree.members(node).tolist()) for node in range(tree.root + 1)}


def has_nodes(tree, labels):
    nodes = node_sets(tree)
    return all(
        frozenset(np.flatnonzero(labels == label).tolist()) in nodes for label in set(labels)
    )


def naive_cycles(similarity):
    """The sets made by merging one cycle of best-mean pointers at a time."""
    clusters, made = [[i] for i in range(len(similarity))], set()
    while len(clusters) > 1:
        means = np.array([[similarity[np.ix_(a, b)].mean() for b in clusters] for a in clusters])
        np.fill_diagonal(means, -np.inf)
        path = [0]
        while (step := int(means[path[-1]].argmax())) not in path:
            path.append(step)
        cycle = path[path.index(step) :]
        merged = [item for at in cycle for item in clusters[at]]
        clusters = [cluster for at, cluster in enumerate(clusters) if at not in cycle] + [merged]
        made.add(frozenset(merged))
    return made


def naive_kruskal(distances):
    """The sets made by merging along pairs in order of (distance, first, second)."""
    part = {i: frozenset([i]) for i in range(len(distances))}
    made = set(part.values())
    for i, j in sorted(combinations(part, 2), key=lambda pair: distances[pair]):
        merged = part[i] | part[j]
        part |= dict.fromkeys(merged, merged)
        made.add(merged)
    return made


def mirrored(matrix):
    return np.triu(matrix, 1) + np.triu(matrix, 1).T


def strictly_separated(sizes, seed, symmetric):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    n = len(labels)
    similarity = rng.random((n, n)) + 1.01 * (labels[:, None] == labels)
    if symmetric:
        return mirrored(similarity), labels
    return similarity * rng.uniform(0.1, 10, (n, 1)) + rng.uniform(-5, 5, (n, 1)), labels


def strongly_stable(k, half, seed, symmetric):
    """Clusters of two tight halves, with one misleading pair between consecutive clusters."""
    rng, n = np.random.default_rng(seed), 2 * k * half
    halves = np.arange(n) // half
    labels = halves // 2
    similarity = rng.uniform(0, 0.1, (n, n))
    similarity = np.where(labels[:, None] == labels, rng.uniform(0.5, 0.52, (n, n)), similarity)
    similarity = np.where(halves[:, None] == halves, rng.uniform(0.98, 1, (n, n)), similarity)
    for border in range(2 * half, n, 2 * half):
        similarity[border - 1, border] = 0.6
    similarity = mirrored(similarity)
    if not symmetric:
        similarity = similarity * rng.uniform(0.1, 10, k)[labels, None] + rng.uniform(-5, 5, (n, 1))
    order = rng.permutation(n)
    return similarity[np.ix_(order, order)], labels[order]


def from_pairs(n, pairs, symmetric=True):
    matrix = np.zeros((n, n))
    for (i, j), value in pairs.items():
        matrix[i, j] = value
    return matrix + matrix.T if symmetric else matrix


F1 = np.array([[0, 9, 8, 0], [9, 0, 8, 0], [5, 5, 0, 6], [0, 0, 1, 0]], float)
F2 = from_pairs(
    6,
    dict.fromkeys(combinations(range(4), 2), 0.5) | {(0, 1): 1, (2, 3): 1, (4, 5): 1, (0, 4): 0.6},
)
F3 = from_pairs(4, {(0, 1): 0.5, (2, 3): 1, (0, 2): 0.6})
F4 = from_pairs(3, {(1, 2): 2, (2, 1): 2, (0, 1): 1}, symmetric=False)
