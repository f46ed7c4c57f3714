"""Euclidean and Manhattan distances, and the kernels that decay with them."""

from typing import Any, Self

import numpy as np

from simclust.similarity import Array, Similarity, as_vectors, is_sparse, kernel
from simclust_plugins.scaling import needs_scaling

FEW_COLUMNS = 12  # up to here, subtracting directly is as fast as BLAS
CANCELLATION = 1e-5  # a squared distance below this share of the squared norms is redone


class _Minkowski(Similarity):
    symmetric = True
    power = 2
    standardize: bool | None = False

    def fit(self, items: Any) -> Self:
        vectors = as_vectors(items)
        self.state = {"width": vectors.shape[1]}
        if self.standardize:
            spread = _spread(vectors)
            self.state["scale"] = 1 / np.where(spread > 0, spread, 1)
            vectors = self._scaled(vectors)
        if not is_sparse(vectors):
            # A centre made of the data's own values keeps whole numbers whole.
            sample = np.sort(vectors[:: 1 + len(vectors) // 256], axis=0)
            self.state["center"] = sample[len(sample) // 2].astype(np.float64)
        return self

    def encode(self, items: Any) -> Any:
        vectors = as_vectors(items, self.state["width"]).astype(np.float64, copy=False)
        vectors = self._scaled(vectors) if "scale" in self.state else vectors
        if is_sparse(vectors) and "center" in self.state:
            return vectors.toarray()
        if not is_sparse(vectors) and "center" not in self.state:
            from scipy.sparse import csr_array

            return csr_array(vectors)
        return vectors

    def _scaled(self, vectors: Any) -> Any:
        scaled = vectors * self.state["scale"]
        return scaled.tocsr() if is_sparse(scaled) else scaled

    def tile(self, a: Any, b: Any, out: Array) -> None:
        if is_sparse(a):
            out.fill(-1)
            if self.power == 2:
                (a @ b.T).toarray(out=out)
                _from_products(out, a.multiply(a).sum(axis=1), b.multiply(b).sum(axis=1))
            _redo_sparse(a.indptr, a.indices, a.data, b.indptr, b.indices, b.data, self.power, out)
        elif a.shape[1] <= FEW_COLUMNS or self.power == 1:
            _subtract(a, np.ascontiguousarray(b.T), self.power, out)
        else:
            left, right = a - self.state["center"], b - self.state["center"]
            with np.errstate(all="ignore"):  # the engine names the pair
                np.matmul(left, right.T, out=out)
                unsure = _from_products(out, np.vecdot(left, left), np.vecdot(right, right))
            rows, columns = np.nonzero(out[unsure] < 0)
            rows = np.flatnonzero(unsure)[rows]
            out[rows, columns] = _subtract_pairs(a, b, rows, columns, 2)
        self._finish(out)

    def pairs(self, a: Any, b: Any, rows: Array, columns: Array) -> Array:
        if is_sparse(a):
            sums = abs(a[rows] - b[columns]).power(self.power).sum(axis=1)
        else:
            sums = _subtract_pairs(a, b, rows, columns, self.power)
        self._finish(sums)
        return sums

    def _finish(self, sums: Array) -> None:
        """Turn sums of absolute or squared differences into values, in place."""

    def coordinates(self, encoded: Any) -> tuple[Array, int] | None:
        return None if is_sparse(encoded) else (encoded, self.power)

    def work(self, encoded: Any) -> Array:
        count, width = encoded.shape
        filled = 20 * encoded.nnz / count if is_sparse(encoded) else width
        return np.full(count, (1.5 + filled / (45 if self.power == 2 else 15)) ** 0.5)


class Euclidean(_Minkowski):
    """Straight-line distance between dense or sparse vectors.

    ``standardize`` divides each column by its standard deviation. Left at None, only ``auto``
    does so, where a column's units would drown the others, and its result says so.
    """

    is_distance = True
    bounds = (0.0, np.inf)

    def __init__(self, standardize: bool | None = None) -> None:
        self.standardize = standardize

    def adapt(self, items: Any) -> None:
        if self.standardize is None and not is_sparse(items):
            self.standardize = needs_scaling(as_vectors(items)) or None

    def summary(self) -> dict[str, Any]:
        return {"standardized": True} if self.standardize else {}

    def _finish(self, sums: Array) -> None:
        if self.power == 2:
            np.sqrt(sums, out=sums)


class Manhattan(Euclidean):
    """The sum of absolute differences between dense or sparse vectors."""

    power = 1


class Rbf(_Minkowski):
    """exp(-gamma · squared Euclidean distance); gamma defaults to 1 / columns."""

    bounds = (0.0, 1.0)

    def __init__(self, gamma: float | None = None) -> None:
        if gamma is not None and not gamma > 0:
            raise ValueError(f"gamma must be positive, not {gamma!r}")
        self.gamma = gamma

    def _finish(self, sums: Array) -> None:
        sums *= -(self.gamma or 1 / self.state["width"])
        np.exp(sums, out=sums)


class Laplacian(Rbf):
    """exp(-gamma · Manhattan distance); gamma defaults to 1 / columns."""

    power = 1


def _spread(vectors: Any) -> Array:
    if not is_sparse(vectors):
        return vectors.std(axis=0, dtype=np.float64)
    return np.sqrt(np.maximum(vectors.power(2).mean(axis=0) - vectors.mean(axis=0) ** 2, 0))


@kernel
def _subtract(a: Array, columns: Array, power: int, out: Array) -> None:
    for i in range(len(a)):
        row = out[i]
        row[:] = 0
        for feature in range(len(columns)):
            value, column = a[i, feature], columns[feature]
            if power == 1:
                for j in range(len(row)):
                    row[j] += abs(value - column[j])
            else:
                for j in range(len(row)):
                    row[j] += (value - column[j]) ** 2


@kernel(reorder=True)
def _subtract_pairs(a: Array, b: Array, rows: Array, columns: Array, power: int) -> Array:
    sums = np.empty(len(rows))
    for pair in range(len(rows)):
        total, i, j = 0.0, rows[pair], columns[pair]
        for feature in range(a.shape[1]):
            gap = abs(a[i, feature] - b[j, feature])
            total += gap * gap if power == 2 else gap
        sums[pair] = total
    return sums


@kernel
def _from_products(out: Array, left: Array, right: Array) -> Array:
    """Squared distances from inner products, with -1 where too many digits cancel.

    Returns which rows have such a pair.
    """
    unsure = np.zeros(len(left), np.bool_)
    for i in range(len(left)):
        row, count, own = out[i], 0, left[i]
        for j in range(len(right)):
            norms = own + right[j]
            square = norms - 2 * row[j]
            lost = square < CANCELLATION * norms
            row[j] = -1.0 if lost else square
            count += lost
        unsure[i] = count > 0
    return unsure


@kernel
def _redo_sparse(
    a_starts: Array, a_columns: Array, a_values: Array,
    b_starts: Array, b_columns: Array, b_values: Array,
    power: int, out: Array,
) -> None:  # fmt: skip
    """Fill the negative entries by walking both sorted rows."""
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            if out[i, j] >= 0:
                continue
            x, x_end, y, y_end = a_starts[i], a_starts[i + 1], b_starts[j], b_starts[j + 1]
            total = 0.0
            while x < x_end or y < y_end:
                from_a = x < x_end and (y == y_end or a_columns[x] <= b_columns[y])
                from_b = y < y_end and (x == x_end or b_columns[y] <= a_columns[x])
                gap = abs((a_values[x] if from_a else 0.0) - (b_values[y] if from_b else 0.0))
                total += gap * gap if power == 2 else gap
                x, y = x + from_a, y + from_b
            out[i, j] = total
