"""The base class of every similarity."""

import inspect
from functools import cached_property
from typing import Any, Self

import numpy as np

from simclust.arrays import Array
from simclust.dataset import count_items


class Similarity:
    """Says how alike two items are.

    A plugin implements `tile`, and usually `encode`. Every other method is optional: the
    engine takes a faster or better path for each one that returns something other than None.
    Constructor arguments are kept in attributes of the same name.

    Attributes
    ----------
    symmetric : bool
        K(a, b) equals K(b, a), so only one is computed.
    is_distance : bool
        Smaller values mean more alike.
    takes_pairs : bool
        The data is a matrix over pairs of items, not a list of items.
    bounds : (float, float)
        The range of values. Thresholds outside it are refused, and a similarity's tree heights
        count down from a finite upper bound.
    dtype : float32 or float64
        The precision of tiles.
    size_penalty : float
        ``auto`` moves an item to where its link weight, over the cluster's total weight to this
        power, is largest. At 1 large clusters would lose items whose lists are too short to
        cover them, hence 0.5.
    name : str or None
        The registered name, set by `get_similarity`.
    state : dict
        What `fit` learned: arrays and JSON values, saved with a result.
    """

    symmetric: bool = False
    is_distance: bool = False
    takes_pairs: bool = False
    bounds: tuple[float, float] = (-np.inf, np.inf)
    dtype: Any = np.float64
    size_penalty: float = 0.5
    name: str | None = None

    @cached_property
    def state(self) -> dict[str, Any]:
        return {}

    def fit(self, items: Any) -> Self:
        """Learn from the items, into a new `state`. The engine calls this on a copy."""
        return self

    def adapt(self, items: Any) -> None:
        """Settle options that were left to ``auto``. Only ``auto`` calls this, before `fit`."""

    def encode(self, items: Any) -> Any:
        """Turn items into what `tile` reads: a list, array, CSR matrix or `Ragged`."""
        return items

    def fit_encode(self, items: Any) -> Any:
        """Override this where fitting and encoding share work."""
        self.fit(items)
        return self.encode(items)

    def tile(self, a: Any, b: Any, out: Array) -> None:
        """Set ``out[i, j]`` to K(a[i], b[j]). Threads call this side by side.

        ``out`` is C-contiguous. On the diagonal of the whole matrix, ``a is b``.
        """
        raise NotImplementedError(f"{type(self).__name__} must implement tile(a, b, out)")

    def pairs(self, a: Any, b: Any, rows: Array, columns: Array) -> Array | None:
        """K(a[rows[i]], b[columns[i]]) for scattered pairs, which arrive grouped by row."""
        return None

    def work(self, encoded: Any) -> Array:
        """A number for each item, such that a pair takes about their product in nanoseconds."""
        return np.full(count_items(encoded), 8.0)

    def vectors(self, encoded: Any) -> Any:
        """Dense or CSR rows whose inner products are the similarity."""
        return None

    def coordinates(self, encoded: Any) -> tuple[Array, int] | None:
        """Dense points, and the p of a Minkowski distance that ranks pairs as K does."""
        return None

    def stored(self, encoded: Any) -> Any:
        """All values, if they are at hand: a square array, `Condensed` or a CSR matrix."""
        return None

    def candidates(self, encoded: Any, count: int, run: Any) -> Array | None:
        """About ``count`` likely neighbours a row, padded with -1, for large inputs.

        ``run(function, tasks)`` maps over the caller's threads and returns a list.
        """
        return None

    def neighbor_count(self, n_items: int) -> int | None:
        """How many neighbours an item keeps in the graph of ``auto``."""
        return None

    def graph_weights(self, values: Array) -> Array | None:
        """Link weights for ``auto``, 0 for no link, from each row's best values, best first."""
        return None

    def chance(self, n_items: int) -> float | None:
        """The value at or below which an item's best match among so many means nothing."""
        return None

    def describe(self, items: Any, groups: list[Array]) -> list[str] | None:
        """A short name for each group of item positions."""
        return None

    def summary(self) -> dict[str, Any]:
        """What `fit` decided that users should be told."""
        return {}

    @property
    def params(self) -> dict[str, Any]:
        """The constructor's arguments."""
        names = inspect.signature(type(self)).parameters
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.params.items())
        return f"{self.name or type(self).__name__}({arguments})"
