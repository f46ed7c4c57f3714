"""Overlap between sets, token lists, the words of texts, or the non-zero columns of rows."""

from typing import Any, Self

import numpy as np

from simclust.similarity import (
    Array,
    ItemError,
    Similarity,
    as_strings,
    as_vectors,
    check_count,
    is_sparse,
)
from simclust_plugins.naming import distinctive_columns, distinctive_terms
from simclust_plugins.text import in_vocabulary, keep_columns
from simclust_plugins.tokens import count_words


class Jaccard(Similarity):
    """Shared elements over all elements of two sets; 0 if both are empty.

    A text is the set of its runs of ``ngram`` words.
    """

    symmetric = True
    bounds = (0.0, 1.0)

    def __init__(self, ngram: int = 1) -> None:
        self.ngram = check_count("ngram", ngram)

    def fit(self, items: Any) -> Self:
        if _is_table(items):
            self.state = {"width": items.shape[1]}
        elif isinstance(items[0], str):
            self.state = {"hashes": count_words(as_strings(items), self.ngram, self.ngram).hashes}
        else:
            self.state = {"tokens": sorted(set().union(*_as_sets(items)), key=repr)}
        return self

    def encode(self, items: Any) -> Any:
        """Rows of ones. A last column counts the elements that the fit never saw."""
        from scipy.sparse import csr_array, hstack

        if "width" in self.state:
            known = csr_array(as_vectors(items, self.state["width"]) != 0).astype(float)
            unseen = np.zeros(known.shape[0])
        elif "hashes" in self.state:
            words = count_words(as_strings(items), self.ngram, self.ngram)
            known, unseen = in_vocabulary(words, self.state["hashes"])
        else:
            codes = {token: code for code, token in enumerate(self.state["tokens"])}
            sets = _as_sets(items)
            columns = np.array([codes.get(token, -1) for item in sets for token in item], np.intp)
            starts, entries = np.cumsum([0, *map(len, sets)]), np.arange(len(columns))
            listed = csr_array((np.ones(len(entries)), entries, starts), (len(sets), len(entries)))
            known, unseen = keep_columns(listed, columns, len(codes))
        known.data[:] = 1
        return hstack([known, csr_array(unseen[:, None].astype(float))], format="csr")

    def tile(self, a: Any, b: Any, out: Array) -> None:
        (a @ b.T).toarray(out=out)
        self._divide(out, a.sum(axis=1)[:, None], b.sum(axis=1))

    def pairs(self, a: Any, b: Any, rows: Array, columns: Array) -> Array:
        a, b = a[rows], b[columns]
        return self._divide(a.multiply(b).sum(axis=1), a.sum(axis=1), b.sum(axis=1))

    def _divide(self, shared: Array, first: Array, second: Array) -> Array:
        union = np.maximum(first, 1) + second
        union -= shared
        shared /= union
        return shared

    def work(self, encoded: Any) -> Array:
        return np.full(encoded.shape[0], (3 + encoded.nnz / encoded.shape[0] / 5) ** 0.5)

    def chance(self, n_items: int) -> float:
        return 0.0

    def describe(self, items: Any, groups: list[Array]) -> list[str] | None:
        if _is_table(items):
            return None
        if isinstance(items[0], str):
            return distinctive_terms(items, groups)
        tokens = self.state["tokens"]
        return distinctive_columns(self.encode(items)[:, :-1], groups, lambda at: str(tokens[at]))


class Containment(Jaccard):
    """The share of the first set that is in the second: asymmetric."""

    symmetric = False

    def _divide(self, shared: Array, first: Array, second: Array) -> Array:
        shared /= np.maximum(first, 1)
        return shared


def _is_table(items: Any) -> bool:
    if isinstance(items, np.ndarray) and items.ndim == 2 and items.dtype.kind in "biuf":
        if not np.isin(items, (0, 1)).all():
            raise ValueError(
                "a table of sets holds only 0 and 1: pass data != 0, or data.tolist() if each "
                "row lists a set's elements"
            )
        return True
    return is_sparse(items)


def _as_sets(items: Any) -> list[set[Any]]:
    sets = []
    for position, item in enumerate(items):
        if not isinstance(item, set | frozenset | list | tuple | range | np.ndarray):
            raise ItemError(position, f"is of type {type(item).__name__}, not a set or token list")
        sets.append(set(item.tolist() if isinstance(item, np.ndarray) else item))
    return sets
