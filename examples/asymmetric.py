"""A similarity of your own: how much of one shopping basket is in another."""

import numpy as np

import simclust as sc


@sc.similarity_function(symmetric=False)
def overlap(a, b):
    shared = 0.0
    for i in range(len(a)):
        shared += min(a[i], b[i])
    return shared / a.sum()


# Simulated: three kinds of shopper, with baskets of very different sizes.
rng = np.random.default_rng(0)
kinds = rng.integers(3, size=300)
tastes = rng.dirichlet(np.full(40, 0.2), size=3)
baskets = np.array([rng.multinomial(rng.integers(10, 200), tastes[kind]) for kind in kinds])

tree = sc.build_tree(baskets, overlap, method="boruvka")
print(f"Best pruning of the tree: {tree.best_pruning(kinds).error:.1%} misplaced")
print(
    f"Defaults: {sc.matching_error(kinds, sc.cluster(baskets, overlap, k=3).labels):.1%} misplaced"
)
