"""How plugin kernels are compiled."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
REORDER = {"reassoc", "contract", "nsz"}


class _Kernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.function, self.options = function, options

    @cached_property
    def compiled(self) -> Any:
        from numba import njit

        try:
            return njit(cache=True, **self.options)(self.function)
        except RuntimeError:  # nowhere to write a cache, or no source file
            return njit(**self.options)(self.function)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self.compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


def kernel(function: Any = None, *, reorder: bool = False) -> Any:
    """Compile a function with Numba: without the GIL, cached on disk, on first call.

    Numba itself is not imported until then. ``reorder`` lets floating-point sums vectorise.
    """
    if function is None:
        return partial(kernel, reorder=reorder)
    return _Kernel(
        function, {"nogil": True, "error_model": "numpy", "fastmath": reorder and REORDER}
    )
