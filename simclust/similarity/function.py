"""A similarity made from one pair function."""

import copy
import inspect
import pickle
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.similarity.contract import Similarity
from simclust.similarity.encoded import Ragged
from simclust.similarity.flattening import flatten, vocabulary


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
        if isinstance(function, PairFunction):
            function = partial(function.function, **function.bound)
        if not callable(function):
            raise ValueError(
                f"similarity_function wraps a function f(a, b), not {function!r}; give options "
                "by name, as in symmetric=True"
            )
        self.bound: dict[str, Any] = {}
        if isinstance(function, partial) and not function.args:
            function, self.bound = function.func, dict(function.keywords)
        self.function: Any = getattr(function, "py_func", function)
        self.symmetric, self.is_distance = symmetric, distance
        self.__doc__ = function.__doc__

    def with_params(self, *values: Any, **named: Any) -> Self:
        """A copy with the function's further arguments bound."""
        configured = copy.copy(self)
        configured.__dict__.pop("_arguments", None)
        configured.bound = self.bound | self._by_name(values, named)
        return configured

    def _by_name(self, values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        try:
            signature = inspect.signature(self.function)
        except ValueError:  # some functions written in C have none
            if values:
                raise ValueError(f"give the further arguments of {self!r} by name") from None
            return named
        try:
            given = signature.bind_partial(None, None, *values, **named).arguments
        except TypeError as error:
            raise ValueError(f"{self!r}{signature}: {error}") from None
        names = list(given)[2 : 2 + len(values)]
        parameters = (signature.parameters[name] for name in names)
        if values and (not names or any(p.kind != p.POSITIONAL_OR_KEYWORD for p in parameters)):
            raise ValueError(f"{self!r}{signature}: further arguments need names of their own")
        return dict(zip(names, values, strict=True)) | named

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

    def __call__(self, a: Any, b: Any, /, *values: Any, **named: Any) -> float:
        private = self.with_params(*values, **named) if values or named else copy.copy(self)
        out = np.empty((1, 1))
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
        if not inspect.isfunction(self.function):
            raise ValueError(
                f"Numba compiles only functions written in Python, and {self.function!r} is not "
                "one; use compile=False"
            )
        self.loops = Loops(self.function)

    def fit(self, items: Any) -> Self:
        tokens = vocabulary(items)
        self.state = {"tokens": tokens} if tokens else {}
        return self

    def fit_encode(self, items: Any) -> Ragged:
        encoded = self.fit(items).encode(items)
        self.loops.probe(encoded, self._arguments)
        return encoded

    def encode(self, items: Any) -> Ragged:
        encoded = flatten(items, self.state.get("tokens", []))
        # Vector loads are faster from the start of a cache line.
        spare = np.empty(len(encoded.values) + 64, encoded.values.dtype)
        values = spare[-spare.ctypes.data % 64 // spare.itemsize :][: len(encoded.values)]
        values[:] = encoded.values
        values.flags.writeable = False
        return Ragged(values, encoded.starts, encoded.lengths)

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
        return tuple(
            np.asarray(value) if isinstance(value, list) or hasattr(value, "iloc") else value
            for value in further
        )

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
