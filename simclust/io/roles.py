"""Which columns of a table hold the IDs and the labels."""

import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from simclust.arrays import Array
from simclust.dataset import ID_COLUMN, LABEL_COLUMNS
from simclust.io.options import folded
from simclust.io.table import Table

_TOTALS = ("total", "totals", "grand total", "sum")


def as_labels(cells: Iterable[str]) -> list[str | None]:
    """None for an empty cell. An accent is the same letter however it was typed."""
    return [unicodedata.normalize("NFC", cell) or None for cell in cells]


class Roles:
    """The ID and label columns of a table, and the ``rest``, which may hold the items."""

    def __init__(self, table: Table) -> None:
        self.table, options = table, table.options
        self.id = table.find(options.id_column, [ID_COLUMN])
        self.label = table.find(options.label_column, LABEL_COLUMNS)
        names = table.names or ["?"] * table.width
        # pandas and R write the row names first, under an empty name.
        index = table.columns[0] if table.columns and not names[table.columns[0]] else None
        if self.id is None:
            self.id = index
        self.rest = [
            column
            for column in table.columns
            if column not in (self.id, self.label, index)
            and folded(names[column]) not in (ID_COLUMN, *LABEL_COLUMNS)
        ]

    def take_first_as_id(self) -> None:
        """Let a first column of distinct words name the rows, if nothing else does."""
        if self.id is None and self.rest and self.rest[0] == self.table.columns[0]:
            cells = self.table.first_cells(self.rest[0])
            if not self.table.is_numeric(self.rest[0]) and 2 * len(set(cells)) > len(cells):
                self.id = self.rest.pop(0)

    def read(
        self, words: Sequence[int], numbers: Sequence[int]
    ) -> tuple[Sequence[Any], list[Any] | None, list[list[str]], Array]:
        """The IDs, the labels, and the columns asked for."""
        wanted = list(dict.fromkeys(c for c in (self.id, self.label, *words) if c is not None))
        found, values = self.table.read(wanted, numbers)
        columns = {column: cells.tolist() for column, cells in zip(wanted, found, strict=True)}
        ids = () if self.id is None else columns[self.id]
        self.table.source.check_ids(ids, self.table.line_of)
        if ids and folded(ids[-1]).rstrip(":") in _TOTALS:
            name = self.table.source.name
            warnings.warn(f"{name}: the row {ids[-1]!r} is read as an item", stacklevel=2)
        labels = None if self.label is None else as_labels(columns[self.label])
        return ids, labels, [columns[column] for column in words], values
