# An item's best neighbours, kept as a heap with the worst on top.
#
# Neighbours are ordered by falling score, then rising index, so the order in which they are
# offered does not matter. An empty place has score -inf and index -1.
#
# A short heap is kept wholly in order, which takes fewer mispredicted branches than sifting.

cdef enum:
    SHORT = 32


cdef inline bint beats(double score, int item, double rival_score, int rival) noexcept nogil:
    return (score > rival_score) | ((score == rival_score) & (<unsigned>item < <unsigned>rival))


cdef inline void replace_worst(
    double* scores, int* items, Py_ssize_t size, double score, int item
) noexcept nogil:
    cdef Py_ssize_t at = 1
    if size > SHORT:
        sift(scores, items, size, score, item)
        return
    # `beats` with short circuits: here nearly every step is settled by the first test.
    while at < size and (
        score > scores[at] or (score == scores[at] and <unsigned>item < <unsigned>items[at])
    ):
        scores[at - 1], items[at - 1] = scores[at], items[at]
        at += 1
    scores[at - 1], items[at - 1] = score, item


cdef inline void sift(
    double* scores, int* items, Py_ssize_t size, double score, int item
) noexcept nogil:
    cdef Py_ssize_t at = 0, child = 1
    while child < size:
        if child + 1 < size:
            child += beats(scores[child], items[child], scores[child + 1], items[child + 1])
        if not beats(score, item, scores[child], items[child]):
            break
        scores[at], items[at] = scores[child], items[child]
        at, child = child, 2 * child + 1
    scores[at], items[at] = score, item


cdef inline void offer_one(
    double* scores, int* items, Py_ssize_t size, double score, int item
) noexcept nogil:
    if beats(score, item, scores[0], items[0]):
        replace_worst(scores, items, size, score, item)


cdef inline void sort_heap(double* scores, int* items, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t last
    cdef double score
    cdef int item
    if size <= SHORT:
        for last in range(size // 2):
            scores[last], scores[size - 1 - last] = scores[size - 1 - last], scores[last]
            items[last], items[size - 1 - last] = items[size - 1 - last], items[last]
        return
    for last in range(size - 1, 0, -1):
        score, item = scores[last], items[last]
        scores[last], items[last] = scores[0], items[0]
        sift(scores, items, last, score, item)
