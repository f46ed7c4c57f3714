"""Large, regular tables through Arrow's parser."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.io.rows import COMMENT

BLOCK_BYTES = 1 << 22


@dataclass(frozen=True, eq=False)
class Words:
    """A column of text whose row i is ``names[codes[i]]``."""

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
    if delimiter == " " and b"\t" in text:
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
    values, filled = np.empty((table.num_rows, len(numbers))), 0
    for batch in table.select([str(column) for column in numbers]).to_batches():
        block = np.array([np.from_dlpack(column) for column in batch.columns])
        if not np.isfinite(block).all():
            return None
        values[filled : filled + batch.num_rows] = block.T
        filled += batch.num_rows
    columns = []
    for column in words:
        coded = table[str(column)].dictionary_encode().combine_chunks()
        names = list(map(str.strip, coded.dictionary.to_pylist()))
        joined = "".join(names)
        if "\n" in joined or (quoted and '"' in joined):  # Arrow forgives stray quotation marks
            return None
        columns.append(Words(names, np.from_dlpack(coded.indices)))
    del table
    pa.default_memory_pool().release_unused()  # the clustering that follows needs the room
    return columns, values


def _skip_comment(row: Any) -> str:
    return "skip" if COMMENT.match(row.text) else "error"
