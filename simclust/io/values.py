"""Python values as JSON plus arrays, and back, without pickle."""

import datetime
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.dataset import Condensed, as_dataset

BYTES_A_LISTED_NUMBER = 40  # a range is tiny in the file, but its user may list it
_PLAIN = {str, int, float, bool, type(None)}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MOMENTS: dict[str, Any] = {"datetime": datetime.datetime, "date": datetime.date}


class UnsavableError(ValueError):
    """A value is neither plain data nor an array."""


def pack(value: Any, arrays: list[Array]) -> Any:
    """JSON in which each object is ``{kind: content}``. Arrays are appended to ``arrays``."""

    def each(values: Any) -> list[Any]:
        if set(map(type, values)) <= _PLAIN:
            return list(values)
        return [pack(item, arrays) for item in values]

    if isinstance(value, np.generic):
        return {"scalar": [value.dtype.str, pack(value.item(), arrays)]}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OT":
            return {"objects": [value.shape, each(value.ravel().tolist())]}
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, list):
        if _are_like_vectors(value):  # one member of the archive, not one an item
            return {"ragged": each([np.concatenate(value), np.array(list(map(len, value)))])}
        return each(value)
    if isinstance(value, dict):
        return {"dict": [each(value.keys()), each(value.values())]}
    if isinstance(value, range):
        return {"range": [value.start, value.stop, value.step]}
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Condensed):
        return {"condensed": pack(value.values, arrays)}
    if is_sparse(value):
        rows = value.tocsr()
        return {"csr": each([rows.data, rows.indices, rows.indptr, tuple(map(int, rows.shape))])}
    for name, kind in (_COLLECTIONS | _MOMENTS).items():
        if isinstance(value, kind):
            return {name: value.isoformat() if name in _MOMENTS else each(value)}
    raise UnsavableError(
        f"a value of type {type(value).__name__} cannot be saved; use numbers, strings, arrays, "
        "and lists, sets or dicts of them"
    )


def unpacker(
    array_at: Callable[[int], Array], require: Callable[[int], None]
) -> Callable[[dict[str, Any]], Any]:
    """The ``object_hook`` that undoes `pack`. ``require`` refuses a number of bytes."""

    def sized_range(parts: list[int]) -> range:
        require(BYTES_A_LISTED_NUMBER * len(values := range(*parts)))
        return values

    builders: dict[str, Callable[[Any], Any]] = {
        "array": array_at,
        "bytes": bytes.fromhex,
        "condensed": Condensed,
        "csr": lambda parts: _sparse(*parts),
        "dict": lambda parts: dict(zip(*parts, strict=True)),
        "objects": lambda parts: np.fromiter(parts[1], object).reshape(parts[0]),
        "ragged": lambda parts: np.split(parts[0], np.cumsum(parts[1])[:-1]),
        "range": sized_range,
        "scalar": lambda parts: _scalar(*parts),
        **_COLLECTIONS,
        **{name: kind.fromisoformat for name, kind in _MOMENTS.items()},
    }

    def unpack(tagged: dict[str, Any]) -> Any:
        ((kind, content),) = tagged.items()
        return builders[kind](content)

    return unpack


def _are_like_vectors(values: list[Any]) -> bool:
    if not values or not all(isinstance(v, np.ndarray) and v.ndim == 1 for v in values):
        return False
    return len({value.dtype for value in values}) == 1


def _scalar(dtype: str, value: Any) -> Any:
    return np.dtype(dtype).type(value) if np.dtype(dtype).kind in "biuf" else value


def _sparse(values: Array, columns: Array, starts: Array, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    if starts.dtype.kind != "i":  # SciPy would round them
        raise ValueError("a sparse matrix's offsets are not whole numbers")
    matrix = csr_array((values, columns, starts), shape)
    return as_dataset(matrix).items if shape[0] else matrix
