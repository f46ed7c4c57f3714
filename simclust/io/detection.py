"""What a file holds, told from its first rows."""

import io
from itertools import islice

from simclust.io import links, matrices
from simclust.io.numbers import is_number
from simclust.io.options import Options
from simclust.io.roles import Roles
from simclust.io.rows import BLANKS
from simclust.io.source import Source
from simclust.io.table import PROSE_WORDS, Table


def format_of(table: Table) -> str:
    if links.is_hit_table(table):
        return "hits"
    if table.find(None, ["text"]) is not None:
        return "text"
    if matrices.is_square_table(table):
        return "matrix"
    if links.is_edge_list(table):
        return "edges"
    rest = Roles(table).rest
    numeric = {column for column in rest if table.is_numeric(column)}
    prose = [column for column in rest if column not in numeric and _is_prose(table, column)]
    return "text" if prose or not numeric else "vectors"


def _is_prose(table: Table, column: int) -> bool:
    words = sum(len(cell.split()) for cell in table.first_cells(column))
    return words >= PROSE_WORDS * len(table.sample)


def table_in_plain_text(source: Source, options: Options) -> Table | None:
    """The table in a file whose name promises none, unless its lines read better as documents."""
    try:
        table = Table(source, options)
    except ValueError:
        return None
    even = sum(len(cells) == table.width for _, cells in table.sample) >= 0.75 * len(table.sample)
    if not even:
        return None
    format = format_of(table)
    if format == "text":
        return table if table.names and table.delimiter != BLANKS and table.width > 1 else None
    words = sum(not table.is_numeric(column) for column in table.columns)
    if table.delimiter == BLANKS and table.names is None:
        # Short lines of words are documents, unless numbers show them to be rows.
        return table if words <= 1 or format == "hits" or words < table.width <= 3 else None
    return table


def is_phylip(source: Source, format: str | None) -> bool:
    """A count on a line of its own, and then a name with numbers."""
    if not (start := matrices.PHYLIP_START.match(source.utf8)):
        return False
    rows = [row.decode() for row in islice(io.BytesIO(source.utf8), start[0].count(b"\n") + 3)]
    endings = [row.split()[-1] for row in rows if len(row.split()) > 1]
    return format == "matrix" or (bool(endings) and all(is_number(end) for end in endings))
