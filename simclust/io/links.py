"""Values for some pairs: edge lists, and the tables of sequence searches."""

import re
import warnings
from typing import Any

import numpy as np

from simclust.arrays import Array, to_csr
from simclust.dataset import Dataset
from simclust.io._strongest import strongest
from simclust.io.bulk import Words
from simclust.io.table import Table

HIT_COLUMNS = 12
E_VALUE_COLUMN = 10
HIT_CAP = 1075.0  # just above -log2 of the smallest positive float, so an E-value of 0 is best
NO_HIT = "*"  # DIAMOND's subject for a query that found nothing
_NO_HITS = re.compile(
    rb"\n# Query: (\S++).*\n(?:# Database.*\n)?# 0 hits"
)  # BLAST's commented form
_WEIGHT_NAMES = ("weight", "score", "similarity", "distance", "value")
_E_VALUE_NAMES = ("evalue", "e-value", "e_value")


def is_hit_table(table: Table) -> bool:
    if table.names is not None:
        return table.link_ends is not None and table.find(None, _E_VALUE_NAMES) is not None
    if _commented_fields(table):
        return True
    rows = [cells for _, cells in table.sample if len(cells) >= HIT_COLUMNS]
    if not rows or not all(map(table.is_numeric, range(2, HIT_COLUMNS))):
        return False
    counts = all(re.fullmatch(r"-?\d+([.,]0+)?", cell) for cells in rows for cell in cells[3:10])
    tiny = any("e-" in cells[E_VALUE_COLUMN].lower() for cells in rows)
    return counts and (tiny or not table.is_numeric(1))


def is_edge_list(table: Table) -> bool:
    """Whether the header says so, or two columns of single words share names."""
    if table.link_ends is not None:
        return True
    if table.width not in (2, 3) or table.is_numeric(0) or table.is_numeric(1):
        return False
    rows = [cells for _, cells in table.sample if len(cells) == table.width]
    if table.width == 3:
        unnamed = table.names is None and not table.options.named_columns
        if not table.is_numeric(2):
            return False
        if unnamed and all(len(cell.split()) == 1 for cells in rows for cell in cells[:2]):
            return True
    return not {cells[0] for cells in rows}.isdisjoint(cells[1] for cells in rows)


def read_edges(table: Table) -> Dataset:
    ends = _ends(table)
    others = [column for column in table.columns if column not in ends]
    weight = table.find(None, _WEIGHT_NAMES)
    if weight is None and len(others) > 1:
        raise table.source.error(
            "an edge is 'source target [weight]'; among more columns, call one 'weight', "
            "or give --text-column if the rows are texts",
            table.sample[0][0],
        )
    (sources, targets), values = table.read(ends, others if weight is None else [weight])
    weights = values[:, 0] if values.shape[1] else np.ones(len(values))
    if ((weights > 0) & (weights < 1e-20)).mean() > 0.1:
        warnings.warn(
            f"{table.source.name}: larger weights are taken as stronger links; if these are "
            "E-values, give --format hits",
            stacklevel=2,
        )
    if weight is not None and weight == table.find(None, ["distance"]):
        warnings.warn(
            f"{table.source.name}: larger distances are taken as stronger links, unless the "
            "similarity is precomputed_distance",
            stacklevel=2,
        )
    ids, rows, columns = _number_nodes(table, sources, targets)
    return _as_dataset(table, ids, rows, columns, weights, table.options.directed, "walk")


def read_hits(table: Table) -> Dataset:
    """Each pair's better -log2 E. Self hits and hits with E of 1 or more only declare items."""
    (queries, subjects), values = table.read(_ends(table), [_e_value_column(table)])
    e_values = values[:, 0]
    unaligned = np.array([name == NO_HIT for name in subjects.names])[subjects.codes]
    for row in np.flatnonzero((e_values < 0) & ~unaligned)[:1]:
        raise table.source.error(f"the E-value {e_values[row]:g} is negative", table.line_of(row))
    if unaligned.any():
        codes = np.where(unaligned, queries.codes + len(subjects.names), subjects.codes)
        subjects = Words(subjects.names + queries.names, codes)
    ids, rows, columns = _number_nodes(table, queries, subjects)
    if table.sheet is None and table.source.utf8.startswith(b"# ") and not table.options.ids:
        ids = list(dict.fromkeys([*ids, *map(bytes.decode, _NO_HITS.findall(table.source.utf8))]))
    kept = (rows != columns) & (e_values < 1)
    with np.errstate(divide="ignore"):
        scores = np.minimum(-np.log2(e_values[kept]), HIT_CAP)
    return _as_dataset(table, ids, rows[kept], columns[kept], scores, False, "hits")


