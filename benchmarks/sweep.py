"""Every method, similarity and export at three sizes: python -m benchmarks.sweep [N ...]

It looks for paths that are slow or grow too fast, on ordinary and on awkward inputs. Each job
runs once, in a child that is stopped after 30 seconds.
"""

import multiprocessing
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

import simclust as sc
from benchmarks import inputs
from simclust.api.methods import METHODS
from simclust.io import export

PATIENCE = 30
EXPORTS = ("tsv", "csv", "xlsx", "json", "graphml", "newick", "mmseqs")


def jobs(n: int) -> dict[str, Callable[[], object]]:
    rng, points, wide = (
        np.random.default_rng(1),
        inputs.blobs(n, 16, 8)[0],
        inputs.blobs(n, 96, 8)[0],
    )
    texts, proteins = inputs.documents(n, k=8)[0], inputs.proteins(n)
    awkward = {
        "ties": rng.integers(2, size=(n, 24)).astype(float),
        "duplicates": points[rng.integers(20, size=n)],
        "chain": np.column_stack([np.arange(n) ** 2.0, np.full(n, n**2.0)]),
    }
    data = dict.fromkeys(
        ["euclidean", "manhattan", "rbf", "laplacian", "linear", "polynomial"], points
    )
    data |= dict.fromkeys(["tfidf", "jaccard", "containment"], texts)
    data |= {
        "cosine": wide,
        "edit_distance": [text[:20] for text in texts],
        "walk": inputs.communities(n),
    }
    data |= {"precomputed": data["walk"], "spectrum": proteins, "smith_waterman": proteins}
    uneven = [s[: 10 + i % 50] if i % 100 else s * 12 for i, s in enumerate(proteins)]
    with_k = partial(sc.cluster, k=8)
    return {
        **{f"auto, {name}": partial(with_k, items, name) for name, items in data.items()},
        "auto, uneven proteins": partial(with_k, uneven, "smith_waterman"),
        "estimator": lambda: sc.SimilarityClustering(8, similarity="euclidean").fit(points),
        **{
            f"method {name}": partial(sc.cluster, points, "euclidean", method=name, **_stop(name))
            for name in METHODS
        },
        **{
            f"{method}, {name}, {shape}": partial(with_k, items, name, method=method)
            for shape, items in awkward.items()
            for method, name in [
                ("auto", "euclidean"),
                ("single", "euclidean"),
                ("average", "cosine"),
            ]
        },
    }


def _stop(method: str) -> dict[str, float]:
    return {"threshold": 5} if method == "components" else {"k": 8}


def export_jobs(n: int, folder: str) -> dict[str, Callable[[], object]]:
    result = sc.cluster(inputs.blobs(n, 16, 8)[0], "euclidean", k=8)
    return {f"export {name}": partial(export, result, f"{folder}/out", name) for name in EXPORTS}


def timed(job: Callable[[], object]) -> str:
    def child() -> None:
        start = time.perf_counter()
        try:
            job()
            sender.send(f"{time.perf_counter() - start:.2f} s")
        except ValueError:
            sender.send(f"refused in {time.perf_counter() - start:.2f} s")

    receiver, sender = multiprocessing.Pipe(False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(PATIENCE)
    process.kill()
    return receiver.recv() if receiver.poll() else "unfinished"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, job in jobs(300).items():  # children inherit the imports and compiled kernels
        if not name.startswith("method"):
            job()
    with tempfile.TemporaryDirectory() as folder:
        for n in list(map(int, sys.argv[1:])) or [200, 5000, 50_000]:
            for name, job in (jobs(n) | export_jobs(n, folder)).items():
                print(f"| {name} | {n:,} | {timed(job)} |", flush=True)
