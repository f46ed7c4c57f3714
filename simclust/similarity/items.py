"""Checks on the items that a similarity is given."""

from typing import Any

import numpy as np

from simclust.arrays import is_sparse


class ItemError(ValueError):
    """Something is wrong with one item. The engine replaces its position by its ID."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(int(position), problem)
        self.position, self.problem = int(position), problem

    def __str__(self) -> str:
        return f"item {self.position} {self.problem}"


def as_strings(items: Any) -> list[str]:
    """The items as a list of strings."""
    if is_sparse(items):
        raise ValueError("this similarity compares strings; for vectors use 'cosine'")
    for position, item in enumerate(items):
        if not isinstance(item, str):
            raise ItemError(position, f"is of type {type(item).__name__}, not a string")
    return list(items)


def as_vectors(items: Any, width: int | None = None) -> Any:
    """Finite float rows, C-contiguous or CSR; ``width`` columns if that is given."""
    if is_sparse(items):
        vectors = items if items.dtype in (np.float32, np.float64) else _floats(items)
        if not np.isfinite(vectors.data).all():
            entry = np.flatnonzero(~np.isfinite(vectors.data))[0]
            raise ItemError(vectors.indptr.searchsorted(entry, "right") - 1, "has NaN or infinity")
    else:
        vectors = _dense(items)
        if not np.isfinite(vectors).all():
            row, column = np.argwhere(~np.isfinite(vectors))[0]
            raise ItemError(row, f"has NaN or infinity in column {column}")
    if vectors.shape[1] == 0:
        raise ValueError("the vectors have no columns")
    if width is not None and vectors.shape[1] != width:
        hint = "; a single vector goes in a list" if vectors.shape == (width, 1) else ""
        raise ValueError(f"these vectors have {vectors.shape[1]} columns, the others {width}{hint}")
    return vectors


def _dense(items: Any) -> Any:
    if isinstance(items[0], str):
        raise ValueError("this similarity compares vectors of numbers; for text use 'tfidf'")
    if isinstance(items[0], set | frozenset):
        raise ValueError("this similarity compares vectors of numbers; for sets use 'jaccard'")
    if is_sparse(items[0]):
        raise ValueError("join sparse rows into one matrix, with scipy.sparse.vstack")
    if isinstance(items, list):
        for position, item in enumerate(items):
            if np.size(item) != np.size(items[0]):
                raise ItemError(
                    position, f"has {np.size(item)} values, the first has {np.size(items[0])}"
                )
    array = np.asarray(items)
    if array.ndim > 2:
        raise ValueError(f"the data has {array.ndim} dimensions; flatten each item to one row")
    if array.dtype.kind in "OUST":
        array = np.array([_numbers(position, item) for position, item in enumerate(items)])
    return np.ascontiguousarray(_floats(array).reshape(len(array), -1))


def _numbers(position: int, item: Any) -> Any:
    try:
        return np.asarray(item, np.float64)
    except (TypeError, ValueError) as error:
        raise ItemError(position, f"is not a vector of numbers: {error}") from None


def _floats(array: Any) -> Any:
    if array.dtype.kind == "c":
        raise ValueError("complex numbers are not supported")
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)
