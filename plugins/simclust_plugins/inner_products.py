"""Similarities that come from the inner product of two vectors."""

import warnings
from typing import Any, Self

import numpy as np

from simclust.similarity import Array, InnerProduct, as_vectors, is_sparse
from simclust_plugins.topics import TopicGraph

MANY_DIMENSIONS = 64


class Linear(InnerProduct):
    """The inner product of dense or sparse vectors."""

    def fit(self, items: Any) -> Self:
        self.fit_encode(items)
        return self

    def fit_encode(self, items: Any) -> Any:
        vectors = as_vectors(items)
        self.state, self.dtype = {"width": vectors.shape[1]}, vectors.dtype
        return self._prepare(vectors)

    def encode(self, items: Any) -> Any:
        return self._prepare(as_vectors(items, self.state["width"]).astype(self.dtype, copy=False))

    def _prepare(self, vectors: Any) -> Any:
        return vectors


class Cosine(TopicGraph, Linear):
    """The cosine of the angle between dense or sparse vectors; 0 for a zero vector."""

    bounds = (-1.0, 1.0)

    def _prepare(self, vectors: Any) -> Any:
        return unit_rows(vectors, "all zero")

    def fit_encode(self, items: Any) -> Any:
        encoded = super().fit_encode(items)
        return self._note_background(encoded)

    def _note_background(self, encoded: Any) -> Any:
        """Remember the mean cosine of two dense vectors: some models put it near 0.8."""
        mean = None if is_sparse(encoded) else encoded.mean(axis=0, dtype=np.float64)
        self.state |= {
            "width": encoded.shape[1],
            "background": None if mean is None else float(mean @ mean),
        }
        return encoded

    def neighbor_count(self, n_items: int) -> int | None:
        many = self.state["width"] >= MANY_DIMENSIONS
        return super().neighbor_count(n_items) if many else min(10, max(3, n_items // 4))

    def graph_weights(self, values: Array) -> Array | None:
        if self.state["width"] < MANY_DIMENSIONS:
            return None  # in few dimensions, angles behave like distances
        if self.state["background"] is None:
            return super().graph_weights(values)
        return np.maximum(values - self.state["background"], 0) ** 2

    def coordinates(self, encoded: Any) -> tuple[Array, int] | None:
        # A zero vector is nearer than it is similar.
        return None if is_sparse(encoded) or not encoded.any(axis=1).all() else (encoded, 2)


class Polynomial(Linear):
    """(gamma · <a, b> + coef0) ** degree; gamma defaults to 1 / columns."""

    def __init__(self, degree: float = 3, gamma: float | None = None, coef0: float = 1) -> None:
        self.degree, self.gamma, self.coef0 = degree, gamma, coef0

    def tile(self, a: Any, b: Any, out: Array) -> None:
        super().tile(a, b, out)
        self._raise(out)

    def pairs(self, a: Any, b: Any, rows: Array, columns: Array) -> Array:
        return self._raise(super().pairs(a, b, rows, columns))

    def vectors(self, encoded: Any) -> None:
        return None

    def _raise(self, products: Array) -> Array:
        products *= 1 / self.state["width"] if self.gamma is None else self.gamma
        products += self.coef0
        with np.errstate(all="ignore"):  # the engine names the pair
            if self.degree == 3:  # the default, and far quicker than a general power
                products *= products * products
            else:
                products **= self.degree
        return products


def unit_rows(vectors: Any, emptiness: str | None) -> Any:
    """A copy with rows of length 1. Zero rows stay zero; a warning calls them ``emptiness``."""
    if is_sparse(vectors):
        scaled, counts = vectors.copy(), np.diff(vectors.indptr)
        filled = np.flatnonzero(counts)
        norms = np.zeros(len(counts), vectors.dtype)
        norms[filled] = np.maximum.reduceat(np.abs(scaled.data), scaled.indptr[filled])
        scaled.data /= np.repeat(np.where(norms > 0, norms, 1), counts)
        norms[filled] = np.sqrt(np.add.reduceat(scaled.data**2, scaled.indptr[filled]))
        scaled.data /= np.repeat(np.where(norms > 0, norms, 1), counts)
    else:
        with np.errstate(all="ignore"):
            norms = np.sqrt(np.vecdot(vectors, vectors))
        extreme = (norms < 1e-15) | np.isinf(norms)  # their squares underflow or overflow
        norms[extreme] = np.hypot.reduce(vectors[extreme], axis=1, initial=0)
        scaled = vectors / np.where(norms > 0, norms, 1)[:, None]
    if emptiness and (empty := int((norms == 0).sum())):
        warnings.warn(
            f"{empty:,} of {len(norms):,} items are {emptiness}, and so similar to nothing",
            stacklevel=2,
        )
    return scaled
