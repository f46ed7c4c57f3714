"""Rows of numbers from a table."""

import re
import warnings

from simclust.dataset import Dataset
from simclust.io.roles import Roles
from simclust.io.table import Table

_NAMES_AN_ID = re.compile(r"(?:[ _.-](?i:id)|[a-z]I[dD])$")  # sample_id, CustomerID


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
    columns = [table.names[column] for column in roles.rest] if table.names else None
    if name := next(filter(_NAMES_AN_ID.search, columns or ()), None):
        warnings.warn(
            f"{table.source.name}: the column {name!r} is read as a feature; if it is not one, "
            "name it with --id-column or --ignore-column",
            stacklevel=2,
        )
    return Dataset(values, ids, labels, similarity="euclidean", columns=columns)
