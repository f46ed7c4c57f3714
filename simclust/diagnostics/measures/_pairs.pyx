"""Splits and widths of many clusterings, from one pass over the distances."""

from libc.stdint cimport INT64_MAX, int64_t

from simclust._types cimport wide_void


cdef wide_void scan_row(
    const int64_t* row, const int64_t* labels, Py_ssize_t count, int64_t own, int64_t* extremes
) noexcept nogil:
    cdef Py_ssize_t j
    cdef int64_t same, split = extremes[0], width = extremes[1]
    for j in range(count):
        same = -<int64_t>(labels[j] == own)
        split = min(split, row[j] | (same & INT64_MAX))
        width = max(width, row[j] & same)
    extremes[0], extremes[1] = split, width


def fold_labelings(
    const int64_t[:, ::1] tile,
    Py_ssize_t top,
    Py_ssize_t left,
    const int64_t[:, ::1] labelings,
    int64_t[:, ::1] extremes,
):
    """Fold the tile's pairs above the diagonal into each labelling's (split, width).

    Distances come as their bits: those of non-negative doubles order alike, and an integer
    minimum vectorises where a floating-point one does not.
    """
    cdef Py_ssize_t i, first, which
    with nogil:
        for i in range(tile.shape[0]):
            first = max(0, top + i + 1 - left)
            if first >= tile.shape[1]:
                break
            for which in range(labelings.shape[0]):
                scan_row(
                    &tile[i, first],
                    &labelings[which, left + first],
                    tile.shape[1] - first,
                    labelings[which, top + i],
                    &extremes[which, 0],
                )


def fold_merges(
    const double[:, ::1] tile,
    Py_ssize_t top,
    Py_ssize_t left,
    const Py_ssize_t[::1] joins,
    Py_ssize_t[::1] reached,
    double[::1] widths,
):
    """Raise each merge's width to the longest distance that it joins.

    Items are in leaf order and merge ``joins[j]`` joins items j and j + 1, so the merge of any
    pair is the latest between them. ``reached`` carries it for each row from tile to tile.
    """
    cdef Py_ssize_t i, j, merge
    with nogil:
        for i in range(tile.shape[0]):
            merge = reached[i]
            for j in range(max(0, top + i + 1 - left), tile.shape[1]):
                merge = max(merge, joins[left + j - 1])
                if tile[i, j] > widths[merge]:
                    widths[merge] = tile[i, j]
            reached[i] = merge
