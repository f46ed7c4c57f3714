"""Reading files, and the command line's start-up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

import simclust as sc
from benchmarks.race import Race
from benchmarks.sweep import command
from simclust.cli.simulate import protein_families

_FOLDER = TemporaryDirectory()  # removed when the process ends


def _file(name: str, text: str) -> Path:
    path = Path(_FOLDER.name, name)
    path.write_text(text)
    return path


def _repeated_rows(count: int, width: int) -> str:
    """Parsers gain nothing from repeats, and formatting every row would take minutes."""
    block = np.random.default_rng(0).normal(size=(min(count, 1000), width))
    rows = pd.DataFrame(block).add_prefix("x").to_csv(index=False, float_format="%.6f")
    header, _, body = rows.partition("\n")
    return f"{header}\n{body * (count // len(block))}"


def read_vectors(size: float) -> Race:
    count = int(1_000_000 * size)
    path = _file("vectors.csv", _repeated_rows(count, 64))
    return Race(
        job=f"Read a CSV of {count:,} × 64 numbers",
        ours=lambda: sc.read(path),
        peers={
            "pandas": lambda: pd.read_csv(path).to_numpy(),
            "numpy.loadtxt": lambda: np.loadtxt(path, delimiter=",", skiprows=1),
        },
    )


def read_edges(size: float) -> Race:
    count, rng = int(2_000_000 * size), np.random.default_rng(0)
    ends, weights = rng.integers(count // 10, size=(count, 2)).tolist(), rng.random(count).tolist()
    rows = (f"n{a}\tn{b}\t{weight:.4f}\n" for (a, b), weight in zip(ends, weights, strict=True))
    path = _file("edges.abc", "".join(rows))

    def with_pandas() -> Any:
        frame = pd.read_csv(path, sep="\t", header=None)
        codes, ids = pd.factorize(pd.concat([frame[0], frame[1]]))
        links = coo_array((frame[2], codes.reshape(2, -1)), (len(ids), len(ids))).tocsr()
        return links.maximum(links.T), ids.tolist()

    return Race(
        job=f"Read {count:,} edges into a symmetric sparse matrix",
        ours=lambda: sc.read(path),
        peers={"pandas + SciPy": with_pandas},
        target=1.0,
    )


def read_fasta(size: float) -> Race:
    from Bio import SeqIO

    count, sequences = int(200_000 * size), protein_families(10, 10).items
    path = _file("proteins.fasta", "".join(f">p{i}\n{sequences[i % 100]}\n" for i in range(count)))

    def with_biopython() -> Any:
        with path.open() as file:
            return {record.id: str(record.seq) for record in SeqIO.parse(file, "fasta")}

    return Race(
        job=f"Read {count:,} proteins",
        ours=lambda: sc.read(path),
        peers={"Biopython": with_biopython},
        target=1.0,
    )


def show_help(_size: float) -> Race:
    return Race(job="simclust --help", ours=partial(command, "--help"), limit=0.3)


def _warm_run(kind: str, path: Path) -> Race:
    run = partial(command, "cluster", path, "-k", 10)
    run()
    return Race(job=f"simclust cluster on 200 {kind}, warm", ours=run, limit=2.0)


def small_proteins(_size: float) -> Race:
    records = (f">p{i}\n{item}\n" for i, item in enumerate(protein_families(10, 20).items))
    return _warm_run("proteins", _file("small.fasta", "".join(records)))


def small_documents(_size: float) -> Race:
    words = (
        np.random.default_rng(0).integers(40, size=(200, 30)) + np.arange(200)[:, None] % 10 * 20
    )
    lines = (" ".join(f"word{word}" for word in row) + "\n" for row in words)
    return _warm_run("documents", _file("small.txt", "".join(lines)))


def small_vectors(_size: float) -> Race:
    return _warm_run("vectors", _file("small.csv", _repeated_rows(200, 16)))


CASES: dict[str, Callable[[float], Race]] = {
    "read_vectors": read_vectors,
    "read_edges": read_edges,
    "read_fasta": read_fasta,
    "help": show_help,
    "small_proteins": small_proteins,
    "small_documents": small_documents,
    "small_vectors": small_vectors,
}
