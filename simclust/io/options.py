"""What the caller says about a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from simclust.dataset import ID_COLUMN, LABEL_COLUMNS

USUAL_NAMES = frozenset([ID_COLUMN, "text", *LABEL_COLUMNS])


@dataclass(frozen=True)
class Options:
    """The arguments of `read` that readers look at."""

    id_column: str | int | None = None
    text_column: str | int | None = None
    label_column: str | int | None = None
    ignore_columns: Sequence[str | int] = ()
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    directed: bool = False
    ids: Sequence[str] | None = None
    against: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\n\r'):
            raise ValueError(f"delimiter must be one character, not {self.delimiter!r}")

    @property
    def named_columns(self) -> list[str | int]:
        named = (self.id_column, self.text_column, self.label_column, *self.ignore_columns)
        return [name for name in named if name is not None]


def folded(name: object) -> str:
    """A column's name as it is compared."""
    return str(name).strip().casefold()
