"""``simclust demo``: two small jobs whose right answers are known, with no download."""

import inspect
import json
import time
from argparse import Namespace
from collections import Counter
from importlib import import_module
from pathlib import Path

from simclust.api.clustering import cluster
from simclust.cli import inputs
from simclust.cli.outputs import write_folder
from simclust.cli.simulate import protein_families
from simclust.dataset import Dataset
from simclust.io.atomic import write_atomically
from simclust.result import Clustering
from simclust.tree.matching import matching_error

MODULES = (
    "calendar",
    "decimal",
    "ipaddress",
    "logging",
    "mailbox",
    "statistics",
    "tarfile",
    "threading",
)
LEAST_WORDS = 12
FAMILIES, MEMBERS = 10, 30


def demo(args: Namespace) -> None:
    jobs = {
        "docstrings.jsonl": (
            docstrings(),
            f"docstrings from {len(MODULES)} modules of Python's standard library, by TF-IDF",
            "module",
        ),
        "proteins.fasta": (
            protein_families(FAMILIES, MEMBERS),
            f"simulated proteins in {FAMILIES} families, by Smith-Waterman",
            "family",
        ),
    }
    for file, (dataset, title, kind) in jobs.items():
        print(f"{len(dataset)} {title}", flush=True)
        started = time.perf_counter()
        result = cluster(dataset, k=len(set(dataset.labels or ())), **inputs.resources(args))
        _report(result, kind, time.perf_counter() - started)
        if args.output:
            path = Path(args.output, file)
            path.with_suffix("").mkdir(parents=True, exist_ok=True)
            _write_input(dataset, path)
            write_folder(result, path.with_suffix(""))
    if args.output:
        print(f"Open {Path(args.output, 'proteins', 'tree.html')} to explore a tree.")
    else:
        print("Next: simclust cluster YOUR_FILE -o results, then open results/tree.html.")


def docstrings() -> Dataset:
    """The distinct docstrings of some modules' classes and functions, labelled by module."""
    found: dict[str, tuple[str, str]] = {}
    for module in MODULES:
        # The C version of decimal has no source to tell its own members by.
        namespace = import_module("_pydecimal" if module == "decimal" else module)
        own = {
            name: member
            for name, member in vars(namespace).items()
            if callable(member) and getattr(member, "__module__", None) == module
        }
        for name, member in list(own.items()):
            if inspect.isclass(member):
                methods = vars(member).items()
                own |= {
                    f"{name}.{key}": value for key, value in methods if inspect.isfunction(value)
                }
        for name, member in own.items():
            text = " ".join((member.__doc__ or "").split(">>>")[0].split())
            if len(text.split()) >= LEAST_WORDS:
                found.setdefault(text, (f"{module}.{name}", module))
    if not found:
        raise ValueError("the demo reads docstrings, which python -OO removes")
    ids, labels = zip(*found.values(), strict=True)
    return Dataset(list(found), list(ids), list(labels), similarity="tfidf")


def _report(result: Clustering, kind: str, seconds: float) -> None:
    truth = list(result.dataset.labels or ())
    print(f"  {'cluster':>7} {'size':>5}  {f'commonest {kind}':<22} representative")
    for label, members in enumerate(result.clusters):
        name, count = Counter(truth[item] for item in members).most_common(1)[0]
        typical = result.ids[result.representatives[label]]
        print(f"  {label:7} {len(members):5}  {f'{name} ({count})':<22} {typical}")
    right = 1 - matching_error(truth, result.labels)
    print(f"  {right:.0%} are in the cluster matched to their {kind} ({seconds:.1f} s)\n")


def _write_input(dataset: Dataset, path: Path) -> None:
    rows = zip(dataset.ids, dataset.items, dataset.labels or (), strict=True)
    if path.suffix == ".fasta":
        text = "".join(f">{name} simulated, {label}\n{item}\n" for name, item, label in rows)
    else:
        keys = ("id", "text", "label")
        text = "".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows)
    write_atomically({path: lambda stream: stream.write(text.encode())})
