"""A similarity that looks its values up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array, is_sparse
from simclust.dataset import Condensed
from simclust.similarity.contract import Similarity


@dataclass(frozen=True, eq=False)
class Rows:
    """Items as rows of a square, condensed or CSR matrix."""

    matrix: Any
    index: Array

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, index: Any) -> "Rows":
        return Rows(self.matrix, self.index[index])


class Lookup(Similarity):
    """Items are `Rows`. An absent similarity is 0, and an absent distance infinite."""

    takes_pairs = True

    def tile(self, a: Rows, b: Rows, out: Array) -> None:
        if is_sparse(a.matrix):
            links = a.matrix[a.index][:, b.index].tocoo()
            out.fill(np.inf if self.is_distance else 0)
            if self.is_distance and a.matrix is b.matrix:
                out[a.index[:, None] == b.index] = 0
            out[links.row, links.col] = links.data
        else:
            out[:] = self._look_up(a.matrix, a.index[:, None], b.index)

    def pairs(self, a: Rows, b: Rows, rows: Array, columns: Array) -> Array | None:
        if is_sparse(a.matrix) and self.is_distance:
            return None
        return self._look_up(a.matrix, a.index[rows], b.index[columns])

    def _look_up(self, matrix: Any, rows: Array, columns: Array) -> Array:
        if not isinstance(matrix, Condensed):
            return matrix[rows, columns]
        if len(matrix) == 1:
            return np.zeros(np.broadcast(rows, columns).shape)
        low, high = np.minimum(rows, columns), np.maximum(rows, columns)
        return np.where(low == high, 0, matrix.values[matrix.offsets(low) + high])

    def stored(self, encoded: Rows) -> Any:
        matrix, index = encoded.matrix, encoded.index
        count = len(matrix) if isinstance(matrix, Condensed) else matrix.shape[0]
        if np.array_equal(index, np.arange(count)):
            return matrix
        return matrix[index][:, index].sorted_indices() if is_sparse(matrix) else None

    def work(self, encoded: Rows) -> Array:
        return np.full(len(encoded), 0.5)
