"""Items of any kind as the 1-D arrays that a compiled pair function receives."""

from itertools import chain
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.similarity.encoded import Ragged
from simclust.similarity.items import ItemError, as_strings, as_vectors

_COLLECTIONS = list | tuple | set | frozenset


def vocabulary(items: Any) -> list[Any]:
    """The tokens that need codes: all of them, unless the items hold only numbers."""
    tokens = _tokens(_with_token_lists(items))
    return [] if all(map(_is_number, tokens)) else sorted(tokens, key=str)


def flatten(items: Any, known: list[Any]) -> Ragged:
    """The items end to end; ``known`` is the `vocabulary` of the fitted items."""
    if is_sparse(items):
        raise ValueError("a compiled function takes dense rows: pass data.toarray()")
    items = _with_token_lists(items)
    if known:
        return _joined(_coded(items, known))
    if isinstance(items, np.ndarray):
        rows = as_vectors(items)
        if items.dtype.kind in "biu":
            rows = np.ascontiguousarray(items, dtype=np.int64).reshape(rows.shape)
        return Ragged.from_lengths(rows.ravel(), np.full(len(rows), rows.shape[1]))
    if isinstance(items[0], str):
        return Ragged.from_strings(as_strings(items))
    return _joined([_as_array(position, item) for position, item in enumerate(items)])


def _with_token_lists(items: Any) -> Any:
    """Arrays of strings, which Arrow and pandas make of token lists, become lists again."""
    if isinstance(items, list):
        return [item.tolist() if _holds_text(item) else item for item in items]
    return items.tolist() if _holds_text(items) else items


def _holds_text(array: Any) -> bool:
    if not isinstance(array, np.ndarray):
        return False
    return array.dtype.kind in "OUST" and (
        array.size == 0 or any(isinstance(value, str | bytes) for value in array.flat)
    )


def _tokens(items: Any) -> set[Any]:
    if not isinstance(items, list):
        return set()
    try:
        return set(chain.from_iterable(item for item in items if isinstance(item, _COLLECTIONS)))
    except TypeError:
        raise ValueError("nested items cannot be compiled; use compile=False") from None


def _is_number(token: Any) -> bool:
    if isinstance(token, int):
        return -(2**63) <= token < 2**64
    return isinstance(token, float | np.number | np.bool_)


def _coded(items: Any, known: list[Any]) -> list[Array]:
    items = [item.tolist() if isinstance(item, np.ndarray) else item for item in items]
    # Tokens that `fit` never saw get codes of their own.
    unseen = sorted(_tokens(items).difference(known), key=str)
    codes = {token: code for code, token in enumerate([*known, *unseen])}
    arrays = []
    for position, item in enumerate(items):
        if not isinstance(item, _COLLECTIONS):
            raise ItemError(
                position, f"is of type {type(item).__name__}, but others are sets or token lists"
            )
        array = np.array([codes[token] for token in item], np.int64)
        arrays.append(np.sort(array) if isinstance(item, set | frozenset) else array)
    return arrays


def _as_array(position: int, item: Any) -> Array:
    is_set = isinstance(item, set | frozenset)
    array = np.atleast_1d(list(item) if is_set or isinstance(item, bytes) else item)
    if isinstance(item, _COLLECTIONS):
        if array.dtype.kind not in "biuf":
            raise ItemError(position, "has tokens that are not numbers, unlike the fitted items")
        if array.dtype.kind == "f" and all(isinstance(token, int | np.integer) for token in item):
            # NumPy rounds a mix of small and 64-bit integers, which would make hashes collide.
            array = np.array([int(token) % 2**64 for token in item], np.uint64)
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        raise ItemError(
            position, "is not a string, set, token list or 1-D array; use compile=False"
        )
    if not np.isfinite(array).all():
        raise ItemError(position, "has NaN or infinity")
    array = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
    return np.sort(array) if is_set else array


def _joined(arrays: list[Array]) -> Ragged:
    filled = [array for array in arrays if len(array)] or [np.empty(0, np.int64)]
    return Ragged.from_lengths(np.concatenate(filled), list(map(len, arrays)))
