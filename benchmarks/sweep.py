"""Every method, similarity, reader and export, through each interface, at three sizes.

It looks for paths that are slow or grow too fast, on ordinary and on awkward inputs. Each job
runs once, in a child process. A cell is seconds in Python / the estimator / the command line.
"""

import argparse
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import simclust as sc
from benchmarks.samples import samples, usual_suffix, write
from simclust.api.methods import METHODS
from simclust.io import export
from simclust.io.exports import EXPORTS

PATIENCE = 120
DATA = {
    **dict.fromkeys(
        ["euclidean", "manhattan", "rbf", "laplacian", "linear", "polynomial"], "points"
    ),
    **dict.fromkeys(["tfidf", "jaccard", "containment"], "texts"),
    **dict.fromkeys(["spectrum", "smith_waterman"], "proteins"),
    **dict.fromkeys(["walk", "precomputed", "hits"], "links"),
    "cosine": "wide",
    "edit_distance": "names",
    "precomputed_distance": "matrix",
}
AWKWARD = [("auto", "euclidean"), ("single", "euclidean"), ("average", "cosine")]
RUNS = [
    *(("auto", similarity, kind) for similarity, kind in DATA.items()),
    ("auto", "smith_waterman", "uneven proteins"),
    *((method, "euclidean", "points") for method in METHODS),
    *((*run, kind) for kind in ("ties", "duplicates", "chain") for run in AWKWARD),
]
READERS = {
    "csv": "points", "npy": "points", "txt": "texts", "jsonl": "texts", "xlsx": "texts",
    "fasta": "proteins", "abc": "links", "m8": "links", "phy": "matrix",
}  # fmt: skip
Job = Callable[[], object]


def command(*arguments: object) -> None:
    line = [sys.executable, "-m", "simclust.cli", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=PATIENCE)
    if done.returncode:
        raise ValueError(done.stderr)


def cluster_jobs(method: str, similarity: str, items: Any, path: Path) -> list[Job]:
    k, threshold = (None, 5) if method == "components" else (8, None)
    options = {"draws": 1000} if method == "maurey" else {}  # it refuses to try every choice
    flags = ["-k", k] if k else ["--threshold", threshold]
    flags += [f"--option={key}={value}" for key, value in options.items()]
    model = sc.SimilarityClustering(k, similarity, method, threshold=threshold, options=options)
    return [
        partial(sc.cluster, items, similarity, method=method, k=k, threshold=threshold, **options),
        partial(model.fit, items),
        partial(
            command, "cluster", write(items, path), "-s", similarity, "--method", method, *flags
        ),
    ]


def jobs(n: int, folder: Path, wanted: str) -> Iterator[tuple[str, list[Job]]]:
    data = samples(n)

    def file(kind: str, suffix: str | None = None) -> Path:
        return folder / f"{kind}{n}.{suffix or usual_suffix(kind)}"

    for method, similarity, kind in RUNS:
        if re.search(wanted, name := f"`{method}`, `{similarity}`, {kind}") and kind in data:
            yield name, cluster_jobs(method, similarity, data[kind], file(kind))
    for suffix, kind in READERS.items():
        if re.search(wanted, name := f"read `.{suffix}`, {kind}") and kind in data:
            yield name, [partial(sc.read, write(data[kind], file(kind, suffix)))]
    peptides = [sequence[:30] for sequence in data["proteins"]]
    result = cache(partial(sc.cluster, peptides, "spectrum", k=8))
    for format in EXPORTS:
        if re.search(wanted, name := f"export `{format}`"):
            path = write(peptides, file("peptides", "fasta"))
            line = "cluster", path, "-s", "spectrum", "-k", 8, "--output-format", format
            line += ("-o", folder / "results") if format == "xlsx" else ()
            yield name, [partial(export, result(), folder / "out", format), partial(command, *line)]


def timed(job: Job) -> str:
    def child() -> None:
        start = time.perf_counter()
        try:
            job()
            sender.send(f"{time.perf_counter() - start:.2f}")
        except ValueError:
            sender.send(f"refused in {time.perf_counter() - start:.2f}")

    receiver, sender = multiprocessing.Pipe(False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(PATIENCE)
    process.kill()
    return receiver.recv() if receiver.poll() else "unfinished"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[200, 5000, 50_000])
    parser.add_argument("--only", default="", metavar="REGEX", help="on the names of the jobs")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for _, (job, *_) in jobs(300, Path(folder), arguments.only):
            job()  # children inherit the imports and compiled kernels
        for n in arguments.sizes:
            for name, interfaces in jobs(n, Path(folder), arguments.only):
                rows.setdefault(name, []).append(" / ".join(map(timed, interfaces)))
                print(n, name, rows[name][-1], file=sys.stderr)
    print("| Job |", " | ".join(f"{n:,}" for n in arguments.sizes), "|")
    print("| --- " * (1 + len(arguments.sizes)) + "|")
    for name, cells in rows.items():
        print("|", " | ".join([name, *cells]), "|")


if __name__ == "__main__":
    main()
