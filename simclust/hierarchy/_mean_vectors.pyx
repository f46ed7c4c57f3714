"""Cluster similarities as inner products of mean vectors.

Each cluster lists a few candidates and a bound on its similarity to all others. Merging never
lifts a mean above its parts, so a candidate at or above the bound is the true best partner.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdlib cimport calloc, free, malloc

from simclust._types cimport find_root, wide_void
from simclust.hierarchy._chain cimport UNKNOWN, Clusters

cdef enum:
    LISTED = 24

CANDIDATES = LISTED


cdef wide_void dense_dot(
    const double* a, const double* b, Py_ssize_t n, double* out
) noexcept nogil:
    cdef double lanes[16]
    cdef Py_ssize_t chunk, lane
    cdef double total = 0
    for lane in range(16):
        lanes[lane] = 0
    for chunk in range(n // 16):
        for lane in range(16):
            lanes[lane] += a[16 * chunk + lane] * b[16 * chunk + lane]
    for lane in range(16):
        total += lanes[lane]
    for lane in range(n - n % 16, n):
        total += a[lane] * b[lane]
    out[0] = total


cdef class MeanVectors(Clusters):
    cdef int[:, ::1] listed
    cdef double[:, ::1] scores
    cdef double[::1] bound
    cdef int[::1] count, scored_at, changed_at
    cdef unsigned char[::1] stale
    cdef double tolerance

    def __init__(self, n, double tolerance):
        super().__init__(np.ones(n))
        self.listed, self.scores = np.empty((n, 2 * LISTED), np.intc), np.empty((n, 2 * LISTED))
        self.count, self.scored_at, self.changed_at = np.zeros((3, n), np.intc)
        self.bound, self.stale = np.full(n, np.inf), np.ones(n, np.uint8)
        self.tolerance = tolerance

    def unsure(self):
        """The clusters that need new candidates."""
        return np.flatnonzero(np.asarray(self.stale) & (np.asarray(self.size) > 0))

    def set_candidates(self, clusters, candidates, bounds):
        np.asarray(self.listed)[clusters, :candidates.shape[1]] = candidates
        np.asarray(self.count)[clusters] = candidates.shape[1]
        np.asarray(self.bound)[clusters] = bounds
        np.asarray(self.scored_at)[clusters] = -1
        np.asarray(self.stale)[clusters] = False

    cdef double dot(self, int a, int b) noexcept nogil:
        return 0

    cdef int partner(self, int cluster, int preferred, double* score) except -3 nogil:
        cdef int* listed = &self.listed[cluster, 0]
        cdef double* scores = &self.scores[cluster, 0]
        cdef int at, place, other, count = 0
        cdef double value
        # Rescore what has changed, and keep the list sorted by insertion.
        for at in range(self.count[cluster]):
            other, value = find_root(&self.parent[0], listed[at]), scores[at]
            place = 0
            while place < count and listed[place] != other:
                place += 1
            if other == cluster or place < count:
                continue
            if self.changed_at[other] > self.scored_at[cluster]:
                value = self.dot(cluster, other)
            while place and (
                value > scores[place - 1]
                or (value == scores[place - 1] and other < listed[place - 1])
            ):
                listed[place], scores[place] = listed[place - 1], scores[place - 1]
                place -= 1
            listed[place], scores[place] = other, value
            count += 1
        if count > LISTED:
            self.bound[cluster], count = max(self.bound[cluster], scores[LISTED]), LISTED
        self.count[cluster], self.scored_at[cluster] = count, <int>self.merges
        other, score[0] = listed[0] if count else UNKNOWN, scores[0] if count else -INFINITY
        if preferred >= 0 and preferred != other:
            value = self.dot(cluster, preferred)
            if value >= score[0] - self.tolerance:
                other, score[0] = preferred, value
        value = self.bound[cluster] - 2 * self.tolerance
        self.stale[cluster] = other == UNKNOWN or score[0] < value
        return UNKNOWN if self.stale[cluster] else other

    cdef int blend(self, int kept, int gone, double share) except -1 nogil:
        return 0

    cdef int combine(self, int kept, int gone) except -1 nogil:
        cdef double share = self.size[gone] / (self.size[kept] + self.size[gone])
        cdef int at
        self.blend(kept, gone, share)
        for at in range(self.count[gone]):
            self.listed[kept, self.count[kept] + at] = self.listed[gone, at]
        self.count[kept] += self.count[gone]
        self.bound[kept] = (1 - share) * self.bound[kept] + share * self.bound[gone]
        self.scored_at[kept], self.changed_at[kept] = -1, <int>self.merges + 1
        return 0


cdef class DenseMeans(MeanVectors):
    """``means`` starts as the items' vectors and is updated in place."""

    cdef double[:, ::1] means

    def __init__(self, double[:, ::1] means, double tolerance):
        super().__init__(means.shape[0], tolerance)
        self.means = means

    def vectors(self, clusters):
        return np.asarray(self.means)[clusters]

    cdef double dot(self, int a, int b) noexcept nogil:
        cdef double value
        dense_dot(&self.means[a, 0], &self.means[b, 0], self.means.shape[1], &value)
        return value

    cdef int blend(self, int kept, int gone, double share) except -1 nogil:
        cdef double* mean = &self.means[kept, 0]
        cdef const double* other = &self.means[gone, 0]
        cdef Py_ssize_t j
        for j in range(self.means.shape[1]):
            mean[j] += share * (other[j] - mean[j])
        return 0


