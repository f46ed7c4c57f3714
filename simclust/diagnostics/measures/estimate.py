"""A number that may be known only within bounds."""

from dataclasses import dataclass

import numpy as np

from simclust.diagnostics.report import number


@dataclass(frozen=True)
class Estimate:
    """``value`` is the best guess, within the bounds ``lower`` and ``upper``.

    ``exact`` says that it is proven to be the true value, and ``note`` what the bounds assume.
    """

    value: float
    lower: float
    upper: float
    exact: bool = False
    note: str = ""

    @classmethod
    def within(
        cls, value: float, lower: float, upper: float, exact: bool = False, note: str = ""
    ) -> "Estimate":
        """Bounds that rounding has not pushed past the value, and equal to it where exact."""
        lower, upper = (value, value) if exact else (min(lower, value), max(upper, value))
        return cls(float(value), float(lower), float(upper), bool(exact), note)

    def __str__(self) -> str:
        return number(self.value) if self.exact else f"~{number(self.value)}"


def ratio(top: float, bottom: float) -> float:
    """A positive number over 0 is infinite."""
    with np.errstate(all="ignore"):
        return float(np.divide(top, bottom))
