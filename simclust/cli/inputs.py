"""From parsed options to the data, similarity and resources that they name."""

import re
import runpy
import sys
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from simclust.cli.process import tell
from simclust.dataset import Dataset
from simclust.io import load, read
from simclust.result import Clustering
from simclust.similarity import Similarity, get_similarity

SAVED_NAME = "result.simclust"
_READ_OPTIONS = (
    "format", "encoding", "id_column", "text_column", "label_column", "ignore_columns", "header",
    "delimiter", "decimal", "sheet", "directed", "ids", "memory_limit",
)  # fmt: skip
_SEQUENCE = re.compile(r"[A-Z*-]{7,}|[acgtun-]{7,}")
_KINDS = {
    "smith_waterman": "sequences",
    "tfidf": "documents",
    "euclidean": "vectors",
    "walk": "linked nodes",
    "hits": "sequences with hits",
}


def note(args: Namespace, message: str) -> None:
    if not args.quiet:
        tell(message)


def read_input(args: Namespace, **overrides: Any) -> Dataset:
    return read(args.file, **{name: getattr(args, name) for name in _READ_OPTIONS} | overrides)


def describe(dataset: Dataset) -> str:
    """How the file was understood, such as "150 vectors of 4 numbers"."""
    kind = _KINDS.get(dataset.similarity or "", "items")
    if kind == "vectors" and dataset.items.ndim == 2:
        kind += f" of {dataset.items.shape[1]:,} numbers"
    return f"{len(dataset):,} {kind}" if len(dataset) != 1 else "1 item"


def resources(args: Namespace) -> dict[str, Any]:
    progress = False if args.quiet and args.progress is None else args.progress
    return {"n_jobs": args.jobs, "progress": progress, "memory_limit": args.memory_limit}


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, which leaves the others at the library's defaults."""
    return {name: value for name, value in options.items() if value is not None}


def choose_similarity(name: str | None, params: dict[str, Any], dataset: Dataset) -> Any:
    """None leaves the choice to the library, which also weighs the method."""
    if name is None and dataset.similarity is None:
        raise ValueError(
            "say what the matrix holds: --similarity precomputed if larger means more alike, "
            "or --similarity precomputed_distance"
        )
    if (
        name is None
        and dataset.similarity == "tfidf"
        and all(map(_SEQUENCE.fullmatch, dataset.items))
    ):
        warnings.warn(
            "the texts are compared as words; if they are sequences, give -s smith_waterman",
            stacklevel=1,
        )
    if not params and ".py" not in (name or ""):
        return name
    return find_similarity(name or dataset.similarity or "", params)


def find_similarity(name: str, params: dict[str, Any]) -> Similarity:
    """A registered name, or ``file.py:function``, which runs that file."""
    file, _, attribute = name.rpartition(":")
    if not file.endswith(".py"):
        if name.endswith(".py"):
            raise ValueError(f"name the function too: --similarity {name}:function")
        return get_similarity(name, **params)
    sys.path.append(str(Path(file).resolve().parent))  # for the modules beside it
    # Not a module that can be imported, so Dask's workers are sent the code itself.
    found = runpy.run_path(file).get(attribute)
    if isinstance(found, type) and issubclass(found, Similarity):
        return found(**params)
    if not isinstance(found, Similarity):
        raise ValueError(
            f"{file} defines no {attribute!r}"
            if found is None
            else f"{name} is not a similarity; decorate it with @simclust.similarity_function"
        )
    if params and not hasattr(found, "with_params"):
        raise ValueError(f"{name} is already configured; name its class to use --param")
    return found.with_params(**params) if params else found  # type: ignore[attr-defined]


def saved_path(args: Namespace) -> Path:
    path = Path(args.result)
    return path / SAVED_NAME if path.is_dir() else path


def load_result(args: Namespace) -> Clustering:
    if args.param and not args.similarity:
        raise ValueError("--param needs --similarity; a saved result keeps its own parameters")
    similarity = args.similarity and find_similarity(args.similarity, dict(args.param))
    return load(saved_path(args), similarity=similarity, memory_limit=args.memory_limit)