cdef struct Term:
    double weight
    int column


cdef class SparseMeans(MeanVectors):
    """The same for CSR rows."""

    cdef Term** terms
    cdef Py_ssize_t[::1] lengths
    cdef double[::1] spread  # the mean of cluster `spread_for`, as a dense vector
    cdef int spread_for

    def __init__(
        self, const Py_ssize_t[::1] starts, const int[::1] columns, const double[::1] weights,
        Py_ssize_t width, double tolerance,
    ):
        cdef Py_ssize_t i, at
        super().__init__(starts.shape[0] - 1, tolerance)
        self.lengths, self.spread, self.spread_for = np.diff(starts), np.zeros(width), -1
        self.terms = <Term**>calloc(self.n, sizeof(Term*))
        if self.terms == NULL:
            raise MemoryError
        for i in range(self.n):
            self.terms[i] = new_terms(self.lengths[i])
            for at in range(self.lengths[i]):
                self.terms[i][at] = Term(weights[starts[i] + at], columns[starts[i] + at])

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.n if self.terms != NULL else 0):
            free(self.terms[i])
        free(self.terms)

    def vectors(self, const Py_ssize_t[::1] clusters):
        from scipy.sparse import csr_array

        starts = np.concatenate([[0], np.cumsum(np.asarray(self.lengths)[clusters])])
        cdef int[::1] columns = np.empty(starts[clusters.shape[0]], np.intc)
        cdef double[::1] weights = np.empty(columns.shape[0])
        cdef Py_ssize_t i, at, filled = 0
        for i in range(clusters.shape[0]):
            for at in range(self.lengths[clusters[i]]):
                columns[filled] = self.terms[clusters[i]][at].column
                weights[filled] = self.terms[clusters[i]][at].weight
                filled += 1
        shape = clusters.shape[0], self.spread.shape[0]
        return csr_array((np.asarray(weights), np.asarray(columns), starts), shape=shape)

    cdef void spread_out(self, int cluster) noexcept nogil:
        cdef Py_ssize_t at
        if cluster == self.spread_for:
            return
        for at in range(self.lengths[self.spread_for] if self.spread_for >= 0 else 0):
            self.spread[self.terms[self.spread_for][at].column] = 0
        for at in range(self.lengths[cluster] if cluster >= 0 else 0):
            self.spread[self.terms[cluster][at].column] = self.terms[cluster][at].weight
        self.spread_for = cluster

    cdef double dot(self, int a, int b) noexcept nogil:
        cdef Py_ssize_t at
        cdef double total = 0
        if b == self.spread_for:
            a, b = b, a
        self.spread_out(a)
        for at in range(self.lengths[b]):
            total += self.terms[b][at].weight * self.spread[self.terms[b][at].column]
        return total

    cdef int blend(self, int kept, int gone, double share) except -1 nogil:
        cdef Term* mean = new_terms(self.lengths[kept] + self.lengths[gone])
        cdef Py_ssize_t at, length = 0
        cdef Term term
        self.spread_out(kept)
        for at in range(self.lengths[gone]):
            term = self.terms[gone][at]
            mean[length] = Term(
                self.spread[term.column] + share * (term.weight - self.spread[term.column]),
                term.column,
            )
            self.spread[term.column] = 0
            length += 1
        for at in range(self.lengths[kept]):
            term = self.terms[kept][at]
            if self.spread[term.column] != 0:
                mean[length] = Term((1 - share) * term.weight, term.column)
                length += 1
        self.spread_out(-1)
        free(self.terms[kept])
        free(self.terms[gone])
        self.terms[kept], self.terms[gone], self.lengths[kept] = mean, NULL, length
        return 0


cdef Term* new_terms(Py_ssize_t count) except NULL nogil:
    cdef Term* terms = <Term*>malloc((count + 1) * sizeof(Term))
    if terms == NULL:
        with gil:
            raise MemoryError
    return terms
