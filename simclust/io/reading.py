"""`read`: tell a file's format and hand it to its reader."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from simclust.dataset import Dataset
from simclust.io import documents, links, matrices, npy, sequences, vectors
from simclust.io.detection import format_of, is_phylip, table_in_plain_text
from simclust.io.options import Options
from simclust.io.source import PathLike, Source
from simclust.io.table import Table

TABLE_READERS: dict[str, Callable[[Table], Dataset]] = {
    "text": documents.read_text_table,
    "vectors": vectors.read_vectors,
    "matrix": matrices.read_matrix,
    "edges": links.read_edges,
    "hits": links.read_hits,
}
FORMATS = ("fasta", *TABLE_READERS)
_SUFFIXES = {
    "fasta": (".fasta", ".fa", ".faa", ".fna", ".fas", ".ffn", ".pep"),
    "matrix": (".phy", ".phylip", ".dist"),
    "edges": (".abc", ".edges", ".edgelist", ".ncol"),
    "hits": (".m8", ".b6", ".blast", ".hits"),
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    id_column: str | int | None = None,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    ignore_columns: Sequence[str | int] = (),
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    directed: bool = False,
    ids: Iterable[Any] | PathLike | None = None,
    against: Sequence[Any] | None = None,
    memory_limit: int | str | None = None,
) -> Dataset:
    """Read items from a file, which may be compressed, from a folder, or from ``-``.

    Parameters
    ----------
    path : path
    format : "fasta", "text", "vectors", "matrix", "edges" or "hits", optional
        By default it is told from the file's name and first rows.
    encoding : str, optional
        UTF-8 unless given.
    id_column, text_column, label_column : str or int, optional
        A name in any letter case, or a number from 1. By default ``id``; ``text`` or the only
        column of text; and ``label``, ``class`` or ``target``.
    ignore_columns : sequence of str or int
    header : bool, optional
        Whether a table's first row names its columns.
    delimiter, decimal : str, optional
        What separates a table's cells, and its decimal mark.
    sheet : str, optional
        The sheet of a workbook that has several.
    directed : bool
        Take edges one way only.
    ids : sequence or path, optional
        For edges and hits: all items in order, those without a link too. A file holds one ID a
        line, or FASTA.
    against : sequence, optional
        For a matrix, edges and hits: the IDs of a clustering. The items are then the file's
        other IDs, as the matrix of new by old that `Clustering.assign` takes.
    memory_limit : int or str, optional

    Returns
    -------
    Dataset
        With the format's usual similarity as its default.

    Raises
    ------
    ValueError
        Naming the file, the line and the cause.
    """
    if format is not None and (format := format.lower()) not in FORMATS:
        raise ValueError(f"no format is called {format!r}; choose from {', '.join(FORMATS)}")
    source = Source(path, encoding, memory_limit)
    if isinstance(ids, str | os.PathLike):
        ids = _read_ids(Source(ids, encoding, memory_limit))
    options = Options(
        id_column,
        text_column,
        label_column,
        [ignore_columns] if isinstance(ignore_columns, str | int) else ignore_columns,
        header,
        delimiter,
        decimal,
        sheet,
        directed,
        None if ids is None else [str(name) for name in ids],
        against,
    )
    dataset = _read(source, format or _implied_format(source, options), options)
    if len(dataset) == 0:
        raise source.error("it holds no items")
    if (directed or ids is not None) and dataset.similarity not in ("walk", "hits"):
        raise source.error("--directed and --ids apply to links; give --format edges or hits")
    return dataset


def _read(source: Source, format: str | None, options: Options) -> Dataset:
    if source.path.is_dir() and not source.piped:
        if format not in (None, "text"):
            raise source.error(f"a folder is read as text, not as {format}")
        _warn_of_unused(source, options, "a folder")
        return documents.read_folder(source)
    if npy.is_numpy(source):
        if format not in (None, "vectors", "matrix"):
            raise source.error(f"a NumPy file holds vectors or a matrix, not {format}")
        _warn_of_unused(source, options, "a NumPy file")
        dataset = npy.read_numpy(source)
        return replace(dataset, similarity=None) if format == "matrix" else dataset
    workbook = source.is_archive
    tabular = workbook or source.suffix in _TABLE_SUFFIXES
    if not workbook:
        text = source.utf8
        if not text or text.isspace():
            raise source.error("it is empty")
        if format == "fasta" or (not format and not tabular and sequences.FASTA_START.match(text)):
            _warn_of_unused(source, options, "FASTA")
            return sequences.read_fasta(source)
        if not format and sequences.OTHER_SEQUENCE_START.match(text):
            raise source.error("sequences are read from FASTA; convert this file first")
        if format in (None, "text") and (
            source.suffix in _JSON_SUFFIXES or documents.JSON_START.match(text)
        ):
            return documents.read_json(source, options)
        if format in (None, "matrix") and is_phylip(source, format):
            _warn_of_unused(source, options, "PHYLIP")
            if options.against is not None:  # its columns are its own rows
                raise source.error("new items need a table with a column for each clustered one")
            return matrices.read_phylip(source)
    elif format == "fasta":
        raise source.error("this is a workbook or an archive, not FASTA")
    described = options.named_columns or options.header is not None or options.delimiter
    if format in (None, "text") and not (tabular or described):
        table = table_in_plain_text(source, options)
        if table is None or (format == "text" and format_of(table) != "text"):
            return documents.read_lines(source)
    else:
        table = Table(source, options)
    return TABLE_READERS[format or format_of(table)](table)


def format_by_suffix(suffix: str) -> str | None:
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def _implied_format(source: Source, options: Options) -> str | None:
    if options.text_column is not None:
        return "text"
    return format_by_suffix(source.suffix) or ("edges" if options.directed else None)


def _warn_of_unused(source: Source, options: Options, kind: str) -> None:
    if options.named_columns:
        warnings.warn(f"{source.name}: column options do not apply to {kind}", stacklevel=4)


def _read_ids(source: Source) -> Sequence[str]:
    if sequences.FASTA_START.match(source.utf8):
        return sequences.read_fasta(source).ids
    lines = documents.read_lines(source)
    source.check_ids(lines.items, lines.ids.__getitem__)
    return lines.items
