"""Graphs whose rows are bitsets: item j is bit j % 64 of word j // 64."""

import numpy as np

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from simclust._types cimport lowest_bit, allow_interrupt, find_root, wide_void


cdef extern from *:
    int popcount "__builtin_popcountll"(uint64_t) noexcept nogil

cdef enum:
    STRIDE = 8  # words between two chances to stop early


cdef wide_void count_shared(
    const uint64_t* a, const uint64_t* b, Py_ssize_t words, Py_ssize_t* found
) noexcept nogil:
    cdef Py_ssize_t word, total = 0
    for word in range(words):
        total += popcount(a[word] & b[word])
    found[0] = total


cdef inline Py_ssize_t shared(
    const uint64_t* a, const uint64_t* b, Py_ssize_t words
) noexcept nogil:
    cdef Py_ssize_t found
    count_shared(a, b, words, &found)
    return found


cdef wide_void check_lacking(
    const uint64_t* a, const uint64_t* b, Py_ssize_t words, Py_ssize_t allowed, bint* within
) noexcept nogil:
    # Whether b lacks at most `allowed` of a's items. Most pairs fail in the first few words.
    cdef Py_ssize_t word, start = 0
    while start + STRIDE <= words and allowed >= 0:
        for word in range(STRIDE):
            allowed -= popcount(a[start + word] & ~b[start + word])
        start += STRIDE
    for word in range(start, words if allowed >= 0 else 0):
        allowed -= popcount(a[word] & ~b[word])
    within[0] = allowed >= 0


def mark_sharing(
    const uint64_t[:, ::1] graph,
    Py_ssize_t least,
    Py_ssize_t top,
    Py_ssize_t stop,
    unsigned char[:, ::1] marks,
):
    """Mark (x, y) and (y, x), for top <= x < stop and y >= x, if they share ``least`` or more."""
    cdef Py_ssize_t x, y, spare, words = graph.shape[1]
    cdef bint enough
    with nogil:
        for x in range(top, stop):
            spare = shared(&graph[x, 0], &graph[x, 0], words) - least
            for y in range(x, graph.shape[0] if spare >= 0 else 0):
                check_lacking(&graph[x, 0], &graph[y, 0], words, spare, &enough)
                if enough:
                    marks[x, y] = marks[y, x] = True


def shared_components(const uint64_t[:, ::1] graph, Py_ssize_t b):
    """Components of the rows, two being joined if they share more than b items.

    Each is labelled with its first row. The search is breadth first, and one test against the
    union of the frontier's rows spares most outsiders a test against each of them.
    """
    cdef Py_ssize_t n = graph.shape[0], words = graph.shape[1]
    result = np.arange(n)
    cdef Py_ssize_t[::1] labels = result, waiting = np.arange(n), queue = np.arange(n)
    cdef uint64_t[::1] reach = np.empty(words, np.uint64)
    cdef Py_ssize_t x, y, at, place, word, kept, first, last, end, left = 0
    with nogil:
        for x in range(n - 1, -1, -1):
            waiting[left] = x
            left += shared(&graph[x, 0], &graph[x, 0], words) > b
        while left:
            left -= 1
            queue[0], first, last = waiting[left], 0, 1
            while first < last:
                memset(&reach[0], 0, 8 * words)
                for at in range(first, last):
                    for word in range(words):
                        reach[word] |= graph[queue[at], word]
                kept, end = 0, last
                for place in range(left):
                    if place % 4096 == 255:
                        allow_interrupt()
                    y = waiting[place]
                    at = first if shared(&graph[y, 0], &reach[0], words) > b else last
                    while at < last and shared(&graph[y, 0], &graph[queue[at], 0], words) <= b:
                        at += 1
                    if at < last:
                        labels[y], queue[end] = queue[0], y
                        end += 1
                    else:
                        waiting[kept] = y
                        kept += 1
                left, first, last = kept, last, end
    return result


