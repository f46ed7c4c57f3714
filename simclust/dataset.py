"""Items with their IDs, descriptions and labels."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simclust.arrays import is_sparse

ID_COLUMN = "id"
LABEL_COLUMNS = ("label", "class", "target")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Items to cluster.

    Attributes
    ----------
    items : list, array or sparse matrix
    ids : sequence
        One distinct ID an item; positions if none were given.
    labels : sequence or None
        Known classes, None for an item without one. Clustering never reads them.
    descriptions : sequence of str or None
        Free text about each item, such as the rest of a FASTA header.
    similarity : str or None
        The name of the similarity to use when the caller gives none.
    links : bool
        The items are a square matrix of link weights between nodes.
    directed : bool
        Those links are meant one way.
    columns : sequence of str or None
        The names of the vectors' columns.
    """

    items: Any
    ids: Sequence[Any] = field(default=())
    labels: Sequence[Any] | None = None
    descriptions: Sequence[str] | None = None
    similarity: str | None = None
    links: bool = False
    directed: bool = False
    columns: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if len(self.ids) == 0:
            object.__setattr__(self, "ids", range(count_items(self.items)))
        elif not isinstance(self.ids, range) and len(set(self.ids)) < len(self.ids):
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise ValueError(f"the ID {repeated!r} is used more than once; IDs must be distinct")
        for name in ("ids", "labels", "descriptions"):
            column = getattr(self, name)
            if column is not None and len(column) != count_items(self.items):
                raise ValueError(f"{len(column)} {name} for {count_items(self.items)} items")

    def __len__(self) -> int:
        return len(self.ids)

    def with_columns_of(self, other: "Dataset") -> "Dataset":
        """These vectors with their columns in the other's order, where both name them."""
        if self.columns is None or other.columns is None:
            return self
        mine, theirs = (
            [name.strip().casefold() for name in d.columns or ()] for d in (self, other)
        )
        if mine == theirs:
            return self
        if sorted(mine) != sorted(theirs) or len(set(mine)) < len(mine):
            odd = min(set(mine) ^ set(theirs), default=Counter(mine + theirs).most_common(1)[0][0])
            raise ValueError(f"the new items and the old ones differ in the column {odd!r}")
        items = self.items[:, [mine.index(name) for name in theirs]]
        return replace(self, items=items, columns=other.columns)

    def __repr__(self) -> str:
        labelled = "" if self.labels is None else ", labelled"
        return f"<Dataset of {len(self):,} items{labelled}, similarity={self.similarity!r}>"


@dataclass(frozen=True, eq=False)
class Condensed:
    """The upper triangle of a symmetric matrix, row by row, as SciPy's ``pdist`` gives it."""

    values: np.ndarray

    def __post_init__(self) -> None:
        if len(self) * (len(self) - 1) // 2 != len(self.values):
            raise ValueError(f"{len(self.values)} values are not the pairs of any number of items")

    def __len__(self) -> int:
        return round((1 + (1 + 8 * len(self.values)) ** 0.5) / 2)

    def offsets(self, rows: np.ndarray) -> np.ndarray:
        """The pair (i, j), with i < j, is at ``offsets(i) + j``."""
        return rows * (2 * len(self) - rows - 3) // 2 - 1


def count_items(items: Any) -> int:
    return int(items.shape[0]) if hasattr(items, "shape") else len(items)


def take_items(items: Any, index: slice | np.ndarray) -> Any:
    """Select from a list, an array, a sparse matrix or anything indexed like an array."""
    if isinstance(items, list | tuple | range) and not isinstance(index, slice):
        return [items[i] for i in index.tolist()]
    return items[index]


def as_dataset(data: Any, ids: Iterable[Any] | None = None, *, pairwise: bool = False) -> Dataset:
    """Wrap anything that users may pass as ``data``.

    With ``pairwise`` the data holds values of pairs, so a flat array is a condensed matrix.
    """
    dataset = _wrap(data, pairwise)
    if len(dataset) == 0:
        raise ValueError("there are no items")
    if ids is None:
        return dataset
    return replace(dataset, ids=ids.tolist() if hasattr(ids, "tolist") else list(ids))


