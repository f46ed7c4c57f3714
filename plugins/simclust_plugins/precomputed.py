"""Values that the caller has already worked out."""

from typing import Any, Self

import numpy as np

from simclust.similarity import Array, Condensed, ItemError, Lookup, Rows, is_sparse, kernel
from simclust_plugins.homology import HomologyGraph

QUICK_CHECK_ITEMS = 3000  # below this, loading the kernel costs more than it saves


class Precomputed(Lookup):
    """A square, condensed or sparse matrix, or a networkx graph, of similarities."""

    def fit(self, items: Any) -> Self:
        self.fit_encode(items)
        return self

    def fit_encode(self, items: Any) -> Rows:
        matrix = _as_matrix(items)
        if isinstance(matrix, Condensed):
            count, self.dtype, self.symmetric = len(matrix), matrix.values.dtype, True
            _check_finite(matrix)
        else:
            count, self.dtype = matrix.shape[0], matrix.dtype
            if matrix.shape[1] != count:
                raise ValueError(f"a precomputed matrix must be square, not {matrix.shape}")
            if not is_sparse(matrix) and not np.isfinite(matrix.diagonal()).all():
                matrix = matrix.copy()  # the diagonal is ignored, whatever it holds
                np.fill_diagonal(matrix, 0)
            self.symmetric = self._check_square(matrix)
        self.state = {"count": count}
        return Rows(matrix, np.arange(count))

    def encode(self, items: Any) -> Rows:
        matrix = _as_matrix(items)
        shape = (len(matrix),) * 2 if isinstance(matrix, Condensed) else matrix.shape
        if shape[1] != self.state["count"]:
            raise ValueError(
                f"give a matrix of new items by the {self.state['count']} old ones, not {shape}"
            )
        _check_finite(matrix)
        return Rows(matrix, np.arange(shape[0]))

    def _check_square(self, matrix: Any) -> bool:
        """Refuse values that are not finite, and tell whether the matrix is symmetric."""
        count = matrix.shape[0]
        if not is_sparse(matrix) and count >= QUICK_CHECK_ITEMS:
            bits = matrix.view(f"u{matrix.itemsize}")
            exponent = np.array(np.inf, matrix.dtype).view(bits.dtype)[()]
            salts = np.random.default_rng(0).integers(0, 2**32, count).astype(bits.dtype)
            finite, mirrored = _fingerprint(bits, salts, exponent)
            if finite and mirrored:
                return True
            if not finite:
                _check_finite(matrix)
        else:
            _check_finite(matrix)
        if is_sparse(matrix):
            return self._sparse_symmetric(matrix)
        return all(
            _close(matrix[i : i + 256, j : j + 256], matrix[j : j + 256, i : i + 256].T)
            for i in range(0, count, 256)
            for j in range(i, count, 256)
        )

    def _sparse_symmetric(self, matrix: Any) -> bool:
        if not self.is_distance and not matrix.data.all():
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        turned = matrix.T.tocsr()
        return (
            np.array_equal(matrix.indptr, turned.indptr)
            and np.array_equal(matrix.indices, turned.indices)
            and _close(matrix.data, turned.data)
        )


class PrecomputedDistance(Precomputed):
    """A square, condensed or sparse matrix, or a networkx graph, of distances."""

    is_distance = True


class Hits(HomologyGraph, Precomputed):
    """-log2 E-values from a sequence search, clustered as proteins are."""

    def chance(self, n_items: int) -> float | None:
        return super().chance(1)  # an E-value already counts the whole search


def _as_matrix(items: Any) -> Any:
    if isinstance(items, Condensed):
        return Condensed(_floats(items.values))
    matrix = _floats(items)
    if matrix.ndim != 2:
        raise ValueError("a precomputed matrix needs two dimensions: one row an item")
    return matrix


def _floats(values: Any) -> Any:
    values = values if is_sparse(values) else np.asarray(values)
    if values.dtype.kind not in "biufO":
        raise ValueError(f"a precomputed matrix holds real numbers, not {values.dtype}")
    precision = np.float32 if values.dtype == np.float32 else np.float64
    if is_sparse(values):
        return values.astype(precision, copy=False)
    return np.ascontiguousarray(values, precision)


def _check_finite(matrix: Any) -> None:
    condensed = isinstance(matrix, Condensed)
    values = matrix.values if condensed else matrix.data if is_sparse(matrix) else matrix.ravel()
    with np.errstate(all="ignore"):
        if np.isfinite(np.einsum("i->", values)) or (finite := np.isfinite(values)).all():
            return
    at = int(np.argmin(finite))
    if condensed:
        rows = np.arange(len(matrix))
        row = int(np.searchsorted(matrix.offsets(rows) + rows + 1, at, "right")) - 1
        column = at - matrix.offsets(rows)[row]
    elif is_sparse(matrix):
        row, column = matrix.indptr.searchsorted(at, "right") - 1, matrix.indices[at]
    else:
        row, column = divmod(at, matrix.shape[1])
    raise ItemError(row, f"has NaN or infinity in column {column} of the matrix")


def _close(a: Array, b: Array) -> bool:
    """Equal but for rounding."""
    if np.array_equal(a, b):
        return True
    rounding = 1e-6 if a.dtype == np.float32 else 1e-12
    return bool((np.abs(a - b) <= rounding * (np.abs(a) + np.abs(a).mean())).all())


@kernel
def _fingerprint(bits: Array, salts: Array, exponent: Any) -> tuple[bool, bool]:
    """In one pass: are all values finite, and does each row hash as its column does?"""
    kind = bits.dtype.type
    by_row, by_column = np.zeros(len(bits), bits.dtype), np.zeros(len(bits), bits.dtype)
    largest = kind(0)
    for i in range(len(bits)):
        row, salt, total = bits[i], salts[i], kind(0)
        for j in range(len(row)):
            largest = max(largest, kind(row[j] & exponent))
            # Folding the high bits down keeps round numbers from cancelling out.
            folded = kind(row[j] ^ (row[j] >> kind(4 * bits.itemsize + 4)))
            total = kind(total + kind(folded * salts[j]))
            by_column[j] += kind(folded * salt)
        by_row[i] = total
    return largest != exponent, bool((by_row == by_column).all())
