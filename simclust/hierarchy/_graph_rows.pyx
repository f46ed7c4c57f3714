"""Cluster similarities as adjacency lists of summed positive weights.

A list is brought up to date by one scan when it is needed. That would cost a hub its whole
degree for each leaf that it absorbs, so a long list that keeps being scanned for little change
gets an index: a hash table of its entries and a heap of their means.
"""

import numpy as np

from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memset

from simclust._types cimport find_root
from simclust.hierarchy._chain cimport NO_LINK, Clusters

cdef enum:
    HUB_DEGREE = 256
    IDLE_SCANS = 4

cdef struct Link:
    double total
    int target
    int entry  # in the heap: the place of the list entry that this stands for

cdef struct Links:
    Link* at
    Py_ssize_t count, room

cdef struct Index:
    int* table
    Py_ssize_t mask
    Links heap

cdef struct Row:
    Links links
    Index* index
    int seen, idle
    bint loaded


cdef int reserve(Links* links, Py_ssize_t room) except -1 nogil:
    cdef Link* moved
    if room > links.room:
        room = max(room, links.room + links.room // 2)
        moved = <Link*>realloc(links.at, room * sizeof(Link))
        if moved == NULL:
            with gil:
                raise MemoryError
        links.at, links.room = moved, room
    return 0


cdef void drop_index(Row* row) noexcept nogil:
    if row.index != NULL:
        free(row.index.table)
        free(row.index.heap.at)
        free(row.index)
        row.index = NULL
    row.idle = 0


cdef inline bint ahead(Link a, Link b) noexcept nogil:
    return a.total > b.total or (a.total == b.total and a.target < b.target)


cdef int push(Links* heap, Link link) except -1 nogil:
    cdef Py_ssize_t at = heap.count
    reserve(heap, at + 1)
    heap.count += 1
    while at and ahead(link, heap.at[(at - 1) // 2]):
        heap.at[at] = heap.at[(at - 1) // 2]
        at = (at - 1) // 2
    heap.at[at] = link
    return 0


cdef void pop(Links* heap) noexcept nogil:
    heap.count -= 1
    cdef Link last = heap.at[heap.count]
    cdef Py_ssize_t at = 0, child = 1
    while child < heap.count:
        child += child + 1 < heap.count and ahead(heap.at[child + 1], heap.at[child])
        if not ahead(heap.at[child], last):
            break
        heap.at[at] = heap.at[child]
        at, child = child, 2 * child + 1
    heap.at[at] = last


cdef inline int* bucket(Row* row, int target) noexcept nogil:
    cdef Py_ssize_t at = (<size_t>target * 0x9E3779B97F4A7C15ULL >> 32) & row.index.mask
    while row.index.table[at] >= 0 and row.links.at[row.index.table[at]].target != target:
        at = (at + 1) & row.index.mask
    return &row.index.table[at]


cdef class GraphRows(Clusters):
    """The graph is CSR. Its entries are sums over the pairs of two clusters' items."""

    cdef Row* rows
    cdef double[::1] sums
    cdef const Py_ssize_t[::1] starts
    cdef const int[::1] targets
    cdef const double[::1] totals

    def __init__(
        self, const Py_ssize_t[::1] starts, const int[::1] targets, const double[::1] totals, sizes
    ):
        super().__init__(sizes)
        self.starts, self.targets, self.totals = starts, targets, totals
        self.sums = np.zeros(self.n)
        self.rows = <Row*>calloc(self.n, sizeof(Row))
        if self.rows == NULL:
            raise MemoryError

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.n if self.rows != NULL else 0):
            drop_index(&self.rows[i])
            free(self.rows[i].links.at)
        free(self.rows)

    cdef int partner(self, int cluster, int preferred, double* score) except -3 nogil:
        cdef Row* row = &self.rows[cluster]
        cdef const double* size = &self.size[0]
        cdef Py_ssize_t at
        cdef int best = NO_LINK, target
        cdef double mean, largest = 0
        refresh(self, cluster)
        if row.index == NULL:
            for at in range(row.links.count):
                target = row.links.at[at].target
                mean = row.links.at[at].total / size[target]
                if mean >= largest and (
                    mean > largest or target == preferred or (target < best and best != preferred)
                ):
                    best, largest = target, mean
        else:
            best = indexed_partner(self, cluster, preferred, &largest)
        score[0] = largest / size[cluster]
        return best

    cdef int combine(self, int kept, int gone) except -1 nogil:
        cdef int large = kept, small = gone
        load(self, kept)
        load(self, gone)
        if self.rows[gone].links.count > self.rows[kept].links.count:
            large, small = gone, kept
        cdef Row* row = &self.rows[large]
        cdef Links* added = &self.rows[small].links
        cdef Py_ssize_t at
        if added.count > row.links.count // 8:
            drop_index(row)
        if row.index != NULL:
            refresh(self, large)
            refresh(self, small)
        reserve(&row.links, row.links.count + added.count)
        for at in range(added.count):
            if row.index != NULL and row.links.count < row.index.mask // 2:
                add_indexed(self, row, added.at[at].target, added.at[at].total)
            else:
                if row.index != NULL:
                    drop_index(row)
                row.links.at[row.links.count] = added.at[at]
                row.links.count += 1
        drop_index(&self.rows[small])
        free(added.at)
        self.rows[kept] = row[0]
        memset(&self.rows[gone], 0, sizeof(Row))
        return 0


cdef int load(GraphRows self, int cluster) except -1 nogil:
    # Rows are copied only when first needed, so that most can reuse the memory of merged ones.
    cdef Row* row = &self.rows[cluster]
    cdef Py_ssize_t at, start = self.starts[cluster]
    if not row.loaded:
        reserve(&row.links, self.starts[cluster + 1] - start)
        row.links.count, row.loaded = self.starts[cluster + 1] - start, True
        for at in range(row.links.count):
            row.links.at[at] = Link(self.totals[start + at], self.targets[start + at], 0)
    return 0


cdef int refresh(GraphRows self, int cluster) except -1 nogil:
    cdef Row* row = &self.rows[cluster]
    cdef Py_ssize_t merge, missed = self.merges - row.seen
    cdef int entry
    cdef double total
    load(self, cluster)
    if row.index != NULL and (
        missed > row.links.count // 4
        or row.links.count + missed >= row.index.mask // 2
        or row.index.heap.count > 4 * row.links.count
    ):
        drop_index(row)
    if row.index == NULL:
        scan(self, cluster)
        row.idle = row.idle + 1 if missed < row.links.count // 16 else 0
        if row.idle > IDLE_SCANS and row.links.count >= HUB_DEGREE:
            build_index(self, row)
    else:
        for merge in range(row.seen, self.merges):
            entry, total = bucket(row, self.gone[merge])[0], 0
            if entry >= 0:
                total, row.links.at[entry].total = row.links.at[entry].total, 0
            if total > 0 or bucket(row, self.kept[merge])[0] >= 0:
                add_indexed(self, row, self.kept[merge], total)
    row.seen = <int>self.merges
    return 0


cdef void scan(GraphRows self, int cluster) noexcept nogil:
    # Rename each entry to its current cluster, and add up those that now coincide.
    cdef Links* links = &self.rows[cluster].links
    cdef double* sums = &self.sums[0]
    cdef int* parent = &self.parent[0]
    cdef Py_ssize_t at, count = 0
    cdef int target
    cdef double total
    for at in range(links.count):
        # Two steps nearly always reach the root, and cost less than a mispredicted test.
        target = find_root(parent, parent[parent[links.at[at].target]])
        parent[links.at[at].target] = target
        total, links.at[count].target = links.at[at].total, target
        count += (sums[target] == 0) & (total > 0) & (target != cluster)
        sums[target] += total
    sums[cluster], links.count = 0, count
    for at in range(count):
        target = links.at[at].target
        links.at[at].total, sums[target] = sums[target], 0


cdef int build_index(GraphRows self, Row* row) except -1 nogil:
    cdef Py_ssize_t at, buckets = 1
    while buckets < 4 * row.links.count:
        buckets *= 2
    row.index = <Index*>calloc(1, sizeof(Index))
    if row.index != NULL:
        row.index.table, row.index.mask = <int*>calloc(buckets, sizeof(int)), buckets - 1
    if row.index == NULL or row.index.table == NULL:
        with gil:
            raise MemoryError
    memset(row.index.table, -1, buckets * sizeof(int))
    for at in range(row.links.count):
        bucket(row, row.links.at[at].target)[0] = <int>at
        add_indexed(self, row, row.links.at[at].target, 0)
    return 0


cdef int add_indexed(GraphRows self, Row* row, int target, double total) except -1 nogil:
    # Every change pushes the new mean; outdated ones are dropped when they reach the top.
    cdef int* entry = bucket(row, target)
    if entry[0] < 0:
        reserve(&row.links, row.links.count + 1)
        entry[0], row.links.at[row.links.count] = <int>row.links.count, Link(0, target, 0)
        row.links.count += 1
    row.links.at[entry[0]].total += total
    if self.size[target] > 0:
        total = row.links.at[entry[0]].total
        push(&row.index.heap, Link(total / self.size[target], target, entry[0]))
    return 0


cdef int indexed_partner(GraphRows self, int cluster, int preferred, double* mean) noexcept nogil:
    cdef Row* row = &self.rows[cluster]
    cdef Link top
    cdef int entry
    while row.index.heap.count:
        top = row.index.heap.at[0]
        if top.target != cluster and self.size[top.target] > 0 and top.total > 0:
            mean[0] = row.links.at[top.entry].total / self.size[top.target]
            if mean[0] == top.total:
                entry = bucket(row, preferred)[0] if preferred >= 0 else -1
                if entry >= 0 and row.links.at[entry].total / self.size[preferred] == mean[0]:
                    return preferred
                return top.target
        pop(&row.index.heap)
    return NO_LINK
