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
        count = count_items(self.items)
        if len(self.ids) == 0:
            object.__setattr__(self, "ids", range(count))
        for name in ("ids", "labels", "descriptions"):
            column = getattr(self, name)
            if hasattr(column, "iloc"):  # a Series would be indexed by label, not by position
                object.__setattr__(self, name, column.tolist())
            if column is not None and len(column) != count:
                raise ValueError(f"{len(column)} {name} for {count} items")
        if _has_repeats(self.ids):
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise ValueError(f"the ID {repeated!r} is used more than once; IDs must be distinct")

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


def as_dataset(
    data: Any, ids: Iterable[Any] | None = None, *, pairwise: bool = False, needs_ids: bool = True
) -> Dataset:
    """Wrap anything that users may pass as ``data``.

    With ``pairwise`` the data holds values of pairs, so a flat array is a condensed matrix.
    Without ``needs_ids``, positions stand in for an index that repeats.
    """
    parts = _parts(data, pairwise)
    if (count := count_items(parts["items"])) == 0:
        raise ValueError("there are no items")
    if ids is not None:
        parts["ids"] = ids.tolist() if hasattr(ids, "tolist") else list(ids)
        if not parts["ids"]:
            raise ValueError(f"0 ids for {count} items")
    elif isinstance(data, Dataset):
        if parts["items"] is data.items:
            return data
    elif not needs_ids and _has_repeats(parts.get("ids", ())):
        del parts["ids"]
    return Dataset(**parts)


def as_new_items(data: Any, old: Dataset, *, pairwise: bool) -> Dataset:
    """Items to compare with ``old``, with any named columns put in its order.

    With ``pairwise`` the data is a matrix of new by old items, whose columns the old IDs name.
    """
    if not (pairwise and _is_frame(data)):
        new = as_dataset(data, needs_ids=False)
        return new if pairwise else new.with_columns_of(old)
    if data.shape[1] != len(old):
        data = _split_roles(data)[0]
    # Columns that nobody named count from 0, which says nothing of their order.
    if not isinstance(old.ids, range) and type(data.columns).__name__ != "RangeIndex":
        data = _columns_in_order(data, list(old.ids))
    return as_dataset(data.to_numpy())


def is_networkx(data: Any) -> bool:
    """Tell a graph without importing networkx. A DataFrame's columns are attributes too."""
    return callable(getattr(data, "adjacency", None))


def _has_repeats(ids: Sequence[Any]) -> bool:
    try:
        return not isinstance(ids, range) and len(set(ids)) < len(ids)
    except TypeError as error:
        raise ValueError(f"IDs must be strings, numbers or tuples: {error}") from None


def _is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "index")


def _parts(data: Any, pairwise: bool) -> dict[str, Any]:
    """The arguments of the `Dataset`."""
    if isinstance(data, Dataset):
        items = data.items  # one made by hand may hold any of the forms below
        if is_sparse(items):
            items = _checked_csr(items, shared=True)
        elif hasattr(items, "iloc") or isinstance(items, Mapping | tuple):
            items = _parts(items, pairwise)["items"]
        return vars(data) | {"items": items}
    if isinstance(data, str | bytes | os.PathLike):
        raise ValueError("data is one string or path: pass a list of items, or simclust.read(path)")
    if is_sparse(data):
        return {"items": _checked_csr(data)}
    if _is_frame(data):
        return _from_square_frame(data) if pairwise else _from_frame(data)
    if isinstance(data, Mapping) or hasattr(data, "iloc"):
        values = list(data.values()) if isinstance(data, Mapping) else data.tolist()
        return {"items": values, "ids": list(data.keys())}
    if is_networkx(data):
        return _from_networkx(data)
    return {"items": _from_collection(data, pairwise)}


