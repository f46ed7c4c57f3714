"""A similarity fitted to a data set: the one object that algorithms work on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse, spread
from simclust.dataset import Dataset, as_dataset, count_items, take_items
from simclust.graph.workers import Workers
from simclust.similarity import ItemError, Similarity
from simclust.similarity.registry import resolve
from simclust.similarity.threads import lending

PROBES = 24


@dataclass(frozen=True, eq=False)
class Comparison:
    """Values between ``queries`` (rows) and ``encoded`` (columns), usually the same items.

    A *value* is in the similarity's own units. A *score* is ``sign * value``, so that larger
    always means more alike. Algorithms record what they chose in ``details``.
    """

    similarity: Similarity
    encoded: Any
    ids: Sequence[Any]
    workers: Workers
    queries: Any = None
    query_ids: Sequence[Any] = ()
    details: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.queries is None:
            object.__setattr__(self, "queries", self.encoded)
            object.__setattr__(self, "query_ids", self.ids)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"workers": None}

    @property
    def n(self) -> int:
        return len(self.ids)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.query_ids), len(self.ids)

    @property
    def square(self) -> bool:
        return self.queries is self.encoded

    @property
    def symmetric(self) -> bool:
        return self.square and self.similarity.symmetric

    @property
    def sign(self) -> int:
        return -1 if self.similarity.is_distance else 1

    @cached_property
    def stored(self) -> Any:
        return self.similarity.stored(self.encoded) if self.square else None

    @cached_property
    def work(self) -> Array:
        return self.similarity.work(self.encoded)

    @cached_property
    def query_work(self) -> Array:
        return self.work if self.square else self.similarity.work(self.queries)

    @property
    def seconds(self) -> float:
        """A rough time for all pairs on one core. It is the same on every machine."""
        return float(self.work.sum() * self.query_work.sum()) / (2e9 if self.symmetric else 1e9)

    def take(self, items: Array) -> "Comparison":
        """The comparison among some of the items."""
        encoded, ids = select(self.encoded, items), _take_ids(self.ids, items)
        return replace(self, encoded=encoded, ids=ids, queries=None)

    def between(self, rows: Array | None, columns: Array | None = None) -> "Comparison":
        """Some rows against some columns (None for all). An item may then meet itself."""
        rows = np.arange(self.shape[0]) if rows is None else rows
        right = self if columns is None else self.take(columns)
        queries, query_ids = select(self.queries, rows), _take_ids(self.query_ids, rows)
        return replace(right, queries=queries, query_ids=query_ids)

    def against(self, new: Dataset) -> "Comparison":
        """New items as the rows, encoded with the state fitted on these."""
        with _naming_items(new.ids), lending(self.workers.run):
            return replace(self, queries=self.similarity.encode(new.items), query_ids=new.ids)

    def tile(self, rows: Array, columns: Array) -> Array:
        """Checked values for one small block, on this thread."""
        a = select(self.queries, rows)
        b = a if self.square and rows is columns else select(self.encoded, columns)
        out = np.empty((len(rows), len(columns)), self.similarity.dtype)
        try:
            self.similarity.tile(a, b, out)
        except Exception as error:
            raise self._blame(error, rows, columns) from error
        if not self.similarity.takes_pairs and not np.isfinite(out).all():
            row, column = np.argwhere(~np.isfinite(out))[0]
            raise ValueError(
                f"{self.similarity!r} returned {out[row, column]} "
                f"{self._name_pair(rows[row], columns[column])}"
            )
        return out

    def pairs(self, rows: Array, columns: Array) -> Array:
        """Checked values for scattered pairs grouped by row, on this thread."""
        if len(rows) == 0:
            return np.empty(0)
        try:
            values = self.similarity.pairs(self.queries, self.encoded, rows, columns)
        except Exception:  # tiles meet it again, and name the pair
            values = None
        if values is None or not np.isfinite(values).all():
            starts = np.flatnonzero(np.diff(rows, prepend=-1))
            parts = zip(starts, np.split(columns, starts[1:]), strict=True)
            tiles = [self.tile(rows[start : start + 1], part)[0] for start, part in parts]
            values = np.concatenate(tiles)
        return values

    def identity(self) -> Any:
        """What every value depends on. Probes stand in for code that the plugin calls."""
        code = getattr(getattr(self.similarity, "function", None), "__code__", None)
        constants = code and [c for c in code.co_consts if isinstance(c, int | float | str)]
        plugin = type(self.similarity).__qualname__, self.similarity.params, self.similarity.state
        probes = self.tile(*(spread(count, PROBES) for count in self.shape))
        return plugin, code and code.co_code, constants, probes, self.encoded, self.queries

    def _name_pair(self, row: int, column: int) -> str:
        return f"for the pair ({self.query_ids[row]!r}, {self.ids[column]!r})"

    def _blame(self, error: Exception, rows: Array, columns: Array) -> Exception:
        """The same kind of exception, naming a pair that raises it."""

        def fails(some_rows: Array, some_columns: Array) -> bool:
            out = np.empty((len(some_rows), len(some_columns)), self.similarity.dtype)
            try:
                a, b = select(self.queries, some_rows), select(self.encoded, some_columns)
                self.similarity.tile(a, b, out)
            except Exception:
                return True
            return False

        while len(rows) > 1:
            first, second = np.array_split(rows, 2)
            rows = first if fails(first, columns) else second
        while len(columns) > 1:
            first, second = np.array_split(columns, 2)
            columns = first if fails(rows, first) else second
        place = f"in {self.similarity!r} {self._name_pair(rows[0], columns[0])}"
        try:
            return type(error)(f"{error} ({place})")
        except Exception:  # its constructor wants other arguments
            error.add_note(place)
            return error


def compare(
    data: Any,
    similarity: Any = None,
    *,
    ids: Any = None,
    workers: Workers | None = None,
    adapt: bool = False,
) -> tuple[Dataset, Comparison]:
    """Check the caller's data and similarity, and fit one to the other."""
    fitted = None if similarity is None else resolve(similarity)
    dataset = as_dataset(data, ids, pairwise=fitted is not None and fitted.takes_pairs)
    if fitted is None:
        if dataset.similarity is None:
            raise ValueError(
                "say which similarity to use, such as 'euclidean' for vectors, 'tfidf' for text, "
                "'smith_waterman' for sequences, or 'precomputed' or 'precomputed_distance' for "
                "a matrix"
            )
        fitted = resolve(dataset.similarity)
    workers = workers or Workers()
    with _naming_items(dataset.ids), lending(workers.run):
        if adapt:
            fitted.adapt(dataset.items)
        encoded = fitted.fit_encode(dataset.items)
    if count_items(encoded) != len(dataset):
        raise ValueError(f"{fitted!r} encoded {len(dataset)} items as {count_items(encoded)}")
    comparison = Comparison(fitted, encoded, dataset.ids, workers)
    comparison.details.update(fitted.summary())
    if fitted.symmetric and not type(fitted).__module__.startswith("simclust_plugins."):
        _probe_symmetry(comparison)
    return dataset, comparison


