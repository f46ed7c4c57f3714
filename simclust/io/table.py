"""A table's cells, as words and numbers."""

import math
import warnings
from array import array
from collections.abc import Sequence

import numpy as np

from simclust.arrays import Array
from simclust.io import bulk
from simclust.io.bulk import Words, read_in_bulk
from simclust.io.layout import Layout
from simclust.io.numbers import decimal_mark, parse_number, readings
from simclust.io.rows import SheetNumber

PROSE_WORDS = 4  # a cell with this many words is a text, not a name


class Table(Layout):
    def read(self, words: Sequence[int], numbers: Sequence[int]) -> tuple[list[Words], Array]:
        """Some columns as text without surrounding blanks, and others as rows of numbers."""
        for note in self.notes:
            warnings.warn(f"{self.source.name}: {note}", stacklevel=2)
        mark = self.options.decimal or decimal_mark(
            cell for column in numbers for cell in self.first_cells(column)
        )
        point_by_default = self.delimiter != ";"
        plain = mark or ("." if point_by_default else None)
        large = self.sheet is None and len(self.source.utf8) >= bulk.BULK_BYTES
        if large and numbers and plain and all(map(self._is_used, range(self.width))):
            found = read_in_bulk(
                self.source.utf8, self.sample[0][0], self.width, words, numbers,
                delimiter=self.delimiter, quoted=self.quoted, decimal=plain,
            )  # fmt: skip
            if found is not None and not self._may_hold_header(found[1], numbers, plain):
                return found
        texts: list[list[str]] = [[] for _ in words]
        values, count = array("d"), 0
        for line, cells in self.body():
            count += 1
            for text, column in zip(texts, words, strict=True):
                text.append(cells[column])
            row = _plain_numbers([cells[c] for c in numbers]) if plain == "." else None
            if row is None:
                row = []
                for column in numbers:
                    own_mark = "." if isinstance(cells[column], SheetNumber) else mark
                    try:
                        row.append(parse_number(cells[column], own_mark, point_by_default))
                    except ValueError as error:
                        first = count == 1 and self.names is None
                        hint = "; if this row is a header, give --header" if first else ""
                        raise self.source.error(
                            f"{self.name(column)} {error}{hint}", line
                        ) from None
            values.extend(row)
        return [Words.of(text) for text in texts], np.array(values).reshape(count, len(numbers))

    def _may_hold_header(self, values: Array, numbers: Sequence[int], mark: str) -> bool:
        """Arrow takes a repeated header for data if its names are numbers, such as years."""
        if self.names is None:
            return False
        header = [readings(self.names[column]).get(mark, np.nan) for column in numbers]
        return bool((values[values[:, 0] == header[0]] == header).all(axis=1).any())


def _plain_numbers(cells: list[str]) -> list[float] | None:
    """The quick way to read a row, where Python's own spelling of numbers is enough."""
    try:
        values = list(map(float, cells))
    except ValueError:
        return None
    return values if math.isfinite(sum(values)) and "_" not in "".join(cells) else None
