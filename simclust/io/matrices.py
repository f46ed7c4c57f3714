"""Values for all pairs: a square table, or PHYLIP's distance matrix."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from simclust.dataset import ID_COLUMN, Dataset
from simclust.io import bulk
from simclust.io.numbers import is_number
from simclust.io.options import folded
from simclust.io.roles import Roles
from simclust.io.source import Source
from simclust.io.table import Table

PHYLIP_START = re.compile(rb"\s*+(\d{1,9})[ \t]*\n(?=\s*+\S)")
STRICT_NAME_WIDTH = 10


def is_square_table(table: Table) -> bool:
    """Whether the header repeats the names in the ID column, or else in the first."""
    header = list(map(folded, table.names or ()))
    key = table.find(table.options.id_column, [ID_COLUMN]) or 0
    names = {*header[:key], *header[key + 1 :]} - {""}
    rows = list(map(folded, table.first_cells(key)))
    shared = len(names.intersection(rows))
    return len(rows) >= min(len(names), 20) and 2 * shared > len(rows) and "0" not in names


def read_matrix(table: Table) -> Dataset:
    """With ``against``, the columns are those items and the rows are new ones."""
    roles, source, against = Roles(table), table.source, table.options.against
    if roles.id is None and table.names and table.names[1:2] == [table.sample[0][1][0].strip()]:
        roles.id = roles.rest.pop(0)
    roles.take_first_as_id()
    ids, labels, _, values = roles.read([], roles.rest)
    wanted: Sequence[Any] = [str(name) for name in against] if against else ids
    expected = len(against or values)
    if values.shape[1] != expected:
        kind = "clustered items" if against else "rows"
        raise source.error(f"there are {expected} {kind} but {values.shape[1]} columns of values")
    if table.names is not None:
        places = {table.names[column]: place for place, column in enumerate(roles.rest)}
        if len(places) < len(roles.rest):
            raise source.error("the header repeats a name")
        if wanted and list(map(folded, wanted)) == list(map(folded, places)):
            places = dict(zip(wanted, places.values(), strict=True)) | places
        for row, name in enumerate(wanted):
            if name not in places:
                line = None if against else table.line_of(row)
                raise source.error(f"there is no column for the item {name!r}", line)
        order = [places[name] for name in wanted or places]
        if order != sorted(order):
            values = values[:, order]
        ids = ids or (() if against else list(places))
    return Dataset(values, ids, labels)


def read_phylip(source: Source) -> Dataset:
    """Square or lower-triangular, with rows that may run over several lines."""
    lines = [(n, line) for n, line in enumerate(source.text.split("\n"), 1) if line.strip()]
    count = int(lines[0][1])
    if not 0 < count < len(lines):
        raise source.error(f"{count} items are announced, but {len(lines) - 1} lines follow", 1)
    source.check_size(4 * count * count)
    values, ids, starts = np.zeros((count, count)), [], []
    first = len(_split_name(lines[1][1])[1])
    triangular = first == 0 or (first == 1 and count > 1 and len(_split_name(lines[2][1])[1]) == 2)
    rest, parsed = iter(lines[1:]), _parsed_in_bulk(source, lines[1:], count)
    for row in range(count):
        width = row + first if triangular else count
        line, text = next(rest, (lines[-1][0], ""))
        name, cells = parsed[row] if parsed else _split_name(text)
        while not parsed and len(cells) < width and (more := next(rest, None)):
            cells += more[1].split()
        try:
            values[row, :width] = numbers = np.array(cells, float).reshape(width)
        except ValueError:
            numbers = np.array(np.nan)
        if not np.isfinite(numbers).all():
            raise source.error(f"expected a name and {width} numbers", line)
        ids.append(name)
        starts.append(line)
    if extra := next(rest, None):
        raise source.error(f"there are more than the {count} rows announced", extra[0])
    source.check_ids(ids, starts.__getitem__)
    return Dataset(values + np.tril(values, -1).T if triangular else values, ids)


def _parsed_in_bulk(source: Source, lines: list[tuple[int, str]], count: int) -> list[Any]:
    """Each row's name and numbers, if the file is large and has one plain line a row."""
    if len(source.utf8) < bulk.BULK_BYTES or len(lines) != count:
        return []
    rows = [line.strip().split(None, 1) for _, line in lines]
    if (found := bulk.numbers_in([row[1] for row in rows if len(row) > 1])) is None:
        return []
    numbers = iter(found)
    return [(row[0], next(numbers) if len(row) > 1 else []) for row in rows]


def _split_name(line: str) -> tuple[str, list[str]]:
    """A name ends at a blank or, in PHYLIP's strict form, after ten characters."""
    name, *cells = line.split() or [""]
    if cells and not is_number(cells[0]):
        return line[:STRICT_NAME_WIDTH].strip(), line[STRICT_NAME_WIDTH:].split()
    return name, cells
