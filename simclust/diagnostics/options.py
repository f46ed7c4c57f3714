"""Checks of the options that both diagnostics take."""

import math
from numbers import Real


def check_number(name: str, value: object, low: float, high: float = math.inf) -> float:
    """Return ``value`` if it is a number from ``low`` up to, but not including, ``high``."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) < high:
        allowed = f"of at least {low:g}" + (f" and below {high:g}" if high < math.inf else "")
        raise ValueError(f"{name} must be a finite number {allowed}, not {value!r}")
    return float(value)
