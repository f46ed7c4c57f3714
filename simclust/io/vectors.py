"""Rows of numbers from a table."""

import warnings

from simclust.dataset import Dataset
from simclust.io.options import folded
from simclust.io.roles import Roles
from simclust.io.table import Table


def read_vectors(table: Table) -> Dataset:
    roles = Roles(table)
    roles.take_first_as_id()
    for column in roles.rest:
        if not table.is_numeric(column):
            raise table.source.error(
                f"{table.name(column)} does not hold numbers; name it with --id-column, "
                "--label-column, --text-column or --ignore-column",
                table.sample[0][0],
            )
    if not roles.rest:
        raise table.source.error("no column holds numbers")
    ids, labels, _, values = roles.read([], roles.rest)
    if ids and folded(ids[-1]).rstrip(":") in ("total", "totals", "grand total", "sum"):
        warnings.warn(f"{table.source.name}: the row {ids[-1]!r} is read as an item", stacklevel=2)
    columns = [table.names[column] for column in roles.rest] if table.names else None
    return Dataset(values, ids, labels, similarity="euclidean", columns=columns)
