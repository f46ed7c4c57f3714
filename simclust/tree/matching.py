"""How far a clustering is from the truth."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simclust.arrays import Array


def matching_error(truth: Any, labels: Any) -> float:
    """The share of items misplaced under the best one-to-one matching of clusters to classes.

    Items in unmatched clusters, and those labelled -1, count as misplaced.

    Examples
    --------
    >>> matching_error([0, 0, 1, 1], [0, 1, 2, 3])
    0.5
    """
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
    listed = labels.tolist() if hasattr(labels, "tolist") else labels
    return np.array(
        [-1 if _is_missing(label) else codes.setdefault(label, len(codes)) for label in listed],
        np.intp,
    )


def labels_by_id(ids: Sequence[Any], labels: Mapping[Any, Any]) -> list[Any]:
    """A label for each item, None where the mapping has none."""
    known = set(ids)
    for stranger in (name for name in labels if name not in known):
        raise ValueError(f"there is a label for {stranger!r}, but no item has that ID")
    return [labels.get(name) for name in ids]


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
