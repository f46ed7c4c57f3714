"""A similarity made from one pair function."""

import copy
import inspect
import pickle
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.similarity.contract import Similarity
from simclust.similarity.encoded import Ragged
from simclust.similarity.items import ItemError, as_strings, as_vectors


def similarity_function(
    function: Callable[..., Any] | None = None,
    *,
    symmetric: bool = False,
    distance: bool = False,
    compile: bool = True,
) -> Any:
    """Turn ``f(a, b) -> float`` into a similarity.

    Each item arrives as a read-only 1-D array: a string as code points, a token list as integer
    codes, a set as sorted codes.

    Parameters
    ----------
    symmetric : bool
        Promise that f(a, b) equals f(b, a), which halves the work. It is probed on sample pairs.
    distance : bool
        Smaller values mean more alike.
    compile : bool
        With False the function runs in Python on the items as they are, slowly.

    Examples
    --------
    >>> @similarity_function(symmetric=True)
    ... def same_start(a, b):
    ...     return 1.0 if a[0] == b[0] else 0.0
    >>> same_start("cat", "cow")
    1.0
    """
    kind = CompiledFunction if compile else PairFunction
    wrap = partial(kind, symmetric=symmetric, distance=distance)
    return wrap if function is None else wrap(function)


class PairFunction(Similarity):
    """Calls a Python function on each pair."""

    def __init__(self, function: Any, symmetric: bool, distance: bool) -> None:
        self.function = getattr(function, "py_func", function)
        self.symmetric, self.is_distance = symmetric, distance
        self.bound: dict[str, Any] = {}
        self.__doc__ = function.__doc__

    def with_params(self, *values: Any, **named: Any) -> Self:
        """A copy with the function's further arguments bound."""
        signature = inspect.signature(self.function)
        try:
            given = signature.bind_partial(None, None, *values, **named).arguments
        except TypeError as error:
            raise ValueError(f"{self!r}{signature}: {error}") from None
        configured = copy.copy(self)
        configured.__dict__.pop("_arguments", None)
        configured.bound = self.bound | dict(list(given.items())[2:])
        return configured

    @property
    def params(self) -> dict[str, Any]:
        return self.bound

    def encode(self, items: Any) -> Any:
        return [items[[i]] for i in range(items.shape[0])] if is_sparse(items) else items

    def work(self, encoded: Any) -> Array:
        return np.full(len(encoded), 50.0)

    def tile(self, a: Any, b: Any, out: Array) -> None:
        for i, first in enumerate(a):
            out[i] = [self.function(first, second, **self.bound) for second in b]

    def __call__(self, a: Any, b: Any) -> float:
        private, out = copy.copy(self), np.empty((1, 1))
        both = private.fit_encode([a, b])
        private.tile(both[:1], both[1:], out)
        return float(out[0, 0])

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __getstate__(self) -> bytes:
        # The function's name refers to this wrapper, so plain pickle could not find it.
        import cloudpickle

        return cloudpickle.dumps(self.__dict__)

    def __setstate__(self, state: bytes) -> None:
        self.__dict__.update(pickle.loads(state))

    def __repr__(self) -> str:
        return self.name or getattr(self.function, "__name__", "function")


class CompiledFunction(PairFunction):
    """Inlines the function into Numba loops over tiles."""

    def __init__(self, function: Any, symmetric: bool, distance: bool) -> None:
        from simclust.similarity.inlining import Loops

        super().__init__(function, symmetric, distance)
        self.loops = Loops(self.function)

    def fit(self, items: Any) -> Self:
        tokens = _tokens(items)
        self.state = {"tokens": sorted(tokens, key=str)} if tokens else {}
        return self

    def fit_encode(self, items: Any) -> Ragged:
        encoded = self.fit(items).encode(items)
        self.loops.probe(encoded, self._arguments)
        return encoded

    def encode(self, items: Any) -> Ragged:
        encoded = self._flatten(items)
        # Vector loads are faster from the start of a cache line.
        spare = np.empty(len(encoded.values) + 64, encoded.values.dtype)
        values = spare[-spare.ctypes.data % 64 // spare.itemsize :][: len(encoded.values)]
        values[:] = encoded.values
        values.flags.writeable = False
        return Ragged(values, encoded.starts, encoded.lengths)

    def _flatten(self, items: Any) -> Ragged:
        if is_sparse(items):
            raise ValueError("a compiled function takes dense rows: pass data.toarray()")
        if isinstance(items, np.ndarray):
            rows = as_vectors(items)
            if items.dtype.kind in "biu":
                rows = np.ascontiguousarray(items, dtype=np.int64).reshape(rows.shape)
            return Ragged.from_lengths(rows.ravel(), np.full(len(rows), rows.shape[1]))
        if isinstance(items[0], str):
            return Ragged.from_strings(as_strings(items))
        # Tokens that `fit` never saw get codes of their own.
        known = self.state.get("tokens", [])
        unseen = sorted(_tokens(items).difference(known), key=str)
        codes = {token: code for code, token in enumerate([*known, *unseen])}
        arrays = [_as_array(position, item, codes) for position, item in enumerate(items)]
        filled = [array for array in arrays if len(array)] or [np.empty(0, np.int64)]
        return Ragged.from_lengths(np.concatenate(filled), list(map(len, arrays)))

    @cached_property
    def _arguments(self) -> tuple[Any, ...]:
        signature = inspect.signature(self.function)
        try:
            call = signature.bind(None, None, **self.bound)
        except TypeError as error:
            raise ValueError(
                f"{self!r}{signature}: {error}; a pair function is f(a, b) -> float, and "
                "with_params(...) binds further arguments"
            ) from None
        call.apply_defaults()
        further = list(call.arguments.values())[2:]
        return tuple(np.asarray(value) if isinstance(value, list) else value for value in further)

    def work(self, encoded: Ragged) -> Array:
        # Rows of one length are taken for vectors, compared in linear time; others for
        # sequences, which may need quadratic time.
        lengths = encoded.lengths + 4.0
        return np.sqrt(lengths / 4) if np.ptp(lengths) == 0 else lengths**0.75

    def tile(self, a: Ragged, b: Ragged, out: Array) -> None:
        self.loops.tile(a.arrays, b.arrays, out, self.symmetric and a is b, self._arguments)

    def pairs(self, a: Ragged, b: Ragged, rows: Array, columns: Array) -> Array:
        out = np.empty(len(rows))
        self.loops.pairs(a[rows].arrays, b[columns].arrays, out, self._arguments)
        return out


def _tokens(items: Any) -> set[Any]:
    """The tokens that need codes: all of them, unless the items hold only numbers."""
    if not isinstance(items, list):
        return set()
    collections = [item for item in items if isinstance(item, list | tuple | set | frozenset)]
    try:
        tokens = set(chain.from_iterable(collections))
    except TypeError:
        raise ValueError("nested items cannot be compiled; use compile=False") from None
    return set() if all(isinstance(token, int | float | np.number) for token in tokens) else tokens


def _as_array(position: int, item: Any, codes: dict[Any, int]) -> Array:
    is_set = isinstance(item, set | frozenset)
    if is_set or isinstance(item, list | tuple):
        item = [codes[token] for token in item] if codes else list(item)
    array = np.atleast_1d(sorted(item) if is_set else item)
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        raise ItemError(
            position, "is not a string, set, token list or 1-D array; use compile=False"
        )
    if not np.isfinite(array).all():
        raise ItemError(position, "has NaN or infinity")
    return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
