"""The base class of similarities that are inner products."""

from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.similarity.contract import Similarity
from simclust.similarity.jit import kernel


class InnerProduct(Similarity):
    """A similarity whose `encode` returns vectors, dense or CSR, to be multiplied."""

    symmetric = True

    def tile(self, a: Any, b: Any, out: Array) -> None:
        if is_sparse(a) or is_sparse(b):
            # SciPy transposes the right-hand side, so that should be the smaller one.
            if a.shape[0] == 1 and is_sparse(a):
                product = b @ a.toarray()[0]
            else:
                product = a @ b.T if a.shape[0] >= b.shape[0] else (b @ a.T).T
            out[:] = product.toarray() if is_sparse(product) else product
        else:
            # On one array NumPy picks a symmetric routine, which is slower on a tile.
            np.matmul(a, (b.copy() if a is b else b).T, out=out)
        if np.isfinite(self.bounds).all():
            np.clip(out, *self.bounds, out=out)

    def vectors(self, encoded: Any) -> Any:
        return encoded

    def pairs(self, a: Any, b: Any, rows: Array, columns: Array) -> Array:
        if is_sparse(a) and is_sparse(b) and len(rows) > 1000:  # enough to repay loading Numba
            values = _sparse_products(
                (a.indptr, a.indices, a.data),
                (b.indptr, b.indices, b.data),
                a.shape[1],
                rows,
                columns,
            )
        elif is_sparse(a) or is_sparse(b):
            values = (a[rows] * b[columns]).sum(axis=1)
        else:
            values = np.einsum("ij,ij->i", a[rows], b[columns])
        return np.clip(values, *self.bounds)

    def work(self, encoded: Any) -> Array:
        count, width = encoded.shape
        pair = 1 + encoded.nnz / count / 10 if is_sparse(encoded) else 0.5 + width / 60
        return np.full(count, pair**0.5)


@kernel
def _sparse_products(a: Any, b: Any, width: int, rows: Array, columns: Array) -> Array:
    values, spread, spread_row = np.zeros(len(rows)), np.zeros(width), rows[0]
    for pair in range(len(rows)):
        if pair == 0 or rows[pair] != spread_row:
            for at in range(a[0][spread_row], a[0][spread_row + 1]):
                spread[a[1][at]] = 0
            spread_row = rows[pair]
            for at in range(a[0][spread_row], a[0][spread_row + 1]):
                spread[a[1][at]] = a[2][at]
        for at in range(b[0][columns[pair]], b[0][columns[pair] + 1]):
            values[pair] += spread[b[1][at]] * b[2][at]
    return values
