"""Medians, sums and order statistics along the rows of a matrix."""

import numpy as np

from libc.math cimport INFINITY

from simclust._types cimport allow_interrupt, real, wide_void

cdef enum:
    LANES = 8

ctypedef struct Appeal:  # compared field by field
    double median
    double present
    double mean


cdef double select(double* values, Py_ssize_t count, Py_ssize_t rank) noexcept nogil:
    # The value of that rank, counting from 0; none before it is larger afterwards. The
    # partitions have no branch to mispredict.
    cdef Py_ssize_t at, edge, low = 0, high = count
    cdef double pivot, value, first, last
    while high - low > 1:
        first, last = values[low + (high - low) // 4], values[high - 1 - (high - low) // 4]
        pivot = max(min(first, last), min(max(first, last), values[(low + high) // 2]))
        edge = low
        for at in range(low, high):
            value = values[at]
            values[at] = values[edge]
            values[edge] = value
            edge += value < pivot
        if edge == low:  # the pivot is the smallest: set its copies aside
            for at in range(low, high):
                value = values[at]
                values[at] = values[edge]
                values[edge] = value
                edge += value == pivot
            if rank < edge:
                break
        if rank < edge:
            high = edge
        else:
            low = edge
    return values[rank]


cdef double median_of(double* values, Py_ssize_t count) noexcept nogil:
    cdef double lower = -INFINITY, upper = select(values, count, count // 2)
    cdef Py_ssize_t at
    if count % 2:
        return upper
    for at in range(count // 2):
        lower = max(lower, values[at])
    return lower / 2 + upper / 2


cdef wide_void count_reaching(
    const double* values, Py_ssize_t count, double floor, Py_ssize_t* found
) noexcept nogil:
    cdef Py_ssize_t at, total = 0
    for at in range(count):
        total += values[at] >= floor
    found[0] = total


cdef wide_void add_up(const double* values, Py_ssize_t count, double* found) noexcept nogil:
    cdef double lanes[LANES]
    cdef Py_ssize_t chunk, lane
    cdef double total = 0
    for lane in range(LANES):
        lanes[lane] = 0
    for chunk in range(count // LANES):
        for lane in range(LANES):
            lanes[lane] += values[chunk * LANES + lane]
    for lane in range(count - count % LANES, count):
        total += values[lane]
    for lane in range(LANES):
        total += lanes[lane]
    found[0] = total


cdef bint improve(Appeal* best, double* scores, Py_ssize_t count, bint by_median) noexcept nogil:
    # Replace `best` if this cluster beats it. Counting rules most clusters out without a median.
    cdef Py_ssize_t at, reaching, present = count
    cdef double total
    cdef Appeal this
    if by_median:
        count_reaching(scores, count, best.median, &reaching)
        if 2 * reaching < count:
            return False
    add_up(scores, count, &total)
    if total == -INFINITY:
        total, present = 0, 0
        for at in range(count):
            if scores[at] > -INFINITY:
                total += scores[at]
                present += 1
    if present == 0:
        return False
    this.median = median_of(scores, count) if by_median else -INFINITY
    this.present, this.mean = <double>present / count, total / present
    if this.median != best.median:
        if this.median < best.median:
            return False
    elif this.present < best.present or (this.present == best.present and this.mean <= best.mean):
        return False
    best[0] = this
    return True


def best_clusters(
    const real[:, ::1] values,
    const Py_ssize_t[::1] rows,
    const Py_ssize_t[::1] columns,
    const Py_ssize_t[::1] starts,
    const Py_ssize_t[::1] labels,
    const Py_ssize_t[::1] places,
    double sign,
    bint by_median,
):
    """For each row, the cluster of best mean or median score.

    Cluster c is ``columns[starts[c] : starts[c + 1]]``. Row i is now in cluster ``labels[i]``,
    or -1, and its own entry, at ``places[i]`` among the columns, is left out.
    """
    result = np.array(labels)
    cdef Py_ssize_t[::1] chosen = result
    cdef double[::1] scores = np.empty(columns.shape[0] + 1)
    cdef Py_ssize_t i, j, own, cluster, count
    cdef const real* row
    cdef Appeal best
    with nogil:
        for i in range(rows.shape[0]):
            row, own = &values[rows[i], 0], labels[i]
            for j in range(columns.shape[0]):
                scores[j] = sign * row[columns[j]]
            best.median, best.present, best.mean = -INFINITY, 0, -INFINITY
            if own >= 0:
                count = starts[own + 1] - starts[own] - 1
                if count == 0:
                    continue
                scores[places[i]] = scores[starts[own] + count]
                improve(&best, &scores[starts[own]], count, by_median)
            for cluster in range(starts.shape[0] - 1):
                count = starts[cluster + 1] - starts[cluster]
                if cluster != own and improve(&best, &scores[starts[cluster]], count, by_median):
                    chosen[i] = cluster
    return result


def sums_within(const real[:, ::1] distances, const Py_ssize_t[::1] members, bint squared):
    """Each member's total distance, or squared distance, to the members."""
    result = np.zeros(members.shape[0])
    cdef double[::1] sums = result
    cdef Py_ssize_t i, j
    cdef double value, total
    with nogil:
        for i in range(members.shape[0]):
            total = 0
            for j in range(i):
                value = distances[members[i], members[j]]
                value = value * value if squared else value
                total += value
                sums[j] += value
            sums[i] = total
    return result


cdef wide_void count_near_both(
    const real* a, const real* b, Py_ssize_t n, real limit, int* found
) noexcept nogil:
    cdef Py_ssize_t z
    cdef int total = 0
    for z in range(n):
        total += (a[z] < limit) & (b[z] < limit)
    found[0] = total


def sharing_tree(const real[:, ::1] distances, Py_ssize_t b):
    """Prim's tree under the least radius at which two items' balls share more than b items.

    Returns each item's link and its radius; item 0 is the root.
    """
    cdef Py_ssize_t n = distances.shape[0], x = 0, y, z, at, left, best, count
    link_array, key_array = np.zeros(n, np.intp), np.full(n, np.inf)
    cdef Py_ssize_t[::1] link = link_array, waiting = np.arange(1, n + 1)
    cdef double[::1] key = key_array, radius = np.empty(n), near = np.empty(n + 1)
    cdef const real* row
    cdef int both
    with nogil:
        for y in range(n):
            for z in range(n):
                near[z] = distances[y, z]
            radius[y] = select(&near[0], n, b)
        for left in range(n - 1, 0, -1):
            if left % 64 == 0:
                allow_interrupt()
            row, best = &distances[x, 0], 0
            for at in range(left):
                y = waiting[at]
                if max(radius[x], radius[y]) < key[y]:
                    count_near_both(row, &distances[y, 0], n, <real>key[y], &both)
                    if both > b:
                        count = 0
                        for z in range(n):
                            near[count] = max(row[z], distances[y, z])
                            count += near[count] < key[y]
                        key[y], link[y] = select(&near[0], count, b), x
                if key[y] < key[waiting[best]]:
                    best = at
            x, waiting[best] = waiting[best], waiting[left - 1]
    return link_array, key_array


def shift_members(
    const real[:, ::1] pulls,
    const Py_ssize_t[::1] before,
    const Py_ssize_t[::1] after,
    double[:, ::1] sums,
):
    """Move row y of ``pulls`` between rows of ``sums`` for each item y that changed cluster."""
    cdef Py_ssize_t y
    with nogil:
        for y in range(pulls.shape[0]):
            if before[y] != after[y]:
                add_row(&sums[after[y], 0], &pulls[y, 0], 1, pulls.shape[1])
                if before[y] >= 0:
                    add_row(&sums[before[y], 0], &pulls[y, 0], -1, pulls.shape[1])


cdef wide_void add_row(double* sums, const real* row, double sign, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        sums[x] += sign * row[x]


def block_sums(
    const real[:, ::1] values, const Py_ssize_t[::1] members, const Py_ssize_t[::1] starts
):
    """Total values between parts; part i is ``members[starts[i] : starts[i + 1]]``.

    The diagonal is left at 0, so one large part and a few small ones cost little.
    """
    cdef Py_ssize_t part, other, i, j, count = starts.shape[0] - 1
    result = np.zeros((count, count))
    cdef double[:, ::1] sums = result
    cdef double total
    with nogil:
        for part in range(count):
            for i in range(starts[part], starts[part + 1]):
                for other in range(count):
                    if other != part:
                        total = 0
                        for j in range(starts[other], starts[other + 1]):
                            total += values[members[i], members[j]]
                        sums[part, other] += total
    return result