def select(encoded: Any, index: Array) -> Any:
    """Some encoded items; a view where they are consecutive."""
    if len(index) and index[-1] - index[0] == len(index) - 1 and (np.diff(index) == 1).all():
        if len(index) == count_items(encoded) and is_sparse(encoded):
            return encoded  # SciPy copies slices
        return take_items(encoded, slice(int(index[0]), int(index[-1]) + 1))
    return take_items(encoded, index)


def _take_ids(ids: Sequence[Any], index: Array) -> Sequence[Any]:
    return (
        index.tolist()
        if isinstance(ids, range) and ids == range(len(ids))
        else [ids[i] for i in index.tolist()]
    )


def _probe_symmetry(comparison: Comparison) -> None:
    items = spread(comparison.n, PROBES)
    values = comparison.tile(items, items.copy())
    differs = ~np.isclose(values, values.T, rtol=1e-5, atol=1e-6 * np.median(np.abs(values)))
    for i, j in np.argwhere(differs)[:1]:
        first, second = comparison.ids[items[i]], comparison.ids[items[j]]
        raise ValueError(
            f"{comparison.similarity!r} claims to be symmetric, but gives {values[i, j]:g} for "
            f"({first!r}, {second!r}) and {values[j, i]:g} the other way; use symmetric=False"
        )


@contextmanager
def _naming_items(ids: Sequence[Any]) -> Iterator[None]:
    try:
        yield
    except ItemError as error:
        raise ValueError(f"item {ids[error.position]!r} {error.problem}") from None
