"""A clustering in the forms that other programs read."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from simclust.dataset import Dataset
from simclust.graph.comparison import compare
from simclust.io.atomic import write_atomically
from simclust.io.source import PathLike
from simclust.result import Clustering

SHEET_ROWS = 1_048_576
_NEEDS_QUOTES = re.compile(r'[\t\n\r"]')
_FORMULA_START = re.compile(r"\s*[=+\-@'＝＋－＠]|[\t\r\n]")
_NOT_IN_SHEET = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def export(result: Clustering, path: PathLike, format: str | None = None) -> None:
    """Write a result for another program, atomically.

    Parameters
    ----------
    result : Clustering
    path : path
    format : "tsv", "csv", "xlsx", "json", "mmseqs", "clstr", "fasta", "graphml" or "newick"
        By default, the one that the path's suffix names.
    """
    path = Path(path)
    if format is None:
        by_suffix = {Path(file).suffix: name for name, (file, _) in reversed(EXPORTS.items())}
        format = by_suffix.get(path.suffix.lower(), path.suffix)
    check_export(format, result.dataset, result.tree is not None)
    write_atomically({path: lambda stream: EXPORTS[format][1](result, stream)})


def check_export(format: str, dataset: Dataset, has_tree: bool) -> None:
    """Refuse what cannot be written. It needs no result, so it can precede a long run."""
    if format not in EXPORTS:
        raise ValueError(f"no output format is called {format!r}; choose from {', '.join(EXPORTS)}")
    if format in ("graphml", "newick") and not has_tree:
        raise ValueError(f"{format} holds a tree, and a flat method gives none")
    if format == "xlsx" and len(dataset) >= SHEET_ROWS:
        raise ValueError(f"a sheet holds {SHEET_ROWS - 1:,} items, not {len(dataset):,}; use csv")
    if format in ("clstr", "fasta"):
        items = dataset.items
        if not isinstance(items, list) or not all(map(_is_word, items)):
            raise ValueError(f"{format} is for sequences; use tsv or mmseqs for other items")
        for name in dataset.ids:
            if not _is_word(str(name)):
                raise ValueError(f"{format} cannot hold the ID {name!r}, which is not one word")


def tab_separated(columns: Iterable[Sequence[Any]]) -> bytes:
    """Rows from columns. Only cells with a tab, line break or quotation mark are quoted."""
    cells = [list(map(str, column)) for column in columns]
    for column in cells:
        if _NEEDS_QUOTES.search("".join(column)):
            column[:] = map(_quoted, column)
    return "\n".join([*map("\t".join, zip(*cells, strict=True)), ""]).encode()


def write_tsv(result: Clustering, stream: IO[bytes]) -> None:
    stream.write(tab_separated([name, *cells] for name, cells in _columns(result).items()))


def write_csv(result: Clustering, stream: IO[bytes]) -> None:
    """For spreadsheets: an apostrophe goes before text that could start a formula."""
    columns, text = _columns(result), io.StringIO()
    rows = zip(*(map(_inert, cells) for cells in columns.values()), strict=True)
    # Quoted text stays one cell in a spreadsheet that splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([list(columns), *rows])
    stream.write(text.getvalue().encode("utf-8-sig"))


def write_xlsx(result: Clustering, stream: IO[bytes]) -> None:
    """Text cells are typed as text, so IDs are exact and none is a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_SHEET.sub(lambda c: f"_x{ord(c[0]):04X}_", value))
        text.data_type = "s"
        return text

    book, columns = Workbook(write_only=True), _columns(result)
    sheet = book.create_sheet("clusters")
    sheet.append(list(columns))
    for row in zip(*columns.values(), strict=True):
        sheet.append(list(map(cell, row)))
    book.save(stream)


def write_json(result: Clustering, stream: IO[bytes]) -> None:
    columns = _columns(result)
    document = {
        "method": result.method,
        "similarity": result.similarity.name or repr(result.similarity),
        # Strict JSON has no infinity.
        "details": json.loads(json.dumps(result.details, default=_plain), parse_constant=str),
        "n_clusters": result.n_clusters,
        "items": [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ],
    }
    stream.write(json.dumps(document, ensure_ascii=False).encode() + b"\n")


