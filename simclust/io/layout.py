"""Where a table's header, rows and columns are."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, islice

from simclust.dataset import ID_COLUMN
from simclust.io import rows as row_readers
from simclust.io.numbers import is_number
from simclust.io.options import USUAL_NAMES, Options, folded
from simclust.io.rows import BLANKS, COMMENT, SAMPLE_ROWS, Row
from simclust.io.source import Source

LINK_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("node1", "node2"),
    ("query", "target"),
    ("query", "subject"),
    ("qseqid", "sseqid"),
)
_MISSING = {"", "na", "n/a", "nan", "null", "none", "inf", "-inf", "-", "?", "#n/a"}


class Layout:
    """Delimited text or a workbook.

    Attributes
    ----------
    names : list of str or None
        The header, if there is one.
    sample : list of rows
        The first rows below it.
    columns : list of int
        The positions of the columns that are neither empty nor ignored.
    """

    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options = source, options
        self.sheet: list[Row] | None = None
        self.delimiter, self.quoted = "", True
        if source.is_archive:
            self.sheet = row_readers.sheet_rows(source, options.sheet)
        else:
            self.delimiter = options.delimiter or row_readers.find_delimiter(source)
            self.quoted = row_readers.has_quoted_cells(source, self.delimiter)
        self.names: list[str] | None = None
        self.notes: list[str] = []
        self._find_layout()
        ignored = {self.find(name) for name in options.ignore_columns}
        self.columns = [c for c in range(self.width) if c not in ignored and self._is_used(c)]

    def name(self, column: int) -> str:
        named = self.names and self.names[column]
        return f"column {named!r}" if named else f"column {column + 1}"

    def find(self, given: str | int | None, usual: Sequence[str] = ()) -> int | None:
        """The column that the caller named or numbered from 1, or else one with a usual name."""
        names = [folded(name) for name in self.names or ()]
        for name in usual if given is None else [folded(given)]:
            if names.count(name) > 1:
                raise self.source.error(f"several columns are called {name!r}; give a number")
            if name in names:
                return names.index(name)
        if given is None:
            return None
        if str(given).isdecimal() and 1 <= int(given) <= self.width:
            return int(given) - 1
        choice = ", ".join(self.names[:20]) if self.names else f"1 to {self.width}"
        raise self.source.error(f"there is no column {given!r}; the columns are {choice}")

    def first_cells(self, column: int) -> list[str]:
        return [cells[column].strip() for _, cells in self.sample if len(cells) > column]

    def is_numeric(self, column: int) -> bool:
        """Whether numbers are at least half of the column's first values."""
        cells, numbers, others = self.first_cells(column), 0, 0
        for cell in cells:
            if is_number(cell):
                numbers += 1
            elif folded(cell) not in _MISSING:
                others += 1
            if 2 * numbers >= len(cells):
                break
        return numbers >= others

    @cached_property
    def link_ends(self) -> tuple[int, int] | None:
        """The columns that a header names as the two ends of links."""
        names = [folded(name) for name in self.names or ()]
        pairs = (pair for pair in LINK_ENDS if set(pair) <= set(names))
        return next(((names.index(a), names.index(b)) for a, b in pairs), None)

    def line_of(self, row: int) -> int:
        return next(islice(self.body(), row, None))[0]

    def _rows(self) -> Iterator[Row]:
        if self.sheet is not None:
            return iter(self.sheet)
        return row_readers.text_rows(self.source, self.delimiter, self.quoted)

    def body(self) -> Iterator[Row]:
        width, first = self.width, self.sample[0][0]
        unused = [column for column in range(width) if not self._is_used(column)]
        # Joined files repeat the header, but a single word, or a row of numbers, may be an item.
        may_repeat = width > 1 and not all(map(is_number, filter(None, self.names or ())))
        for line, cells in dropwhile(lambda row: row[0] < first, self._rows()):
            if self._is_comment(cells) or (may_repeat and cells == self.names):
                continue
            if len(cells) != width:
                if any(map(str.strip, cells[width:])) or not {*range(len(cells), width)} <= {
                    *unused
                }:
                    raise self.source.error(
                        f"this row has {len(cells)} cells, and the others have {width}", line
                    )
                cells = (cells + [""] * width)[:width]
            for column in unused:
                if cells[column].strip():
                    raise self.source.error(f"{self.name(column)} is empty in other rows", line)
            yield line, cells

    def _is_comment(self, cells: list[str]) -> bool:
        fits = len(cells) == self.width and self.delimiter != BLANKS
        return not fits and bool(COMMENT.match(cells[0]))

    def _is_used(self, column: int) -> bool:
        named = self.names is not None and self.names[column]
        return bool(named) or any(self.first_cells(column))

    def _find_layout(self) -> None:
        rows, last_comment = self._rows(), None
        head: list[Row] = []
        for line, cells in rows:
            if not COMMENT.match(cells[0]) or (cells[0] == "#" and self.delimiter != BLANKS):
                head.append((line, cells))
            elif not head:
                last_comment = [cells[0].lstrip("# "), *cells[1:]][self.delimiter == BLANKS :]
            if len(head) == SAMPLE_ROWS:
                break
        if not head:
            raise self.source.error("it holds no rows")
        self.width = row_readers.usual_width(cells for _, cells in head)
        titles = self._count_titles([cells for _, cells in head])
        first, self.sample = head[titles][1], head[titles + 1 :]
        if self._is_header(first):
            if len(first) == self.width - 1 and not self._names_a_column(first, [ID_COLUMN]):
                # A last delimiter on each row, or R's header, which skips the row names.
                trailing = not any(cells[-1].strip() for _, cells in self.sample)
                first = [*first, ""] if trailing else ["", *first]
            self.width = len(first)
            self.names = [name.strip() for name in (first[0].removeprefix("#"), *first[1:])]
            # Below a header, a comment as wide as the table is a row that starts with a hash sign.
            below = dropwhile(lambda row: row[0] <= head[titles][0], self._rows())
            body = (row for row in below if not self._is_comment(row[1]))
            self.sample = list(islice(body, SAMPLE_ROWS))
        else:
            if any(is_number(cell) for _, cells in head[:titles] for cell in cells):
                titles = 0  # not a title, but a row with cells missing
            elif titles:
                self.notes.append(f"the lines above line {head[titles][0]} are taken as a title")
            self.sample = head[titles:]
            commented = last_comment is not None and len(last_comment) == self.width
            if commented and self.options.header is None and self._names_a_column(last_comment):
                self.names = [name.strip() for name in last_comment or ()]
        if not self.sample:
            raise self.source.error("it has a header but no rows")

    def _count_titles(self, rows: list[list[str]]) -> int:
        """How many of the first rows are too short to be the header or data."""
        filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
        if self.width == 1:
            return next((i for i, cells in enumerate(rows[:5]) if self._names_a_column(cells)), 0)
        full = sorted(filled)[len(filled) // 2]
        for position, cells in enumerate(rows[:-1]):
            short = filled[position] < max(2, full - 1) or len(cells) > self.width + 1
            if self._names_a_column(cells) and filled[position] > 1:
                return position
            if not short and not (
                filled[position] < full and self._names_a_column(rows[position + 1])
            ):
                return position
        return 0

    def _names_a_column(self, cells: list[str] | None, usual: Sequence[str] = ()) -> bool:
        names = {folded(cell).removeprefix("#") for cell in cells or ()}
        if usual:
            return not names.isdisjoint(usual)
        given = [folded(name) for name in self.options.named_columns if not str(name).isdecimal()]
        known = [*USUAL_NAMES, *given]
        return not names.isdisjoint(known) or any(set(pair) <= names for pair in LINK_ENDS)

    def _is_header(self, cells: list[str]) -> bool:
        if self.options.header is not None:
            return self.options.header
        numeric = [c for c in range(self.width) if self.is_numeric(c) and self._is_used(c)]
        above = [folded(cells[c]) for c in numeric if c < len(cells)]
        if self._names_a_column(cells):
            # A node called "text", or the class "target", makes a row of data look like this.
            doubtful = above and all(map(is_number, above)) and not self.options.named_columns
            if doubtful and not self._names_a_column(cells, [ID_COLUMN]):
                self.notes.append("the first row is taken as a header; if not, give --no-header")
            return True
        if not self.sample:
            return False
        named = sum(cell not in _MISSING and not is_number(cell) for cell in above)
        if named > sum(map(is_number, above)):
            return True
        row_names = self.first_cells(0)
        if self.width == 1 and len(cells[0].split()) == 1:  # one word above phrases
            return 2 * sum(" " in name for name in row_names) > len(row_names)
        if len(cells) > 2 and (not cells[0].strip() or cells[1:3] == row_names[:2]):
            return self._is_used(0) and (not cells[0].strip() or not is_number(cells[0]))
        counts_up = cells == [str(column) for column in range(len(cells))] and len(cells) > 1
        if counts_up and not all(cell.isdecimal() for cell in self.sample[0][1]):
            self.notes.append("the first row, 0, 1, ..., is taken as a header; if not, --no-header")
            return True
        return False
