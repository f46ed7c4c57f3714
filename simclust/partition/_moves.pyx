"""Moves items between the clusters of a weighted graph, given as (indptr, indices, data)."""

import numpy as np

from libc.math cimport pow


def move_items(tuple graph, const double[::1] mass, Py_ssize_t[::1] labels, double power, bint placed):
    """One pass that puts items where link weight / (the cluster's mass) ** power is largest.

    With ``placed`` the labelled items move, one by one, leaving no cluster empty. Otherwise
    those labelled -1 do, all at once. Returns how many moved.
    """
    cdef const Py_ssize_t[::1] starts = graph[0]
    cdef const int[::1] targets = graph[1]
    cdef const double[::1] weights = graph[2]
    # Shifted by one, so that -1 is a cluster like any other, which nothing joins.
    shifted = (np.asarray(labels) + 1).astype(np.intc)
    cdef int[::1] seen = shifted
    cdef double[::1] volume = np.bincount(shifted, mass), pull = np.zeros(volume.shape[0])
    cdef double[::1] scale = np.maximum(volume, 1e-300) ** -power
    cdef Py_ssize_t[::1] count = np.bincount(shifted)
    cdef int[::1] touched = np.empty(volume.shape[0] + 1, np.intc)
    cdef Py_ssize_t item, at, reached, moved = 0
    cdef int own, best, other
    cdef double score, largest
    cdef bint few
    with nogil:
        for item in range(labels.shape[0]):
            own = seen[item]
            if (own > 0) != placed or (placed and count[own] == 1):
                continue
            reached = 0
            few = volume.shape[0] <= starts[item + 1] - starts[item]
            if few:
                reached = volume.shape[0]
                for at in range(starts[item], starts[item + 1]):
                    pull[seen[targets[at]]] += weights[at]
            else:
                for at in range(starts[item], starts[item + 1]):
                    other = seen[targets[at]]
                    touched[reached] = other
                    reached += (pull[other] == 0) & (weights[at] > 0)
                    pull[other] += weights[at]
            best = own
            largest = pull[own] * pow(max(volume[own] - mass[item], 1e-300), -power) if own else 0
            for at in range(reached):
                other = <int>at if few else touched[at]
                score, pull[other] = pull[other] * scale[other], 0
                if other and other != own and score > largest:
                    best, largest = other, score
            if best != own:
                labels[item], moved = best - 1, moved + 1
                if placed:
                    seen[item] = best
                    count[own], count[best] = count[own] - 1, count[best] + 1
                    volume[own], volume[best] = volume[own] - mass[item], volume[best] + mass[item]
                    scale[own] = pow(max(volume[own], 1e-300), -power)
                    scale[best] = pow(volume[best], -power)
    return moved


def inner_weights(tuple graph, const Py_ssize_t[::1] labels):
    """Each item's link weight within its own cluster."""
    cdef const Py_ssize_t[::1] starts = graph[0]
    cdef const int[::1] targets = graph[1]
    cdef const double[::1] weights = graph[2]
    result = np.empty(labels.shape[0])
    cdef double[::1] inner = result
    cdef Py_ssize_t item, at
    cdef double total
    with nogil:
        for item in range(labels.shape[0]):
            total = 0
            for at in range(starts[item], starts[item + 1]):
                total += weights[at] * <double>(labels[targets[at]] == labels[item])
            inner[item] = total
    return result


def nearest_stayers(tuple graph, const Py_ssize_t[::1] before, const Py_ssize_t[::1] after):
    """For each moved item, its strongest link to one that stayed in its new cluster, if any."""
    cdef const Py_ssize_t[::1] starts = graph[0]
    cdef const int[::1] targets = graph[1]
    cdef const double[::1] weights = graph[2]
    result = np.arange(after.shape[0])
    cdef Py_ssize_t[::1] anchors = result
    cdef Py_ssize_t item, at
    cdef double strongest
    with nogil:
        for item in range(after.shape[0]):
            strongest = 0
            for at in range(starts[item], starts[item + 1 if before[item] != after[item] else item]):
                if weights[at] > strongest and before[targets[at]] == after[targets[at]] == after[item]:
                    anchors[item], strongest = targets[at], weights[at]
    return result
