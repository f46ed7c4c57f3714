"""Simulated items of every kind, as Python objects and as the files that users would bring."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from benchmarks import inputs

MATRIX_ITEMS = 5000  # a table of 50,000² numbers would be a 20 GB file


def samples(n: int) -> dict[str, Any]:
    rng, points = np.random.default_rng(1), inputs.blobs(n, 16, 8)[0]
    texts, proteins = inputs.documents(n, k=8)[0], inputs.proteins(n)
    return {
        "points": points,
        "wide": inputs.blobs(n, 96, 8)[0],
        "ties": rng.integers(2, size=(n, 24)).astype(float),
        "duplicates": points[rng.integers(20, size=n)],
        "chain": np.column_stack([np.arange(n) ** 2.0, np.full(n, n**2.0)]),
        "texts": texts,
        "names": [text[:20] for text in texts],
        "proteins": proteins,
        "uneven proteins": [
            s[: 10 + i % 50] if i % 100 else s * 12 for i, s in enumerate(proteins)
        ],
        "links": inputs.communities(n),
    } | ({"matrix": squareform(pdist(points))} if n <= MATRIX_ITEMS else {})


def usual_suffix(kind: str) -> str:
    suffixes = {"texts": "txt", "names": "txt", "links": "abc", "matrix": "phy"}
    return "fasta" if "proteins" in kind else suffixes.get(kind, "csv")


def write(items: Any, path: Path) -> Path:
    """Save the items in the format that the suffix names."""
    if not path.exists():
        _WRITERS[path.suffix](items, path)
    return path


def _table(items: Any) -> pd.DataFrame:
    return pd.DataFrame({"text": items} if isinstance(items, list) else items)


def _links(graph: Any, row: Callable[[int, int, float], str], path: Path) -> None:
    links = graph.tocoo()
    path.write_text("".join(map(row, links.row.tolist(), links.col.tolist(), links.data.tolist())))


def _hit(a: int, b: int, weight: float) -> str:
    return f"n{a}\tn{b}\t50.0\t99\t9\t0\t1\t99\t1\t99\t{1e-9**weight / 2:.2e}\t80.0\n"


def _phylip(matrix: np.ndarray, path: Path) -> None:
    with path.open("w") as file:
        print(len(matrix), file=file)
        pd.DataFrame(matrix).add_prefix("n", axis=0).round(4).to_csv(file, sep=" ", header=False)


_WRITERS: dict[str, Callable[[Any, Path], object]] = {
    ".csv": lambda items, path: (
        _table(items).rename(columns="x{}".format).to_csv(path, index=False)
    ),
    ".xlsx": lambda items, path: _table(items).to_excel(path, index=False),
    ".npy": lambda items, path: np.save(path, items),
    ".txt": lambda items, path: path.write_text("\n".join(items)),
    ".jsonl": lambda items, path: path.write_text(
        "\n".join(json.dumps({"text": t}) for t in items)
    ),
    ".fasta": lambda items, path: path.write_text(
        "".join(f">p{i}\n{sequence}\n" for i, sequence in enumerate(items))
    ),
    ".abc": lambda graph, path: _links(graph, "n{}\tn{}\t{:.4f}\n".format, path),
    ".m8": lambda graph, path: _links(graph, _hit, path),
    ".phy": _phylip,
}
