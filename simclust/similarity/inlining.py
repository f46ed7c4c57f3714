"""Compile a user's pair function into loops over many pairs."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit, types
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic

from simclust.similarity.encoded import Ragged
from simclust.similarity.items import ItemError
from simclust.similarity.jit import REORDER

STRIP = 32


@intrinsic
def _borrow(_context: Any, values: Any, start: Any, length: Any) -> Any:
    """A read-only slice that owns nothing, so threads do not fight over a reference count."""
    view = values.copy(readonly=True)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        whole = context.make_array(values)(context, builder, arguments[0])
        part = context.make_array(view)(context, builder)
        context.populate_array(
            part,
            data=builder.gep(whole.data, [arguments[1]]),
            shape=[arguments[2]],
            strides=[whole.itemsize],
            itemsize=whole.itemsize,
            meminfo=None,
        )
        return part._getvalue()

    return view(values, start, length), generate


class Loops:
    """The compiled forms of one function. They are never cached on disk, nor pickled."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __reduce__(self) -> tuple[Any, ...]:
        return Loops, (self.function,)

    @cached_property
    def _checked(self) -> Any:
        return njit(boundscheck=True)(self.function)

    @cached_property
    def _inlined(self) -> Any:
        return njit(fastmath=REORDER, forceinline=True)(self.function)

    @cached_property
    def tile(self) -> Any:
        function = self._inlined

        def loop(a: Any, b: Any, out: Any, mirror: bool, further: Any) -> None:
            rows, columns = out.shape
            # A strip of columns stays in the first-level cache while every row passes over it.
            for left in range(0, columns, STRIP):
                right = min(columns, left + STRIP)
                for i in range(right if mirror else rows):
                    first = _borrow(a[0], a[1][i], a[2][i])
                    for j in range(np.uintp(max(left, i) if mirror else left), np.uintp(right)):
                        out[i, j] = function(first, _borrow(b[0], b[1][j], b[2][j]), *further)
            for i in range(rows if mirror else 0):
                for j in range(np.uintp(i)):
                    out[i, j] = out[j, i]

        return njit(nogil=True, fastmath=REORDER)(loop)

    @cached_property
    def pairs(self) -> Any:
        function = self._inlined

        def loop(a: Any, b: Any, out: Any, further: Any) -> None:
            for i in range(len(out)):
                first = _borrow(a[0], a[1][i], a[2][i])
                out[i] = function(first, _borrow(b[0], b[1][i], b[2][i]), *further)

        return njit(nogil=True, fastmath=REORDER)(loop)

    def probe(self, items: Ragged, further: tuple[Any, ...]) -> None:
        """Compile now, and try the shortest and longest items with bounds checks on."""
        name = self.function.__name__
        extremes = int(np.argmin(items.lengths)), int(np.argmax(items.lengths))
        for first, second in (extremes, extremes[::-1]):
            try:
                self._checked(items[first], items[second], *further)
            except (NumbaError, UnsupportedBytecodeError) as error:
                raise ValueError(
                    f"Numba cannot compile {name}(a, b) -> float for read-only 1-D arrays of "
                    f"{items.values.dtype}: {_cause(error)} (compile=False runs it in Python)"
                ) from None
            except IndexError as error:
                raise ItemError(
                    first,
                    f"(length {items.lengths[first]}) against an item of length "
                    f"{items.lengths[second]} makes {name} read past the end of an array",
                ) from error
            except Exception:  # the tile loop meets it again, and names the pair
                break
        for compiled in self._checked.overloads.values():
            _check_types(name, compiled)


def _cause(error: Exception) -> str:
    """The line of Numba's long message that says what is wrong."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith("Failed in")), "")
    if cause.endswith("for signature:"):
        return "it has no " + lines[lines.index(cause) + 1].lstrip("> ")
    if cause.startswith("Untyped global name") and "<class 'function'>" in cause:
        return f"{cause}; decorate that function with numba.njit"
    return cause


def _check_types(name: str, compiled: Any) -> None:
    returned = compiled.signature.return_type
    if not isinstance(returned, types.Integer | types.Float | types.Boolean):
        raise ValueError(f"{name}(a, b) must return one number on every path, not {returned}")
    for call, signature in compiled.type_annotation.calltypes.items():
        compares = getattr(call, "op", None) == "binop" and call.fn in (
            operator.eq,
            operator.ne,
            operator.contains,
        )
        if compares and len({_is_text(argument) for argument in signature.args}) == 2:
            raise ValueError(
                f"{name} compares a number with a string on line {call.loc.line}, which is never "
                'equal: strings arrive as code points, so write ord("A") for "A"'
            )


def _is_text(kind: Any) -> bool:
    return isinstance(getattr(kind, "dtype", kind), types.UnicodeType | types.StringLiteral)