def _ends(table: Table) -> tuple[int, int]:
    if len(table.columns) < 2:
        raise table.source.error("each row must name two items", table.sample[0][0])
    return table.link_ends or (table.columns[0], table.columns[1])


def _commented_fields(table: Table) -> list[str]:
    found = table.sheet is None and re.search(rb"# Fields: (.*)", table.source.utf8[:1_000_000])
    return found[1].decode().split(", ") if found else []


def _e_value_column(table: Table) -> int:
    if (named := table.find(None, _E_VALUE_NAMES)) is not None:
        return named
    if "evalue" in (fields := _commented_fields(table))[: table.width]:
        return fields.index("evalue")
    if table.width >= HIT_COLUMNS or table.width == 3:
        return min(E_VALUE_COLUMN, table.width - 1)
    raise table.source.error(
        f"there are {table.width} columns; expected the standard 12, or 'query subject evalue', "
        "or a header with 'evalue'",
        table.sample[0][0],
    )


def _number_nodes(table: Table, sources: Words, targets: Words) -> tuple[list[str], Array, Array]:
    """The IDs, in the caller's order or by first appearance, and each link's two positions."""
    given = table.options.ids
    known, count = list(dict.fromkeys(given or ())), 2 * len(sources.codes)
    names, ends = sources.names, [sources.codes, targets.codes]
    if known or sources.names is not targets.names:
        numbers = {name: number for number, name in enumerate(known)}
        for side, words in enumerate((sources, targets)):
            coded = [numbers.setdefault(name, len(numbers)) for name in words.names]
            ends[side] = np.array(coded)[words.codes]
        names = list(numbers)
    first = np.full(len(names), count)
    for side, codes in enumerate(ends):
        np.minimum.at(first, codes, np.arange(side, count, 2))
    added = len(known) + np.argsort(first[len(known) :])[: (first[len(known) :] < count).sum()]
    if "" in names and first[names.index("")] < count:
        raise table.source.error("an ID is empty", table.line_of(first[names.index("")] // 2))
    if given and len(added):
        line = table.line_of(first[added[0]] // 2)
        raise table.source.error(f"{names[added[0]]!r} is not in the list of IDs", line)
    order, places = np.concatenate([np.arange(len(known)), added]), np.empty(len(names), np.intc)
    places[order] = np.arange(len(order))
    return np.array(names, object)[order].tolist(), places.take(ends[0]), places.take(ends[1])


def _as_dataset(
    table: Table,
    ids: list[str],
    rows: Array,
    columns: Array,
    weights: Array,
    directed: bool,
    similarity: str,
) -> Dataset:
    if (against := table.options.against) is None:
        matrix = _strongest(rows, columns, weights, (len(ids), len(ids)), not directed)
        return Dataset(
            matrix, ids, similarity=similarity, links=similarity == "walk", directed=directed
        )
    if not directed:
        rows, columns = np.concatenate([rows, columns]), np.concatenate([columns, rows])
        weights = np.concatenate([weights, weights])
    old = {str(name): place for place, name in enumerate(against)}
    places = np.array([old.get(name, -1) for name in ids])
    new = places < 0
    if not new.any():
        raise table.source.error("every item in it is already clustered")
    kept = new[rows] & ~new[columns]
    rows, columns = (np.cumsum(new) - 1)[rows[kept]], places[columns[kept]]
    matrix = _strongest(rows, columns, weights[kept], (int(new.sum()), len(old)))
    return Dataset(matrix, [name for name in ids if name not in old], similarity=similarity)


def _strongest(
    rows: Array, columns: Array, weights: Array, shape: tuple[int, int], both_ways: bool = False
) -> Any:
    rows, columns = (np.ascontiguousarray(side, np.intc) for side in (rows, columns))
    found = strongest(rows, columns, np.ascontiguousarray(weights), shape, both_ways)
    return to_csr(*found, shape[1])
