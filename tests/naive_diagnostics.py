"""The properties and measures, straight from their definitions."""

from itertools import combinations, permutations

import numpy as np


def subsets(items, proper=False):
    for size in range(1, len(items) + 1 - proper):
        yield from map(list, combinations(items, size))


def partitions(n, k, prefix=(0,)):
    if len(prefix) < n:
        for label in range(min(k, max(prefix) + 2)):
            yield from partitions(n, k, (*prefix, label))
    elif max(prefix) == k - 1:
        yield np.array(prefix)


def classes(labels):
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def mean(K, rows, columns):
    values = [K[x, y] for x in rows for y in columns if x != y]
    return sum(values) / len(values)


def preference(K, labels, subset, rival):
    """K(A, C − A) − K(A, A′)."""
    rest = [x for x in np.flatnonzero(labels == labels[subset[0]]) if x not in subset]
    return mean(K, subset, rest) - mean(K, subset, rival) if rest else -np.inf


def subset_pairs(labels):
    for own, other in permutations(classes(labels), 2):
        for subset in subsets(own, proper=True):
            for rival in subsets(other):
                yield subset, rival


def sign_margin(K, labels):
    pairs = permutations(range(len(K)), 2)
    return min(K[x, y] if labels[x] == labels[y] else -K[x, y] for x, y in pairs)


def strict_margin(K, labels, deleted=()):
    triples = permutations(set(range(len(K))) - set(deleted), 3)
    gaps = (K[x, y] - K[x, z] for x, y, z in triples if labels[x] == labels[y] != labels[z])
    return min(gaps, default=np.inf)


def fewest_deletions(K, labels):
    for size in range(len(K)):
        if any(strict_margin(K, labels, gone) > 0 for gone in combinations(range(len(K)), size)):
            return size


def most_outsiders(K, labels, deleted):
    kept = [x for x in range(len(K)) if x not in deleted]

    def count(x):
        nearest = sorted(set(kept) - {x}, key=lambda y: (-K[x, y], labels[y] == labels[x]))
        size = (labels[kept] == labels[x]).sum() - 1
        return sum(labels[y] != labels[x] for y in nearest[:size])

    return max(map(count, kept), default=0)


def attraction_margin(K, labels):
    gaps = (
        preference(K, labels, [x], other)
        for own, other in permutations(classes(labels), 2)
        for x in own
        if len(own) > 1
    )
    return min(gaps, default=np.inf)


def strong_margin(K, labels, least=2):
    pairs = (pair for pair in subset_pairs(labels) if len(pair[0]) + len(pair[1]) >= least)
    return min((preference(K, labels, *pair) for pair in pairs), default=np.inf)


def weak_preference(K, labels, subset, rival):
    return max(preference(K, labels, subset, rival), preference(K, labels, rival, subset))


def weak_margin(K, labels):
    return min((weak_preference(K, labels, *pair) for pair in subset_pairs(labels)), default=np.inf)


def error(truth, labels):
    orders = permutations(range(max(truth.max(), labels.max()) + 1))
    return min((np.array(order)[labels] != truth).mean() for order in orders)


def median_cost(D, labels):
    return sum(D[np.ix_(members, members)].sum(axis=0).min() for members in classes(labels))


def approximation_margin(D, labels, c, epsilon):
    costs = [(median_cost(D, p), p) for p in partitions(len(D), labels.max() + 1)]
    rivals = [cost for cost, p in costs if error(labels, p) > epsilon]
    return min(rivals, default=np.inf) - c * min(cost for cost, _ in costs)


def centroids(X, labels):
    return np.array([X[members].mean(axis=0) for members in classes(labels)])


def loss(X, labels):
    return sum(((X[members] - X[members].mean(axis=0)) ** 2).sum() for members in classes(labels))


def optima(X, k):
    """The least k-means loss, and every clustering that has it."""
    losses = [(loss(X, labels), labels) for labels in partitions(len(X), k)]
    least = min(value for value, _ in losses)
    return least, [labels for value, labels in losses if value <= least * (1 + 1e-11)]


def pair_ratio(D, labels):
    same = labels[:, None] == labels
    return D[~same].min() / D[same].max() if D[same].max() else np.inf