def peel(const uint64_t[:, ::1] graph, Py_ssize_t k):
    """Up to k times, remove the vertex with the most remaining neighbours together with them.

    The graph is symmetric, with self-loops. Vertices that remain are labelled -1.
    """
    cdef Py_ssize_t n = graph.shape[0], words = graph.shape[1]
    result = np.full(n, -1)
    cdef Py_ssize_t[::1] labels = result, degrees = np.empty(n, np.intp)
    cdef Py_ssize_t cluster, x, centre, word, other
    cdef uint64_t members, neighbors
    with nogil:
        for x in range(n):
            degrees[x] = shared(&graph[x, 0], &graph[x, 0], words)
        for cluster in range(k):
            centre = -1
            for x in range(n):
                if labels[x] < 0 and (centre < 0 or degrees[x] > degrees[centre]):
                    centre = x
            if centre < 0:
                break
            for word in range(words):
                members = graph[centre, word]
                while members:
                    x = 64 * word + lowest_bit(members)
                    members &= members - 1
                    if labels[x] >= 0:
                        continue
                    labels[x] = cluster
                    if x % 1024 == 1023:
                        allow_interrupt()
                    for other in range(words):
                        neighbors = graph[x, other]
                        while neighbors:
                            degrees[64 * other + lowest_bit(neighbors)] -= 1
                            neighbors &= neighbors - 1
    return result


def linked_blobs(
    const uint64_t[:, ::1] graph,
    const uint64_t[:, ::1] inside,
    const Py_ssize_t[::1] starts,
    Py_ssize_t blob,
):
    """The later blobs that pass the median test with this one.

    Blob i is the items from ``starts[i]`` to ``starts[i + 1]``, and ``inside`` holds the edges
    within blobs. Most pairs across must share over a quarter of the two blobs' items.
    """
    linked_array = np.zeros(starts.shape[0] - 1, np.uint8)
    cdef unsigned char[::1] linked = linked_array
    cdef Py_ssize_t other, x, y, count, passed, failed, pairs, its_size, its_word, its_words
    cdef Py_ssize_t size = starts[blob + 1] - starts[blob], word = starts[blob] // 64
    cdef Py_ssize_t words = (starts[blob + 1] + 63) // 64 - word
    with nogil:
        for other in range(blob + 1, linked.shape[0]):
            its_size, its_word = starts[other + 1] - starts[other], starts[other] // 64
            its_words = (starts[other + 1] + 63) // 64 - its_word
            passed, failed, pairs = 0, 0, size * its_size
            for y in range(starts[other], starts[other + 1]):
                for x in range(starts[blob], starts[blob + 1]):
                    count = shared(&inside[x, word], &graph[y, word], words)
                    count += shared(&graph[x, its_word], &inside[y, its_word], its_words)
                    passed += 4 * count > size + its_size
                    failed += 4 * count <= size + its_size
                if 2 * passed > pairs or 2 * failed >= pairs:
                    break
            linked[other] = 2 * passed > pairs
    return np.flatnonzero(linked_array)


def join_marked(
    const unsigned char[:, ::1] marks,
    const Py_ssize_t[::1] rows,
    const Py_ssize_t[::1] columns,
    int[::1] parent,
):
    """Unite ``rows[i]`` and ``columns[j]`` wherever (i, j) is marked."""
    cdef Py_ssize_t i, j, width = columns.shape[0]
    cdef uint64_t eight
    cdef int root
    with nogil:
        for i in range(rows.shape[0]):
            root, j = find_root(&parent[0], <int>rows[i]), 0
            while j < width:
                if j + 8 <= width:
                    memcpy(&eight, &marks[i, j], 8)
                    if not eight:
                        j += 8
                        continue
                if marks[i, j] and parent[columns[j]] != root:
                    root = unite(&parent[0], root, <int>columns[j])
                j += 1


def join_pairs(const Py_ssize_t[::1] first, const Py_ssize_t[::1] second, int[::1] parent):
    """Unite the pairs, then point every item straight at the lowest item of its component."""
    cdef Py_ssize_t at
    with nogil:
        for at in range(first.shape[0]):
            unite(&parent[0], find_root(&parent[0], <int>first[at]), <int>second[at])
        for at in range(parent.shape[0]):
            parent[at] = find_root(&parent[0], <int>at)


cdef inline int unite(int* parent, int root, int item) noexcept nogil:
    cdef int other = find_root(parent, item)
    parent[max(root, other)] = min(root, other)
    return min(root, other)
