"""Large, regular tables through Arrow's parser."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.graph.workers import Workers
from simclust.io.rows import COMMENT

BULK_BYTES = 1 << 20  # below this, importing Arrow costs more than it saves
BLOCK_BYTES = 1 << 21


@dataclass(frozen=True, eq=False)
class Words:
    """A column of text whose row i is ``names[codes[i]]``.

    Columns share one list of names only if no name is in it twice.
    """

    names: list[str]
    codes: Array

    @classmethod
    def of(cls, cells: list[str]) -> "Words":
        return cls(list(map(str.strip, cells)), np.arange(len(cells)))

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


def read_in_bulk(
    text: bytes,
    first_line: int,
    width: int,
    words: Sequence[int],
    numbers: Sequence[int],
    *,
    delimiter: str,
    quoted: bool,
    decimal: str,
) -> tuple[list[Words], Array] | None:
    """As `Table.read`, or None if any row needs the careful reader, which knows its lines."""
    import pyarrow as pa
    from pyarrow import csv

    lines = io.BytesIO(text)
    for _ in range(first_line - 1):
        lines.readline()
    start = lines.tell()
    commented = text.find(b"#", start) >= 0
    if not delimiter.isascii() or {*words} & {*numbers} or (commented and delimiter == " "):
        return None
    # Arrow takes a further blank for an empty cell, which only a column of numbers would refuse.
    blanks = [b"\t"] + [b"  ", b"\n ", b" \n"] * (len(numbers) < width)
    if delimiter == " " and (b" " in (text[:1], text[-1:]) or any(b in text for b in blanks)):
        return None
    kinds = {str(c): pa.string() for c in words} | {str(c): pa.float64() for c in numbers}
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(text).slice(start)),
            csv.ReadOptions(
                column_names=[str(column) for column in range(width)],
                block_size=max(BLOCK_BYTES, 2000 * width),
            ),
            csv.ParseOptions(
                delimiter=delimiter,
                quote_char='"' if quoted else False,
                invalid_row_handler=_skip_comment if commented else None,
            ),
            csv.ConvertOptions(
                column_types=kinds, include_columns=[*kinds], null_values=[], decimal_point=decimal
            ),
        )
    except pa.ArrowInvalid:
        return None
    values = np.empty((table.num_rows, len(numbers)))
    batches = table.select([str(column) for column in numbers]).to_batches()
    batches = [batch for batch in batches if batch.num_rows]
    ends = np.cumsum([batch.num_rows for batch in batches])

    def fill(number: int) -> bool:
        block = np.asarray(batches[number].to_tensor(row_major=False))
        values[ends[number] - len(block) : ends[number]] = block
        return bool(np.isfinite(block).all())

    if not all(Workers(progress=False).run(fill, range(len(batches)))):
        return None
    columns = _as_words([table[str(column)] for column in words], quoted) if words else []
    if columns is None:
        return None
    batches.clear()
    del table
    pa.default_memory_pool().release_unused()  # the clustering that follows needs the room
    return columns, values


def numbers_in(texts: list[str]) -> list[Array] | None:
    """The numbers between the blanks of each text, or None if there is anything else."""
    import pyarrow as pa
    from pyarrow import compute

    def parse(first: int) -> list[Array]:
        cells = compute.ascii_split_whitespace(pa.array(texts[first : first + 32]))
        values = np.from_dlpack(cells.values.cast(pa.float64()))
        return np.split(values, cells.offsets.to_pylist()[1:-1])

    try:
        bands = Workers(progress=False).run(parse, range(0, len(texts), 32))
    except pa.ArrowInvalid:
        return None
    return [row for band in bands for row in band]


def _as_words(columns: list[Any], quoted: bool) -> list[Words] | None:
    import pyarrow as pa

    cells = pa.chunked_array([chunk for column in columns for chunk in column.chunks])
    coded = cells.dictionary_encode()
    # Every chunk holds the whole dictionary.
    spelled = coded.chunk(0).dictionary.to_pylist()
    names = list(map(str.strip, spelled))
    joined = "".join(names)
    if "\n" in joined or (quoted and '"' in joined):  # Arrow forgives stray quotation marks
        return None
    codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in coded.chunks])
    return [
        Words(names if names == spelled else names.copy(), part)
        for part in np.split(codes, len(columns))
    ]


def _skip_comment(row: Any) -> str:
    return "skip" if COMMENT.match(row.text) else "error"
