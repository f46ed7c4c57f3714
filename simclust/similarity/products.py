"""Sparse products that keep only each row's largest entries."""

from typing import Any

import numpy as np

from simclust.arrays import csr_arrays, rows_to_csr
from simclust.similarity._products import best_products
from simclust.similarity.threads import on_threads

BAND_ROWS = 4096


def pruned_product(a: Any, b: Any, size: int) -> Any:
    """``a @ b`` for non-negative sparse matrices, with only each row's ``size`` largest entries.

    Ties go to the lowest column.
    """
    from scipy.sparse import vstack

    if a.shape[1] != b.shape[0]:
        raise ValueError(f"matrices of shapes {a.shape} and {b.shape} have no product")
    (starts, *entries), postings, width = csr_arrays(a.tocsr()), csr_arrays(b.tocsr()), b.shape[1]

    def multiply(first: int) -> Any:
        band = starts[first : first + BAND_ROWS + 1]
        nobody = np.full(len(band) - 1, -1, np.intc)
        values, columns = best_products((band, *entries), postings, nobody, width, size)
        # Sorting columns and places as one number is far quicker than SciPy's sort of each row.
        order = np.sort(columns.astype(np.int64) << 32 | np.arange(values.size).reshape(-1, size))
        values, columns = values.ravel()[order & 0xFFFFFFFF], (order >> 32).astype(np.intc)
        return rows_to_csr(values, columns, values > 0, width)

    return vstack(on_threads(multiply, range(0, a.shape[0], BAND_ROWS)), format="csr")