def _wrap(data: Any, pairwise: bool) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str | bytes | os.PathLike):
        raise ValueError("data is one string or path: pass a list of items, or simclust.read(path)")
    if is_sparse(data):
        return Dataset(_checked_csr(data))
    if hasattr(data, "adjacency"):
        return _from_networkx(data)
    if hasattr(data, "columns") and hasattr(data, "index"):
        return _from_square_frame(data) if pairwise else _from_frame(data)
    if isinstance(data, Mapping) or hasattr(data, "iloc"):
        values = list(data.values()) if isinstance(data, Mapping) else data.tolist()
        return Dataset(values, list(data.keys()))
    if not isinstance(data, Iterable) and not hasattr(data, "__array__"):
        raise ValueError(f"data must be a collection of items, not {type(data).__name__}")
    items: Any = np.asarray(data) if hasattr(data, "__array__") else list(data)
    if pairwise:
        items = np.asarray(items)
        if items.ndim == 1 and len(items):
            return Dataset(Condensed(items))
    elif isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind in "OUT":
        items = items.tolist()
    return Dataset(items)


def _checked_csr(matrix: Any) -> Any:
    """A canonical copy whose indices are safe for unchecked kernels."""
    from scipy.sparse import csr_array

    if matrix.ndim != 2:
        raise ValueError("a sparse matrix needs two dimensions: one row an item")
    try:
        if hasattr(matrix, "check_format"):
            matrix = matrix.copy()
            matrix.check_format(full_check=True)
        elif matrix.format == "coo":
            matrix = type(matrix)((matrix.data, matrix.coords), shape=matrix.shape)
        checked = csr_array(matrix)
        checked.check_format(full_check=True)
    except ValueError as error:
        raise ValueError(f"the sparse matrix is damaged: {error}") from error
    checked.sum_duplicates()
    return checked


def _from_networkx(graph: Any) -> Dataset:
    import networkx as nx

    if len(graph) == 0:
        return Dataset([])
    weights = nx.to_scipy_sparse_array(graph, dtype=float, format="csr")
    return Dataset(
        weights, list(graph), similarity="walk", links=True, directed=graph.is_directed()
    )


def _split_roles(frame: Any) -> tuple[Any, list[Any], list[Any] | None]:
    """Separate the ID and label columns from the others."""
    roles = {name: str(name).strip().lower() for name in frame.columns}
    id_names = [name for name, role in roles.items() if role == ID_COLUMN]
    label_names = [name for wanted in LABEL_COLUMNS for name in roles if roles[name] == wanted]
    ids = (frame[id_names[0]] if id_names else frame.index).tolist()
    labels = None
    if label_names:
        column = frame[label_names[0]]
        labels = column.astype(object).where(column.notna(), None).tolist()
    return frame.drop(columns=id_names + label_names), ids, labels


def _from_frame(frame: Any) -> Dataset:
    features, ids, labels = _split_roles(frame)
    textual = [name for name, dtype in features.dtypes.items() if dtype.kind not in "biuf"]
    named_text = [name for name in textual if str(name).strip().lower() == "text"]
    if named_text or len(textual) == features.shape[1] == 1:
        return Dataset(features[(named_text or textual)[0]].fillna("").tolist(), ids, labels)
    if textual:
        raise ValueError(f"the column {textual[0]!r} is not numeric: drop it, or pass it alone")
    precision = np.float32 if set(features.dtypes) == {np.dtype(np.float32)} else np.float64
    names = features.columns.tolist()
    columns = names if all(isinstance(name, str) for name in names) else None
    return Dataset(
        features.to_numpy(dtype=precision, na_value=np.nan), ids, labels, columns=columns
    )


def _from_square_frame(frame: Any) -> Dataset:
    values, ids, labels = frame, frame.index.tolist(), None
    if frame.shape[0] != frame.shape[1]:
        values, ids, labels = _split_roles(frame)
    columns = values.columns.tolist()
    if len(columns) == len(ids) and set(columns) == set(ids):
        values = values[ids]
    elif len(columns) == len(ids) and set(columns) & set(ids):
        stray = next(name for name in ids if name not in set(columns))
        raise ValueError(f"the matrix has a row {stray!r} but no such column")
    return Dataset(values.to_numpy(), ids, labels)
