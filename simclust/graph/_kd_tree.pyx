"""A k-d tree that breaks ties by index and skips whole branches of the asker's own group.

Node i has children 2i + 1 and 2i + 2, and all leaves lie on the last level.
"""

import numpy as np

from libc.math cimport INFINITY, fabs

from simclust.graph._heap cimport beats, offer_one, sort_heap

cdef enum:
    LEAF = 24
    MIXED = -2

cdef struct Node:
    int start, stop, lowest_item, group

cdef struct Query:
    const double* point
    double* scores
    int* items
    int size, group


cdef class KdTree:
    """Scores are minus the sum of absolute differences, squared if ``squared``."""

    cdef Node[::1] nodes
    cdef double[:, :, ::1] boxes
    cdef double[:, ::1] columns  # one row a coordinate, in the order of `order`
    cdef int[::1] items, groups
    cdef Py_ssize_t width, first_leaf
    cdef bint squared

    def __init__(self, points, groups, bint squared):
        cdef Py_ssize_t leaves = 1
        while leaves * LEAF < len(points):
            leaves *= 2
        self.width, self.first_leaf, self.squared = points.shape[1], leaves - 1, squared
        self.columns = np.array(points.T, np.float64, order="C")
        self.items, self.groups = np.arange(len(points), dtype=np.intc), np.array(groups, np.intc)
        self.nodes = np.empty(2 * leaves - 1, np.dtype("i,i,i,i"))
        self.boxes = np.empty((2 * leaves - 1, 2, self.width))
        with nogil:
            build(self, 0, 0, <int>self.items.shape[0])

    @property
    def order(self):
        """The items, with near ones side by side."""
        return np.asarray(self.items)

    def search(self, const double[:, ::1] points, const int[::1] groups, int size):
        """Each point's best ``size`` items outside its group, as sorted (scores, items)."""
        shape = groups.shape[0], size
        found = np.full(shape, -INFINITY), np.full(shape, -1, np.intc)
        cdef double[:, ::1] scores = found[0]
        cdef int[:, ::1] items = found[1]
        cdef Py_ssize_t row
        cdef Query query
        with nogil:
            for row in range(groups.shape[0]):
                query = Query(&points[row, 0], &scores[row, 0], &items[row, 0], size, groups[row])
                visit(self, &query, 0, 0)
                sort_heap(query.scores, query.items, size)
        return found


cdef void build(KdTree tree, Py_ssize_t node, int start, int stop) noexcept nogil:
    cdef Py_ssize_t axis, widest = 0
    cdef int at, lowest = tree.items[start], group = tree.groups[start]
    cdef int middle = start + (stop - start) // 2
    cdef double low, high, spread = -1
    cdef const double* column
    for axis in range(tree.width):
        column, low, high = &tree.columns[axis, 0], INFINITY, -INFINITY
        for at in range(start, stop):
            low, high = min(low, column[at]), max(high, column[at])
        tree.boxes[node, 0, axis], tree.boxes[node, 1, axis] = low, high
        if high - low > spread:
            widest, spread = axis, high - low
    for at in range(start, stop):
        lowest, group = min(lowest, tree.items[at]), group if tree.groups[at] == group else MIXED
    tree.nodes[node] = Node(start, stop, lowest, group)
    if node < tree.first_leaf:
        select(tree, &tree.columns[widest, 0], start, stop - 1, middle)
        build(tree, 2 * node + 1, start, middle)
        build(tree, 2 * node + 2, middle, stop)


cdef void select(KdTree tree, const double* column, int low, int high, int middle) noexcept nogil:
    # Hoare's selection; scrambling the pivot's place keeps it linear on patterned input.
    cdef int left, right
    cdef Py_ssize_t axis
    cdef double pivot
    while low < high:
        pivot = column[low + <size_t>(low + high) * 2654435761U % <size_t>(high - low + 1)]
        left, right = low, high
        while left <= right:
            while column[left] < pivot:
                left += 1
            while column[right] > pivot:
                right -= 1
            if left <= right:
                tree.items[left], tree.items[right] = tree.items[right], tree.items[left]
                tree.groups[left], tree.groups[right] = tree.groups[right], tree.groups[left]
                for axis in range(tree.width):
                    tree.columns[axis, left], tree.columns[axis, right] = (
                        tree.columns[axis, right], tree.columns[axis, left]
                    )
                left, right = left + 1, right - 1
        low, high = left if right < middle else low, right if middle < left else high


cdef inline double box_score(KdTree tree, const double* point, Py_ssize_t node) noexcept nogil:
    cdef const double* box = &tree.boxes[node, 0, 0]
    cdef Py_ssize_t axis
    cdef double gap, score = 0
    for axis in range(tree.width):
        gap = fabs(point[axis] - min(max(point[axis], box[axis]), box[tree.width + axis]))
        score -= gap * gap if tree.squared else gap
    return score


cdef void visit(KdTree tree, Query* query, Py_ssize_t node, double bound) noexcept nogil:
    cdef Node here = tree.nodes[node]
    cdef double scores[LEAF]
    cdef const double* column
    cdef double left, right, gap
    cdef Py_ssize_t axis, at, count = here.stop - here.start
    cdef int item
    cdef bint flip, squared = tree.squared
    if here.group == query.group:
        return
    if not beats(bound, here.lowest_item, query.scores[0], query.items[0]):
        return
    if node < tree.first_leaf:
        left = box_score(tree, query.point, 2 * node + 1)
        right = box_score(tree, query.point, 2 * node + 2)
        flip = right > left
        visit(tree, query, 2 * node + 1 + flip, max(left, right))
        visit(tree, query, 2 * node + 2 - flip, min(left, right))
        return
    for at in range(LEAF):
        scores[at] = 0
    for axis in range(tree.width):
        column = &tree.columns[axis, here.start]
        for at in range(count):
            gap = fabs(query.point[axis] - column[at])
            scores[at] -= gap * gap if squared else gap
    for at in range(count):
        if scores[at] >= query.scores[0] and tree.groups[here.start + at] != query.group:
            item = tree.items[here.start + at]
            offer_one(query.scores, query.items, query.size, scores[at], item)