def write_mmseqs(result: Clustering, stream: IO[bytes]) -> None:
    """Representative and member, without a header; each cluster starts with its self row."""
    heads = _heads(result)
    order = np.lexsort((heads != np.arange(len(heads)), heads))
    ids = list(result.ids)
    stream.write(tab_separated([ids[i] for i in side.tolist()] for side in (heads[order], order)))


def write_clstr(result: Clustering, stream: IO[bytes]) -> None:
    """CD-HIT's listing, with each member's identity to its representative in a local alignment."""
    from simclust.similarity import get_similarity

    heads, labels, sequences = _heads(result), result.labels.copy(), result.dataset.items
    labels[labels < 0] = result.n_clusters + np.arange((labels < 0).sum())
    identity = get_similarity("smith_waterman", normalize="identity")
    _, comparison = compare(result.dataset, identity, workers=result.comparison.workers)
    order, lines, previous, rank = np.argsort(labels, kind="stable"), [], -1, 0
    parts = np.array_split(order, 1 + len(order) // 512)
    shares = comparison.workers.run(lambda part: comparison.pairs(heads[part], part), parts)
    unit = "aa" if comparison.details["alphabet"] == "protein" else "nt"
    for item, share in zip(order.tolist(), np.concatenate(shares).tolist(), strict=True):
        if labels[item] != previous:
            previous, rank = labels[item], 0
            lines.append(f">Cluster {previous}\n")
        role = "*" if heads[item] == item else f"at {share:.2%}"
        lines.append(f"{rank}\t{len(sequences[item])}{unit}, >{result.ids[item]}... {role}\n")
        rank += 1
    stream.write("".join(lines).encode())


def write_fasta(result: Clustering, stream: IO[bytes]) -> None:
    dataset = result.dataset
    for item in np.unique(_heads(result)).tolist():
        description = "" if dataset.descriptions is None else dataset.descriptions[item]
        header = " ".join([str(dataset.ids[item]), *description.splitlines()])
        stream.write(f">{header}\n{dataset.items[item]}\n".encode())


def write_graphml(result: Clustering, stream: IO[bytes]) -> None:
    """The whole tree, each leaf with its cluster."""
    import networkx as nx

    graph = result.require_pruning().tree.to_networkx()
    nx.set_node_attributes(graph, dict(enumerate(result.labels.tolist())), "cluster")
    nx.write_graphml(graph, stream)


def write_newick(result: Clustering, stream: IO[bytes]) -> None:
    stream.write(result.require_pruning().tree.to_newick().encode() + b"\n")


EXPORTS: dict[str, tuple[str, Callable[[Clustering, IO[bytes]], None]]] = {
    "tsv": ("clusters.tsv", write_tsv),
    "csv": ("clusters.csv", write_csv),
    "xlsx": ("clusters.xlsx", write_xlsx),
    "json": ("clusters.json", write_json),
    "mmseqs": ("members.tsv", write_mmseqs),
    "clstr": ("clusters.clstr", write_clstr),
    "fasta": ("representatives.fasta", write_fasta),
    "graphml": ("tree.graphml", write_graphml),
    "newick": ("tree.nwk", write_newick),
}


def _heads(result: Clustering) -> Any:
    """Each item's representative; an item in no cluster stands for itself."""
    heads = np.append(result.representatives, -1)[result.labels]
    return np.where(heads < 0, np.arange(len(heads)), heads)


def _columns(result: Clustering) -> dict[str, list[Any]]:
    ids = [name if isinstance(name, str | int) else str(name) for name in result.ids]
    columns = {
        "id": ids,
        "cluster": result.labels.tolist(),
        "representative": [ids[item] for item in _heads(result).tolist()],
    }
    if "strengths" in vars(result):  # known already; working them out takes a search
        columns["strength"] = result.strengths.astype(float).round(3).tolist()
    return columns


def _is_word(text: object) -> bool:
    return isinstance(text, str) and text.split() == [text]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)