def _from_collection(data: Any, pairwise: bool) -> Any:
    is_array = hasattr(data, "__array__")
    if not (is_array or isinstance(data, Iterable)) or getattr(data, "ndim", 1) == 0:
        raise ValueError(f"data must be a collection of items, not one {type(data).__name__}")
    if hasattr(data, "filled") and np.ma.is_masked(data):  # asarray would bare the hidden values
        data = data.astype(float).filled(np.nan)
    items: Any = np.asarray(data) if is_array else list(data)
    if pairwise:
        items = np.asarray(items)
        return Condensed(items) if items.ndim == 1 and len(items) else items
    return items.tolist() if is_array and items.ndim == 1 and items.dtype.kind in "OUT" else items


def _checked_csr(matrix: Any, shared: bool = False) -> Any:
    """Canonical CSR whose indices are safe for unchecked kernels. ``matrix`` is not changed.

    It is a copy, unless ``shared`` allows otherwise.
    """
    from scipy.sparse import csr_array

    if matrix.ndim != 2:
        raise ValueError("a sparse matrix needs two dimensions: one row an item")
    try:
        if hasattr(matrix, "check_format"):
            # SciPy skips its check of the offsets when the last one is not positive.
            if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
                raise ValueError("its offsets are out of order")
            # A new wrapper shares the arrays, but not SciPy's cached claims about them.
            matrix = type(matrix)((matrix.data, matrix.indices, matrix.indptr), matrix.shape)
            matrix.check_format(full_check=True)
            if not (shared and matrix.has_canonical_format):
                matrix = matrix.copy()
        elif matrix.format == "coo":
            matrix = type(matrix)((matrix.data, matrix.coords), shape=matrix.shape)
        checked = csr_array(matrix)
        checked.check_format(full_check=True)
    except ValueError as error:
        raise ValueError(f"the sparse matrix is damaged: {error}") from error
    checked.sum_duplicates()
    return checked


def _from_networkx(graph: Any) -> dict[str, Any]:
    import networkx as nx

    return {
        "items": nx.to_scipy_sparse_array(graph, dtype=float, format="csr") if len(graph) else [],
        "ids": list(graph),
        "similarity": "walk",
        "links": True,
        "directed": graph.is_directed(),
    }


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


def _from_frame(frame: Any) -> dict[str, Any]:
    features, ids, labels = _split_roles(frame)
    known = {"ids": ids, "labels": labels}
    textual = [name for name, dtype in features.dtypes.items() if dtype.kind not in "biuf"]
    named_text = [name for name in textual if str(name).strip().lower() == "text"]
    if named_text or len(textual) == features.shape[1] == 1:
        return known | {"items": features[(named_text or textual)[0]].fillna("").tolist()}
    if textual:
        raise ValueError(
            f"the column {textual[0]!r} is not numeric: drop it, pass it alone, or give "
            'frame.to_dict("records") to a function of your own'
        )
    names = features.columns.tolist()
    columns = names if all(isinstance(name, str) for name in names) else None
    return known | {"items": _numbers(features), "columns": columns}


def _numbers(frame: Any) -> np.ndarray:
    """Columns of one integer type stay exact, as they would in an array."""
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and all(isinstance(d, np.dtype) and d.kind in "iu" for d in dtypes):
        return frame.to_numpy(copy=True)
    precision = np.float32 if dtypes == {np.dtype(np.float32)} else np.float64
    return frame.to_numpy(dtype=precision, na_value=np.nan)


def _from_square_frame(frame: Any) -> dict[str, Any]:
    values, ids, labels = frame, frame.index.tolist(), None
    if frame.shape[0] != frame.shape[1]:
        values, ids, labels = _split_roles(frame)
    return {"items": _columns_in_order(values, ids).to_numpy(), "ids": ids, "labels": labels}


def _columns_in_order(frame: Any, ids: list[Any]) -> Any:
    """A matrix's columns in the order of the IDs. If no name is an ID, they go by position."""
    columns = frame.columns.tolist()
    if columns == ids or len(columns) != len(ids) or (names := set(columns)).isdisjoint(ids):
        return frame
    for stray in (name for name in ids if name not in names):
        raise ValueError(f"there is an item {stray!r}, but the matrix has no such column")
    return frame[ids]
