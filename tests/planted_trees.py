"""Trees of known shape."""

import numpy as np

from simclust.tree import Scale, Tree

AWKWARD = [
    "</script><b>x</b>",
    "<!--<script>",
    'say "hi"',
    "it's",
    "שלום עולם",
    "a\tb",
    "{{data}}",
    "a&amp;",
]


def tree_of(children, ids=None):
    return Tree(children, -np.arange(1.0, len(children) + 1), Scale("distance", True), ids)


def chain(n):
    return tree_of(np.column_stack([np.append(0, np.arange(n, 2 * n - 2)), np.arange(1, n)]))


def random_tree(n, seed, chaining=0.5):
    """With probability ``chaining`` a merge extends the one before it."""
    rng, tops, children = np.random.default_rng(seed), list(range(n)), []
    for node in range(n, 2 * n - 1):
        first = tops.pop(-1 if rng.random() < chaining else rng.integers(len(tops)))
        children.append([first, tops.pop(rng.integers(len(tops)))])
        tops.append(node)
    return tree_of(children)


def blobs_with_strays():
    """Points 0-39 and 40-79 form two groups; single linkage puts five strays above both."""
    line = np.arange(40) * 0.1
    return np.concatenate([line, 10 + line, 100 * 2.0 ** np.arange(5)])[:, None]
