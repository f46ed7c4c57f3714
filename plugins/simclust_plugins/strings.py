"""Edit distance, on rapidfuzz: a plugin may simply wrap a library."""

from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from simclust.similarity import Array, Similarity, as_strings


class EditDistance(Similarity):
    """Levenshtein distance between strings; with ``normalize``, over the longer one's length."""

    symmetric = True
    is_distance = True

    def __init__(self, normalize: bool = False) -> None:
        self.normalize = normalize
        self.bounds = (0.0, 1.0 if normalize else np.inf)

    @property
    def _options(self) -> dict[str, Any]:
        scorer = Levenshtein.normalized_distance if self.normalize else Levenshtein.distance
        return {"scorer": scorer, "dtype": self.dtype}

    def encode(self, items: Any) -> Array:
        return np.array(as_strings(items), dtype=object)

    def tile(self, a: Array, b: Array, out: Array) -> None:
        out[:] = cdist(a.tolist(), b.tolist(), **self._options)

    def pairs(self, a: Array, b: Array, rows: Array, columns: Array) -> Array:
        return cpdist(a[rows].tolist(), b[columns].tolist(), **self._options)

    def work(self, encoded: Array) -> Array:
        return 2 + np.fromiter(map(len, encoded), float) / 5
