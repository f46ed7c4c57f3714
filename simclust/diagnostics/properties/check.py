"""The verdict on one property, and the work that may be spent on it."""

from dataclasses import dataclass, field
from typing import Any

from simclust.diagnostics.report import number

CALL = 10_000  # nanoseconds for a few NumPy calls on small arrays


@dataclass(frozen=True)
class Check:
    """Whether a property holds.

    Attributes
    ----------
    margin : float or None
        What the witness attains. The property needs a margin above 0.
    lower, upper : float
        Proven bounds on the true margin.
    witness : dict or None
        The tightest case found, by ID.
    violators : list or None
        IDs of the items that break the property, worst first.
    share : float or None
        The share of labelled items that do not.
    remark : str
        The finding in words.
    details : dict
    options : dict or None
        What to pass to the method that rests on the property; None if its guarantee needs more.
    """

    margin: float | None
    lower: float
    upper: float
    witness: dict[str, Any] | None = field(default=None, repr=False)
    violators: list[Any] | None = field(default=None, repr=False)
    share: float | None = None
    remark: str = ""
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    options: dict[str, Any] | None = field(default_factory=dict, repr=False)

    @property
    def holds(self) -> bool | None:
        """True or False where that is proven, None where it is unknown."""
        return True if self.lower > 0 else False if self.upper <= 0 else None

    @property
    def exact(self) -> bool:
        return bool(self.lower == self.upper)

    @property
    def verdict(self) -> str:
        return {True: "holds", False: "fails", None: "unknown"}[self.holds]

    @property
    def interval(self) -> str:
        if self.exact or self.margin is None:
            return number(self.margin)
        return f"{number(self.lower)} to {number(self.upper)}"


def items(count: int) -> str:
    return "1 item" if count == 1 else f"{count:,} items"


class Budget:
    """Work is counted in rough nanoseconds, never timed, so every machine stops at one place."""

    def __init__(self, seconds: float) -> None:
        self.total = self.left = seconds * 1e9

    def spend(self, work: float) -> bool:
        """Take the work out of the budget if it fits."""
        fits = work <= self.left
        self.left -= work if fits else 0
        return fits

    def settle(self) -> None:
        """The verdict is in, and a tighter margin is worth less."""
        self.left = min(self.left, self.total / 4)
