"""Passes over a tree's flat arrays. Children always precede their parents."""

import numpy as np

from simclust._types cimport find_root, leading_zeros


def kruskal(Py_ssize_t n, const Py_ssize_t[::1] first, const Py_ssize_t[::1] second):
    """Merge along the edges in order, then close the forest, largest part first.

    Returns the children of each merge and the edge behind each merge that has one.
    """
    children_array, used_array = np.empty((n - 1, 2), np.intp), np.empty(n - 1, np.intp)
    parent_array, size_array = np.arange(n, dtype=np.intc), np.ones(n, np.intp)
    cdef Py_ssize_t[:, ::1] children = children_array
    cdef Py_ssize_t[::1] used = used_array, size = size_array, node = np.arange(n), roots
    cdef int[::1] parent = parent_array
    cdef Py_ssize_t edge, row = 0, linked
    cdef int a, b
    with nogil:
        for edge in range(first.shape[0]):
            a, b = find_root(&parent[0], <int>first[edge]), find_root(&parent[0], <int>second[edge])
            if a != b:
                a, b = min(a, b), max(a, b)
                children[row, 0], children[row, 1] = min(node[a], node[b]), max(node[a], node[b])
                parent[b], node[a], used[row] = a, n + row, edge
                size[a] += size[b]
                row += 1
    linked = row
    parts = np.flatnonzero(parent_array == np.arange(n))
    roots = parts[np.argsort(-size_array[parts], kind="stable")]
    a = <int>roots[0]
    for row in range(linked, n - 1):
        b = <int>roots[row - linked + 1]
        children[row, 0], children[row, 1] = min(node[a], node[b]), max(node[a], node[b])
        node[a] = n + row
    return children_array, used_array[:linked]


def subtree_sums(const Py_ssize_t[:, ::1] children, const double[::1] leaf_values):
    """For every node, the sum of its leaves' values."""
    cdef Py_ssize_t row, n = leaf_values.shape[0]
    result = np.concatenate([leaf_values, np.empty(n - 1)])
    cdef double[::1] sums = result
    with nogil:
        for row in range(n - 1):
            sums[n + row] = sums[children[row, 0]] + sums[children[row, 1]]
    return result


def leaf_starts(const Py_ssize_t[:, ::1] children, const Py_ssize_t[::1] sizes):
    """Where each node's leaves begin when the tree is read from left to right."""
    cdef Py_ssize_t row, n = children.shape[0] + 1
    result = np.zeros(2 * n - 1, np.intp)
    cdef Py_ssize_t[::1] starts = result
    with nogil:
        for row in range(n - 2, -1, -1):
            starts[children[row, 0]] = starts[n + row]
            starts[children[row, 1]] = starts[n + row] + sizes[children[row, 0]]
    return result


def capped_by_children(const Py_ssize_t[:, ::1] children, scores):
    """Lower each merge's score to those of the merges below it."""
    cdef Py_ssize_t row, n = children.shape[0] + 1
    result = np.concatenate([np.full(n, np.inf), scores])
    cdef double[::1] level = result
    with nogil:
        for row in range(n - 1):
            level[n + row] = min(level[n + row], level[children[row, 0]], level[children[row, 1]])
    return result[n:].astype(scores.dtype)


def best_nodes(const Py_ssize_t[:, ::1] children, const double[::1] worth):
    """The pruning whose nodes' worths have the largest sum; on a tie, the higher node."""
    cdef Py_ssize_t row, n = children.shape[0] + 1
    cdef double[::1] best = np.array(worth)
    reached_array, whole_array = np.zeros(2 * n - 1, np.uint8), np.ones(2 * n - 1, np.uint8)
    cdef unsigned char[::1] reached = reached_array, whole = whole_array
    cdef double below
    with nogil:
        for row in range(n - 1):
            below = best[children[row, 0]] + best[children[row, 1]]
            if below > worth[n + row]:
                best[n + row], whole[n + row] = below, False
        reached[2 * n - 2] = True
        for row in range(n - 2, -1, -1):
            if reached[n + row] and not whole[n + row]:
                reached[children[row, 0]] = reached[children[row, 1]] = True
    return np.flatnonzero(reached_array & whole_array)


def range_maxima(values, const Py_ssize_t[::1] ends, const Py_ssize_t[::1] other_ends):
    """The largest of ``values`` between each two places, the higher one left out; -1 if empty."""
    levels = [np.asarray(values, np.intc)]
    while 2 ** len(levels) <= len(values):
        span, below = 2 ** (len(levels) - 1), levels[len(levels) - 1]
        levels.append(np.maximum(below, np.roll(below, -span)))
    cdef const int[:, ::1] table = np.array(levels)
    result = np.full(ends.shape[0], -1)
    cdef Py_ssize_t[::1] largest = result
    cdef Py_ssize_t query, low, high, level
    with nogil:
        for query in range(ends.shape[0]):
            low, high = min(ends[query], other_ends[query]), max(ends[query], other_ends[query])
            if low < high:
                level = 63 - leading_zeros(high - low)
                largest[query] = max(table[level, low], table[level, high - (1 << level)])
    return result
