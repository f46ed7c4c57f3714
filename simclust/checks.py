"""Checks of the numbers that callers give as options."""

import math
from numbers import Real

import numpy as np


def check_count(name: str, value: object, low: int = 1, high: int | None = None) -> int:
    """Return ``value`` if it is a whole number within the inclusive bounds."""
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    number = int(value) if whole else low - 1  # type: ignore[call-overload]
    if number < low or (high is not None and number > high):
        allowed = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")
    return number


def check_above(name: str, value: object, low: float, high: float = math.inf) -> float:
    """Return ``value`` if it lies strictly between the bounds."""
    if not low < (number := _as_float(value)) < high:
        raise _refusal(name, value, f"above {low:g}", high)
    return number


def check_at_least(name: str, value: object, low: float, high: float = math.inf) -> float:
    """Return ``value`` if it is a number from ``low`` up to, but not including, ``high``."""
    if not low <= (number := _as_float(value)) < high:
        raise _refusal(name, value, f"of at least {low:g}", high)
    return number


def as_seed(random_state: object) -> int:
    """The seed of a whole call. None is the fixed default, and a generator is drawn from once."""
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(3))
    try:
        return 0 if random_state is None else check_count("random_state", random_state, 0)
    except ValueError:
        raise ValueError(
            "random_state must be a whole number of at least 0, a RandomState, a Generator or "
            f"None, not {random_state!r}"
        ) from None


def _as_float(value: object) -> float:
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _refusal(name: str, value: object, lower: str, high: float) -> ValueError:
    upper = f" and below {high:g}" if high < math.inf else ""
    return ValueError(f"{name} must be a finite number {lower}{upper}, not {value!r}")
