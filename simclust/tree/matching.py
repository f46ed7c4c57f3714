"""How far a clustering is from the truth."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from simclust.arrays import Array


def matching_error(truth: Any, labels: Any) -> float:
    """The share of items misplaced under the best one-to-one matching of clusters to classes.

    Items in unmatched clusters, and those labelled -1, count as misplaced. Two mappings, or two
    Series with the same IDs as their index, are matched by ID.

    Examples
    --------
    >>> matching_error([0, 0, 1, 1], [0, 1, 2, 3])
    0.5
    """
    if isinstance(truth, Mapping) or isinstance(labels, Mapping) or _same_index(truth, labels):
        if not (hasattr(truth, "keys") and hasattr(labels, "keys")):
            raise ValueError("give both sets of labels by ID, or both in the order of the items")
        truth, labels = _by_id(list(labels.keys()), dict(truth)), dict(labels).values()
    truth, labels = _listed(truth), _listed(labels)
    classes, clusters = class_codes(truth), class_codes(labels)
    if len(classes) != len(clusters) or len(classes) == 0:
        raise ValueError(f"{len(classes)} true labels cannot be matched with {len(clusters)}")
    clusters[np.array([not _is_missing(label) and label == -1 for label in labels], bool)] = -1
    known = classes >= 0
    if not known.any():
        raise ValueError("every true label is missing")
    return 1 - matched_count(classes, clusters) / int(known.sum())


def class_codes(labels: Any) -> Array:
    """Any labels as integers from 0, by first appearance. None and NaN become -1."""
    codes: dict[Any, int] = {}
    listed = _listed(labels)
    try:
        found = [-1 if _is_missing(x) else codes.setdefault(x, len(codes)) for x in listed]
    except TypeError as error:
        raise ValueError(f"labels must be strings, numbers or tuples: {error}") from None
    return np.array(found, np.intp)


def labels_for(ids: Sequence[Any], labels: Any) -> list[Any]:
    """A label for each item, None where it is unknown, from a sequence or a mapping by ID.

    A Series goes by its index where that holds IDs, and otherwise by position.
    """
    if _is_series(labels):
        by_id = not isinstance(ids, range) and set(labels.index) <= set(ids)
        if by_id or len(labels) != len(ids):
            labels = labels.to_dict()
    listed = _by_id(ids, labels) if isinstance(labels, Mapping) else _listed(labels)
    if len(listed) != len(ids):
        raise ValueError(
            f"{len(listed)} labels do not fit {len(ids)} items; give one label for each, None "
            "where it is unknown, or a mapping from ID to label"
        )
    return listed


def _listed(labels: Any) -> list[Any]:
    if not isinstance(labels, Iterable) or getattr(labels, "ndim", 1) != 1:
        given = f"of shape {labels.shape}" if hasattr(labels, "shape") else repr(labels)
        raise ValueError(f"labels must be a flat sequence, with one for each item, not {given}")
    return labels.tolist() if hasattr(labels, "tolist") else list(labels)


def _by_id(ids: Sequence[Any], labels: Mapping[Any, Any]) -> list[Any]:
    known = set(ids)
    for stranger in (name for name in labels if name not in known):
        raise ValueError(f"there is a label for {stranger!r}, but no item has that ID")
    return [labels.get(name) for name in ids]


def _is_series(labels: Any) -> bool:
    return hasattr(labels, "iloc") and labels.ndim == 1


def _same_index(first: Any, second: Any) -> bool:
    """Whether two Series name the same items. An index that only counts from 0 names none."""
    return all(
        _is_series(each) and each.index.is_unique and each.index.tolist() != list(range(len(each)))
        for each in (first, second)
    ) and set(first.index) == set(second.index)


def _is_missing(label: Any) -> bool:
    same = label == label  # NaN differs from itself; pandas' NA answers with itself
    return label is None or not isinstance(same, bool | np.bool_) or not same


def matched_count(first: Array, second: Array) -> int:
    """The most items on which two integer labellings can agree; negative labels never do."""
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    both = (first >= 0) & (second >= 0)
    if not both.any():
        return 0
    table = csr_array((np.ones(both.sum()), (first[both], second[both])))
    # A spare partner for each row lets it stay unmatched; adding 1 keeps that an edge.
    table.data += 1
    padded = hstack([table, eye_array(table.shape[0])], format="csr")
    rows, columns = min_weight_full_bipartite_matching(padded, maximize=True)
    return round(padded[rows, columns].sum()) - len(rows)
