"""Sparse products that keep only each row's largest entries."""

from typing import Any

import numpy as np

from simclust.arrays import csr_arrays, rows_to_csr
from simclust.similarity._products import best_products


def pruned_product(a: Any, b: Any, size: int) -> Any:
    """``a @ b`` for non-negative CSR matrices, with each row's ``size`` largest entries, in
    falling order. Ties go to the lowest column."""
    if a.shape[1] != b.shape[0]:
        raise ValueError(f"matrices of shapes {a.shape} and {b.shape} have no product")
    nobody = np.full(a.shape[0], -1, np.intc)
    values, columns = best_products(csr_arrays(a), csr_arrays(b), nobody, b.shape[1], size)
    return rows_to_csr(values, columns, values > 0, b.shape[1])
