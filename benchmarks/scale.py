"""Time and peak memory from file to clusters: python -m benchmarks.scale [KIND:N ...] [OPTION ...]

Options go to `simclust cluster`.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks import inputs, samples
from simclust.cli.simulate import protein_families

DEFAULT = "vectors:10000 vectors:50000 vectors:200000 vectors:1000000 plane:100000 plane:1000000 \
texts:5000 texts:50000 texts:200000 proteins:2000 proteins:10000 \
proteins:50000 links:20000 links:200000"


def write(kind: str, n: int, folder: Path) -> tuple[Path, np.ndarray]:
    if kind in ("vectors", "plane"):
        points, labels = (
            inputs.blobs(n, 64, spread=1.5)
            if kind == "vectors"
            else inputs.blobs(n, 2, spread=0.02)
        )
        path = samples.write(points.astype(np.float32), folder / "in.npy")
    elif kind == "texts":
        texts, labels = inputs.documents(n)
        path = samples.write(texts, folder / "in.jsonl")
    elif kind == "proteins":
        families = protein_families(n // 10, 10, 0)
        (path := folder / "in.fasta").write_text(
            "".join(f">{i}\n{s}\n" for i, s in enumerate(families.items))
        )
        labels = np.array(families.labels)
    else:
        links, labels = inputs.communities(n).tocoo(), np.arange(n) // 200
        table = pd.DataFrame({"source": links.row, "target": links.col, "weight": links.data})
        table[links.row < links.col].to_csv(path := folder / "in.tsv", sep="\t", index=False)
    return path, labels


def measure(kind: str, n: int, options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as pool:
        # Made elsewhere, because a child's peak memory starts from its parent's.
        path, labels = pool.submit(write, kind, n, Path(name)).result()
        command = [sys.executable, "-m", "simclust.cli", "cluster", str(path), "-o", f"{name}/out"]
        start = time.perf_counter()
        with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as run:
            said = run.stderr.read()
            _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(said)
        found = pd.read_csv(f"{name}/out/clusters.tsv", sep="\t")
    score = adjusted_rand_score(labels[found.id] if kind == "links" else labels, found.cluster)
    search = "approximate" if "approximate" in said else "exact"
    peak = usage.ru_maxrss / 1e6
    return f"| {kind} | {n:,} | {search} | {seconds:.1f} s | {peak:.2f} GB | {score:.3f} |"


if __name__ == "__main__":
    jobs = [word for word in sys.argv[1:] if ":" in word] or DEFAULT.split()
    print("| Data | Items | Search | Time | Peak memory | ARI |\n" + "| --- " * 6 + "|")
    for job in jobs:
        kind, n = job.split(":")
        print(measure(kind, int(n), [word for word in sys.argv[1:] if ":" not in word]), flush=True)
