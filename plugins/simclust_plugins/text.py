"""Cosines of term counts: TF-IDF for text, and the k-mer spectrum for sequences."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from simclust.similarity import Array, InnerProduct, as_strings, check_count
from simclust_plugins.inner_products import unit_rows
from simclust_plugins.naming import distinctive_terms
from simclust_plugins.stop_words import ENGLISH
from simclust_plugins.tokens import TermCounts, columns_in, count_characters, count_words
from simclust_plugins.topics import TopicGraph


class Tfidf(TopicGraph, InnerProduct):
    """Cosine of TF-IDF vectors of words or character n-grams.

    A term weighs (1 + ln count) · (1 + ln((1 + n) / (1 + documents that hold it))).

    Parameters
    ----------
    analyzer : "word" or "char"
    ngram_range : (int, int), optional
        (1, 1) for words and (2, 4) for characters unless given.
    min_df, max_df : int or float
        Terms in fewer or more documents (a count, or a share) are dropped. A document that would
        lose every term keeps them.
    stop_words : "english", None or words
        Dropped on the same terms, as are single letters and digits.
    """

    bounds = (0.0, 1.0)

    def __init__(
        self,
        analyzer: str = "word",
        ngram_range: tuple[int, int] | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        stop_words: str | Iterable[str] | None = "english",
    ) -> None:
        if analyzer not in ("word", "char"):
            raise ValueError(f"analyzer must be 'word' or 'char', not {analyzer!r}")
        if isinstance(stop_words, str) and stop_words != "english":
            raise ValueError(f"stop_words must be 'english', None or a list, not {stop_words!r}")
        if ngram_range is not None:
            if np.shape(ngram_range) != (2,):
                raise ValueError(f"ngram_range must be two numbers, not {ngram_range!r}")
            check_count("ngram_range", ngram_range[1], check_count("ngram_range", ngram_range[0]))
        self.analyzer, self.ngram_range = analyzer, ngram_range
        self.min_df, self.max_df = min_df, max_df
        self.stop_words = stop_words if isinstance(stop_words, str) else sorted(stop_words or ())

    def fit(self, items: Any) -> Self:
        self.fit_encode(items)
        return self

    def fit_encode(self, items: Any) -> Any:
        terms = self._count(items)
        n, holders = len(items), np.bincount(terms.counts.indices, minlength=len(terms.hashes))
        low, high = (df * n if isinstance(df, float) else df for df in (self.min_df, self.max_df))
        usual = (low <= holders) & (holders <= high)
        if self.analyzer == "word":
            words = ENGLISH if self.stop_words == "english" else self.stop_words
            usual &= ~np.isin(terms.hashes, count_words([" ".join(words)]).hashes)
            letters = np.flatnonzero(terms.spellings.lengths == 1)
            usual[letters[terms.spellings.values[terms.spellings.starts[letters]] < 0x3000]] = False
        idf = 1 + np.log((1 + n) / (1 + holders))
        self.state = {"hashes": terms.hashes, "idf": idf, "usual": usual}
        return self._weigh(terms.counts)

    def encode(self, items: Any) -> Any:
        return self._weigh(in_vocabulary(self._count(items), self.state["hashes"])[0])

    def _count(self, items: Any) -> TermCounts:
        texts = as_strings(items)
        if self.analyzer == "word":
            return count_words(texts, *(self.ngram_range or (1, 1)))
        folded = [" ".join(text.casefold().split()) for text in texts]
        return count_characters(folded, *(self.ngram_range or (2, 4)))

    def _weigh(self, counts: Any) -> Any:
        vectors, usual = counts.copy(), self.state["usual"]
        emptied = np.repeat(counts @ usual.astype(float) == 0, np.diff(counts.indptr))
        kept = usual[counts.indices] | emptied
        vectors.data = kept * (1 + np.log(counts.data)) * self.state["idf"][counts.indices]
        vectors.eliminate_zeros()
        vectors.sort_indices()
        return unit_rows(vectors, "blank or without a known word")

    def chance(self, n_items: int) -> float:
        return 0.0

    def describe(self, items: Any, groups: list[Array]) -> list[str]:
        return distinctive_terms(items, groups)


class Spectrum(InnerProduct):
    """Cosine of k-mer counts of sequences, or with ``normalize=False`` their inner product."""

    def __init__(self, k: int = 3, normalize: bool = True) -> None:
        self.k, self.normalize = check_count("k", k), normalize
        self.bounds = (0.0, 1.0 if normalize else np.inf)

    def fit(self, items: Any) -> Self:
        self.state = {"hashes": self._count(items).hashes}
        return self

    def encode(self, items: Any) -> Any:
        terms = self._count(items)
        if self.normalize:  # first, so that k-mers unknown to the fit still count in the length
            terms.counts.data[:] = unit_rows(terms.counts, "empty").data
        return in_vocabulary(terms, self.state["hashes"])[0]

    def _count(self, items: Any) -> TermCounts:
        return count_characters([text.upper() for text in as_strings(items)], self.k, self.k)

    def chance(self, n_items: int) -> float:
        return 0.0

    def describe(self, items: Any, groups: list[Array]) -> list[str]:
        return distinctive_terms(items, groups)


def in_vocabulary(terms: TermCounts, vocabulary: Array) -> tuple[Any, Array]:
    """The counts with the vocabulary's columns, and how many other terms each row had."""
    return keep_columns(terms.counts, columns_in(vocabulary, terms.hashes), len(vocabulary))


def keep_columns(counts: Any, columns: Array, width: int) -> tuple[Any, Array]:
    """Move column j to ``columns[j]``, or drop it at -1; also each row's dropped entries."""
    from scipy.sparse import csr_array

    moved = columns[counts.indices]
    starts = np.concatenate([[0], np.cumsum(moved >= 0)])[counts.indptr]
    kept = csr_array((counts.data[moved >= 0], moved[moved >= 0], starts), (len(starts) - 1, width))
    kept.sort_indices()
    return kept, np.diff(counts.indptr) - np.diff(starts)
