"""The saved result: a ZIP archive of one JSON document and NumPy arrays."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from simclust.arrays import Array
from simclust.dataset import Dataset, count_items
from simclust.graph.comparison import Comparison
from simclust.graph.workers import TooLargeError, Workers
from simclust.io.atomic import write_atomically
from simclust.io.npy import read_array
from simclust.io.source import PathLike, one_line
from simclust.io.values import UnsavableError, pack, unpacker
from simclust.result import Clustering
from simclust.similarity import Similarity, get_similarity
from simclust.similarity.registry import resolve
from simclust.tree import Scale, Tree

VERSION = 1
PROBED_ITEMS = 8
BYTES_A_JSON_BYTE = 4  # the text, and the Python objects made from it
_VERSION_ENTRY, _DOCUMENT_ENTRY = "simclust-version", "result.json"
_WORKED_OUT = ("representatives", "strengths")


def save(result: Clustering, path: PathLike) -> None:
    """Write a result, with its items, to one file that `load` reads. The write is atomic."""
    write_atomically({Path(path): lambda stream: write_saved(result, stream)})


def load(
    path: PathLike, *, similarity: Any = None, memory_limit: int | str | None = None
) -> Clustering:
    """Read a saved result. The file holds no code, and none in it can run.

    Parameters
    ----------
    path : path
    similarity : Similarity, optional
        The custom function or plugin that the result was made with. It is checked against
        values kept in the file. A registered similarity is found by its name.
    memory_limit : int or str, optional
        A file that unpacks to more is refused. By default, the memory that is free.
    """
    workers = Workers(memory_limit=memory_limit).local()
    with Path(path).open("rb") as stream, _damage_reported(path):
        saved = _read_document(stream, workers)
        dataset = _checked_dataset(Dataset(**saved["dataset"]))
        tree = _checked_tree(saved, dataset)
        described = _Described(**saved["similarity"])
    fitted = described.configure(similarity)
    with _damage_reported(path):
        described.restore(fitted)
    try:
        comparison = Comparison(fitted, fitted.encode(dataset.items), dataset.ids, workers)
        if count_items(comparison.encoded) != len(dataset):
            raise ValueError("their number changed")
        if described.name is not None:  # some state is first read when items are compared
            cheapest = np.array([comparison.work.argmin()])
            comparison.tile(cheapest, cheapest)
    except Exception as error:  # a plugin may fail in any way on state that is not its own
        problem = f"{fitted!r} cannot compare the saved items: {error}"
        raise ValueError(f"{path}: {one_line(problem)}") from error
    if described.name is None and not described.matches(comparison):
        raise ValueError(
            f"{fitted!r} gives other values than {described.title}, which {path} was made with"
        )
    comparison.details.update(saved["details"])
    result = Clustering(dataset, comparison, saved["labels"], saved["method"], tree)
    vars(result).update({name: saved[name] for name in _WORKED_OUT if name in saved})
    return result


def write_saved(result: Clustering, stream: IO[bytes]) -> None:
    arrays: list[Array] = []
    document = json.dumps(pack(_contents(result), arrays), separators=(",", ":"))
    with zipfile.ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal results give equal files.
        archive.writestr(zipfile.ZipInfo(_VERSION_ENTRY), str(VERSION))
        archive.writestr(zipfile.ZipInfo(_DOCUMENT_ENTRY), document)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


@dataclass(frozen=True)
class _Described:
    """A fitted similarity as data. A custom one has no name, but ``probes`` of its values."""

    name: str | None
    title: str
    params: dict[str, Any]
    state: dict[str, Any]
    symmetric: bool
    is_distance: bool
    dtype: str
    bounds: tuple[float, float]
    probes: Array | None

    def __post_init__(self) -> None:
        named = isinstance(self.params, dict) and all(isinstance(key, str) for key in self.params)
        probed = isinstance(self.probes, np.ndarray) and self.probes.dtype.kind == "f"
        if not (named and (probed if self.name is None else isinstance(self.name, str))):
            raise ValueError("the similarity is not fully described")

    @classmethod
    def of(cls, comparison: Comparison) -> "_Described":
        fitted = comparison.similarity
        params = _savable(fitted.params)
        name = fitted.name if len(params) == len(fitted.params) else None
        return cls(
            name,
            repr(fitted),
            params,
            fitted.state,
            bool(fitted.symmetric),
            bool(fitted.is_distance),
            np.dtype(fitted.dtype).name,
            fitted.bounds,
            None if name else _probe(comparison),
        )

    def configure(self, given: Any) -> Similarity:
        if self.name is not None:
            if given is not None and (other := resolve(given)).name != self.name:
                raise ValueError(f"the result was made with {self.name}, not with {other!r}")
            try:
                return get_similarity(self.name, **self.params)
            except (TypeError, AttributeError) as error:
                raise ValueError(f"{self.name} refuses its saved parameters: {error}") from error
        if given is None:
            raise ValueError(
                f"the result was made with the custom similarity {self.title}, and a saved file "
                "holds no code: pass it again, with similarity= or --similarity"
            )
        private = resolve(given)
        if hasattr(private, "with_params"):
            return private.with_params(**self.params | private.params)
        return private

    def matches(self, comparison: Comparison) -> bool:
        return self.probes is not None and np.allclose(_probe(comparison), self.probes, 1e-4)

    def restore(self, fitted: Similarity) -> None:
        fitted.state = dict(self.state)
        fitted.symmetric, fitted.is_distance = bool(self.symmetric), bool(self.is_distance)
        fitted.dtype = {"float32": np.float32, "float64": np.float64}[self.dtype]
        fitted.bounds = float(self.bounds[0]), float(self.bounds[1])


def _contents(result: Clustering) -> dict[str, Any]:
    dataset, tree, items = result.dataset, result.tree, result.dataset.items
    square = result.similarity.takes_pairs and isinstance(items, np.ndarray)
    if square and not np.isfinite(items.diagonal().astype(float)).all():
        dataset = replace(dataset, items=items.copy())  # `fit` ignores a diagonal; `encode` cannot
        np.fill_diagonal(dataset.items, 0)
    return {
        "dataset": {field.name: getattr(dataset, field.name) for field in fields(dataset)},
        "similarity": vars(_Described.of(result.comparison)),
        "labels": result.labels,
        "method": result.method,
        "details": _savable(result.details),
        "tree": None if tree is None else [tree.children, tree.scores, astuple(tree.scale)],
    } | {name: vars(result)[name] for name in _WORKED_OUT if name in vars(result)}


def _savable(values: dict[str, Any]) -> dict[str, Any]:
    """Without the entries that are not data, such as a function or a graph object."""
    kept = {}
    for name, value in values.items():
        with suppress(UnsavableError):
            pack(value, [])
            kept[name] = value
    return kept


def _probe(comparison: Comparison) -> Array:
    items = np.unique(np.linspace(0, comparison.n - 1, PROBED_ITEMS).astype(np.intp))
    return comparison.tile(items, items)


class _RefusedError(ValueError):
    """The file may be sound, but it is not for this program."""


@contextmanager
def _damage_reported(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (_RefusedError, TooLargeError) as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception as error:  # damage surfaces as any of a dozen kinds
        problem = f"the saved result is damaged or cut short ({one_line(error)})"
        raise ValueError(f"{path}: {problem}") from error


def _read_document(stream: IO[bytes], workers: Workers) -> dict[str, Any]:
    def require(size: int) -> None:
        workers.require(size, "unpacking it", "raise the memory limit")

    if _VERSION_ENTRY.encode() not in stream.read(64):
        raise _RefusedError("this is not a saved simclust result")
    with zipfile.ZipFile(stream) as archive:
        version = int(archive.open(_VERSION_ENTRY).read(16))
        if version != VERSION:
            raise _RefusedError(
                f"it has format version {version}, and this simclust reads version {VERSION}; "
                "upgrade simclust to read a newer file"
            )
        size = sum(entry.file_size for entry in archive.infolist())
        size += BYTES_A_JSON_BYTE * (text_size := archive.getinfo(_DOCUMENT_ENTRY).file_size)
        require(size)
        unread = {entry.filename: entry for entry in archive.infolist()}

        def array_at(number: int) -> Array:
            entry = unread.pop(f"{number}.npy")  # once each, or the size above would mean nothing
            with archive.open(entry) as member:
                return read_array(member, entry.file_size)

        text = archive.open(_DOCUMENT_ENTRY).read(text_size)
        return json.loads(text, object_hook=unpacker(array_at, require))


def _checked_dataset(dataset: Dataset) -> Dataset:
    words = [dataset.similarity or "", *(() if dataset.columns is None else dataset.columns)]
    if not all(isinstance(word, str) for word in words) or isinstance(dataset.ids, set | dict):
        raise ValueError("its items are not properly described")
    if dataset.columns is not None and len(dataset.columns) != np.shape(dataset.items)[1]:
        raise ValueError("its column names do not fit its items")
    return dataset


def _checked_tree(saved: dict[str, Any], dataset: Dataset) -> Tree | None:
    """The tree, once every index in the file is known to be safe."""
    n, labels = len(dataset), saved["labels"]
    if labels.shape != (n,) or labels.dtype.kind != "i" or labels.min() < -1 or labels.max() >= n:
        raise ValueError("its labels do not fit its items")
    saved["labels"] = labels = labels.astype(np.intp)
    sizes = np.bincount(labels + 1)[1:]
    if not sizes.all():
        raise ValueError("a cluster is empty")
    if "representatives" in saved:
        heads = saved["representatives"]
        if heads.dtype.kind != "i" or (heads < 0).any():
            raise ValueError("a representative is not an item")
        if not np.array_equal(labels[heads], np.arange(len(sizes))):
            raise ValueError("a representative is not in its cluster")
    strengths = saved.get("strengths", np.zeros(n))
    if strengths.shape != (n,) or strengths.dtype.kind != "f":
        raise ValueError("its strengths do not fit its items")
    if not isinstance(saved["method"], str) or not isinstance(saved["details"], dict):
        raise ValueError("it does not say how it was made")
    if saved["tree"] is None:
        return None
    children, scores, (units, is_distance, low, high) = saved["tree"]
    if children.dtype.kind != "i" or scores.dtype.kind != "f" or not isinstance(units, str):
        raise ValueError("its tree is not made of merges and scores")
    scale = Scale(units, bool(is_distance), float(low), float(high))
    return Tree(children, scores, scale, dataset.ids)
