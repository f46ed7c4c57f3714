"""The rows of delimited text or of a workbook, with their line numbers."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeAlias

from simclust.io.numbers import is_number
from simclust.io.options import USUAL_NAMES, folded
from simclust.io.source import Source

Row: TypeAlias = tuple[int, list[str]]

BLANKS = " "  # as a delimiter: any run of spaces and tabs
COMMENT = re.compile(r"#(?:[ #]|$)")
SAMPLE_ROWS = 40
_SUFFIX_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}


class SheetNumber(str):
    """A workbook's numeric cell. Its point is a decimal one, whatever text cells beside it use."""


def text_rows(source: Source, delimiter: str, quoted: bool) -> Iterator[Row]:
    """Each row that holds anything, and the line on which it starts."""
    lines: Iterable[str] = map(bytes.decode, io.BytesIO(source.utf8))
    if delimiter == BLANKS:
        lines = (line.replace("\t", " ").strip() for line in lines)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise source.error(
            'a quotation mark is not closed, or text follows it; write one inside a cell as ""',
            line,
        ) from None


def has_quoted_cells(source: Source, delimiter: str) -> bool:
    """Whether quotation marks wrap cells. Programs that write tabs often leave them as text."""
    if delimiter != "\t":
        return True
    if b'"' not in source.utf8:
        return False
    try:
        return all(text_rows(source, delimiter, True))
    except ValueError:
        return False


def usual_width(rows: Iterable[list[str]]) -> int:
    """The commonest number of cells; on a tie, that of the earlier row with several."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width > 1), default=0)


def find_delimiter(source: Source) -> str:
    """The delimiter that splits the first rows most evenly."""
    expected = _SUFFIX_DELIMITERS.get(source.suffix)

    def merit(delimiter: str) -> float:
        rows: list[list[str]] = []
        try:
            found = (cells for _, cells in text_rows(source, delimiter, delimiter != "\t"))
            rows.extend(islice((c for c in found if not COMMENT.match(c[0])), SAMPLE_ROWS))
        except ValueError:
            rows.append([])
        width = usual_width(rows)
        if width < 2:
            # One column: a reading of the file, unless another delimiter splits most rows.
            return 0.7 if delimiter == (expected or "\t") else 0
        if delimiter == BLANKS and expected and not all(map(is_number, rows[-1][2:] or rows[-1])):
            return 0
        # Rows that a title displaces count little; a header that does not split counts much.
        first = next(i for i, cells in enumerate(rows) if len(cells) == width)
        even = sum(len(cells) == width for cells in rows) / (len(rows) - first)
        named = delimiter != BLANKS and not USUAL_NAMES.isdisjoint(map(folded, rows[first]))
        return (
            0.5
            + even / 2
            + 0.3 * named
            - 0.01 * min(first, 5)
            - (0.1 if delimiter == BLANKS else 0)
        )

    merits = {delimiter: merit(delimiter) for delimiter in ("\t", ";", ",", "|", BLANKS)}
    # Decimal commas and commas in text also split rows evenly, so rarer delimiters go first.
    merits[","] -= 0.06
    merits["|"] -= 0.2  # it is common inside sequence IDs
    return max(merits, key=lambda delimiter: merits[delimiter])


def sheet_rows(source: Source, name: str | None) -> list[Row]:
    """The filled rows of an .xlsx sheet, all of one width."""
    from openpyxl import load_workbook

    file = io.BytesIO(source.data)
    sheets: dict[str, list[Row]] = {}
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size <= source.limit:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about styles and other parts that we never read
                for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                    if sheet.title == name or (name is None and sheet.sheet_state == "visible"):
                        sheet.reset_dimensions()
                        sheets[sheet.title] = _filled(sheet.iter_rows(values_only=True))
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise source.error(f"this is not a readable .xlsx workbook ({error})") from None
    source.check_size(size)
    if name is not None and name not in sheets:
        raise source.error(f"no sheet is called {name!r}")
    filled = {title: rows for title, rows in sheets.items() if rows}
    if len(filled) > 1:
        raise source.error(f"it has the sheets {', '.join(map(repr, filled))}; give --sheet")
    rows = next(iter(filled.values()), [])
    width = max((len(cells) for _, cells in rows), default=0)
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _filled(values: Iterable[tuple[object, ...]]) -> list[Row]:
    rows = (list(map(_as_cell, row)) for row in values)
    return [(line, cells) for line, cells in enumerate(rows, 1) if any(map(str.strip, cells))]


def _as_cell(value: object) -> str:
    if isinstance(value, float):
        return SheetNumber(value)
    return "" if value is None else str(value)
