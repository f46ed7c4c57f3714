"""Known classes from a file of their own."""

import warnings
from collections.abc import Sequence
from typing import Any

from simclust.dataset import ID_COLUMN, LABEL_COLUMNS
from simclust.io.options import Options, folded
from simclust.io.roles import as_labels
from simclust.io.source import PathLike, Source
from simclust.io.table import Table


def read_labels(path: PathLike, ids: Sequence[Any], encoding: str | None = None) -> list[Any]:
    """A label, or None, for each ID, from rows of ID and label or from one label a row."""
    source, names = Source(path, encoding), [str(name) for name in ids]
    table = Table(source, Options())
    if table.width > 1:  # the IDs tell a header from a row better than its words do
        first = table.names or table.sample[0][1]
        is_row = first[0].strip() in names
        if is_row and table.names and not {*map(folded, first)} & {ID_COLUMN, "label"}:
            table = Table(source, Options(header=False))
        elif not is_row and not table.names:
            table = Table(source, Options(header=len(table.sample) > 1))
    if len(table.columns) == 1:
        labels = table.read(table.columns, [])[0][0].tolist()
        if len(labels) != len(ids):
            raise source.error(f"{len(labels)} labels for {len(ids)} items; give 'id label' rows")
        return as_labels(labels)
    key = table.find(None, [ID_COLUMN]) or table.columns[0]
    value = table.find(None, [*LABEL_COLUMNS, "cluster"])
    if value is None:
        value = next(column for column in table.columns if column != key)
    keys, values = (words.tolist() for words in table.read([key, value], [])[0])
    source.check_ids(keys, table.line_of)
    known = dict(zip(keys, values, strict=True))
    strays = known.keys() - names
    if len(strays) == len(known):
        raise source.error(f"none of its IDs, such as {keys[0]!r}, is in the data ({names[0]!r})")
    if strays:
        warnings.warn(
            f"{source.name}: {len(strays):,} IDs, such as {min(strays)!r}, are not in the data",
            stacklevel=2,
        )
    return as_labels(known.get(name, "") for name in names)
