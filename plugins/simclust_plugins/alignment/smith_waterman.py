"""The `smith_waterman` similarity."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from simclust.similarity import Array, Ragged, Similarity, as_strings
from simclust_plugins.alignment import scheme as schemes
from simclust_plugins.alignment.identity import identities, self_scores
from simclust_plugins.alignment.scores import score_pairs, score_tile
from simclust_plugins.alignment.seeds import find_candidates
from simclust_plugins.alignment.simd import WIDTH
from simclust_plugins.alignment.statistics import PUBLISHED, fit_statistics
from simclust_plugins.alignment.striped import SATURATED
from simclust_plugins.homology import HomologyGraph

NORMALIZATIONS = ("corrected", "raw", "bits", "query", "identity")
TRACED_BITS = 10  # about one unrelated pair in a thousand reaches this corrected score
TWILIGHT_SHARE = 0.1  # of the covered self-score: what an alignment of about 22% identity gets
TRACED_SHARE = 0.3  # of the self-score, which admits pairs too short to reach those bits


class SmithWaterman(HomologyGraph, Similarity):
    """Exact local alignment of proteins, DNA or RNA, with affine gaps.

    Parameters
    ----------
    matrix : str, optional
        A matrix of the scoring-matrices package; BLOSUM62 for proteins unless given.
    gap_open, gap_extend : int, optional
        A gap of length L costs open + L · extend: 11 and 1 for proteins, 5 and 2 for nucleotides.
    normalize : str
        "corrected" (bits − log2 of the product of the lengths), "raw", "bits", "query" (over the
        first's self-score) or "identity" (identical columns over all columns of the alignment;
        0 where the score could be chance).
    min_coverage : float
        With "identity": 0 unless the alignment spans this share of both sequences, and the
        shorter has this share of the longer's length.
    alphabet : "protein", "dna" or "rna", optional
        Recognised from the letters unless given.
    match, mismatch : int, optional
        For nucleotides: 2 and −3 unless given.
    both_strands : bool
        For nucleotides: take the better of the two strands.
    """

    def __init__(
        self,
        matrix: str | None = None,
        gap_open: int | None = None,
        gap_extend: int | None = None,
        normalize: str = "corrected",
        min_coverage: float = 0.0,
        alphabet: str | None = None,
        match: int | None = None,
        mismatch: int | None = None,
        both_strands: bool = True,
    ) -> None:
        if normalize not in NORMALIZATIONS:
            raise ValueError(f"normalize must be one of {NORMALIZATIONS}, not {normalize!r}")
        if alphabet is not None and alphabet.lower() not in ("protein", "dna", "rna"):
            raise ValueError(f"alphabet must be 'protein', 'dna' or 'rna', not {alphabet!r}")
        if not 0 <= min_coverage <= 1 or (min_coverage and normalize != "identity"):
            raise ValueError("min_coverage runs from 0 to 1, and needs normalize='identity'")
        self.matrix, self.gap_open, self.gap_extend = matrix, gap_open, gap_extend
        self.normalize, self.min_coverage, self.alphabet = normalize, min_coverage, alphabet
        self.match, self.mismatch, self.both_strands = match, mismatch, both_strands
        self.symmetric = normalize != "query"
        if normalize in ("query", "identity"):
            self.bounds = (0.0, 1.0)

    def fit(self, items: Any) -> Self:
        self._fit(schemes.clean(as_strings(items)))
        return self

    def fit_encode(self, items: Any) -> Ragged:
        points = schemes.clean(as_strings(items))
        self._fit(points)
        return schemes.to_codes(points, self.state["alphabet"])

    def encode(self, items: Any) -> Ragged:
        return schemes.to_codes(schemes.clean(as_strings(items)), self.state["alphabet"])

    def _fit(self, points: Ragged) -> None:
        if self.alphabet is not None:
            alphabet = self.alphabet.lower().replace("rna", "dna")
        elif self.matrix is not None:
            alphabet = (
                "dna" if self.matrix.upper() in ("NUC.4.4", "BLASTN", "MEGABLAST") else "protein"
            )
        else:
            alphabet = schemes.recognize(points) if self.match is self.mismatch is None else "dna"
        scoring: Any
        if self.matrix is not None or alphabet == "protein":
            scoring = (self.matrix or "BLOSUM62").upper()
            letters = schemes.AMINO_ACIDS if alphabet == "protein" else schemes.BASES
            scores = schemes.named_scores(scoring, letters)
        else:
            scoring = _given((self.match, self.mismatch), (2, -3))
            scores = schemes.base_scores(*scoring)
        gaps = _given(
            (self.gap_open, self.gap_extend), (11, 1) if alphabet == "protein" else (5, 2)
        )
        self.scheme = schemes.Scheme.of(scores, *gaps)
        self.state = {"alphabet": alphabet, "scores": scores, "gaps": [int(cost) for cost in gaps]}
        if self.normalize not in ("raw", "query"):
            statistics = PUBLISHED.get((scoring, gaps[0], gaps[1])) or fit_statistics(self.scheme)
            self.state |= {"statistics": list(statistics), "length": float(points.lengths.mean())}

    @cached_property
    def scheme(self) -> schemes.Scheme:
        return schemes.Scheme.of(self.state["scores"], *self.state["gaps"])

    def summary(self) -> dict[str, Any]:
        return {"alphabet": self.state["alphabet"]}

    def tile(self, a: Ragged, b: Ragged, out: Array) -> None:
        rows, columns = np.ogrid[: len(a), : len(b)]
        if self.normalize != "identity":
            scores = [score_tile(self.scheme, strand, b, a is b) for strand in self._strands(a)]
            out[:] = self._normalized(np.max(scores, axis=0), a, b, rows, columns)
            return
        least = self._least_traced(a, b, rows, columns)
        hopeful = np.isfinite(least) & ((rows <= columns) | (a is not b))
        if max(out.shape) >= WIDTH:  # most pairs are unrelated, which batches show sooner
            found = [score_tile(self.scheme, s, b, a is b, whole=False) for s in self._strands(a)]
            hopeful &= np.any([(s >= least) | (s == SATURATED) for s in found], axis=0)
        rows, columns = np.nonzero(hopeful)
        out.fill(0)
        out[rows, columns] = self._identities(a[rows], b[columns], least[rows, columns])
        if a is b:
            out[columns, rows] = out[rows, columns]

    def pairs(self, a: Ragged, b: Ragged, rows: Array, columns: Array) -> Array:
        each = np.arange(len(rows))
        if self.normalize != "identity":
            scores = [score_pairs(self.scheme, s, b, rows, columns) for s in self._strands(a)]
            return self._normalized(np.max(scores, axis=0), a[rows], b[columns], each, each)
        least, values = self._least_traced(a[rows], b[columns], each, each), np.zeros(len(rows))
        some = np.isfinite(least)
        values[some] = self._identities(a[rows[some]], b[columns[some]], least[some])
        return values

    def _strands(self, sequences: Ragged) -> list[Ragged]:
        both = self.both_strands and self.state["alphabet"] == "dna"
        return [sequences, schemes.reverse_complement(sequences)] if both else [sequences]

    def _normalized(
        self, scores: Array, a: Ragged, b: Ragged, rows: Array, columns: Array
    ) -> Array:
        if self.normalize == "raw":
            return scores.astype(np.float64)
        if self.normalize == "query":
            return np.minimum(scores / np.maximum(self._self_scores(a), 1)[rows], 1)
        decay, scale = self.state["statistics"]
        bits = (decay * scores - np.log(scale)) / np.log(2)
        if self.normalize == "bits":
            return bits
        return bits - (np.log2(a.lengths)[rows] + np.log2(b.lengths)[columns])

    def _least_traced(self, a: Ragged, b: Ragged, rows: Array, columns: Array) -> Array:
        """The lowest score that has an identity; infinite if the lengths rule out the coverage."""
        first, second = a.lengths[rows], b.lengths[columns]
        own = np.minimum(self._self_scores(a)[rows], self._self_scores(b)[columns])
        decay, scale = self.state["statistics"]
        significant = np.log(2.0**TRACED_BITS * scale * first * second) / decay
        least = np.maximum(
            np.minimum(significant, np.floor(TRACED_SHARE * own) + 1),
            np.floor(TWILIGHT_SHARE * self.min_coverage * own) + 1,
        )
        may_cover = np.minimum(first, second) >= self.min_coverage * np.maximum(first, second)
        return np.where(may_cover, least, np.inf)

    def _identities(self, a: Ragged, b: Ragged, least: Array) -> Array:
        """The identity of ``a[i]`` and ``b[i]``, on the strand that scores higher."""
        found = [identities(self.scheme, s, b, least, self.min_coverage) for s in self._strands(a)]
        (forward, first), (backward, second) = found[0], found[-1]
        return np.where(forward >= backward, first, second)

    def _self_scores(self, sequences: Ragged) -> Array:
        return self_scores(sequences.arrays, self.scheme.table)

    def work(self, encoded: Ragged) -> Array:
        return 2 + encoded.lengths / (8 / len(self._strands(encoded)) ** 0.5)

    def candidates(self, encoded: Ragged, count: int, run: Any) -> Array:
        decay = self.state["statistics"][0] if "statistics" in self.state else np.inf
        # High identity shows in the best few windows; remote homology may rank far down.
        wanted = count if self.normalize == "identity" else max(count, 96)
        return find_candidates(self.scheme, max(decay, 0.1), self._strands(encoded), wanted, run)

    def graph_weights(self, values: Array) -> Array | None:
        return None if self.normalize in ("raw", "bits") else super().graph_weights(values)

    def chance(self, n_items: int) -> float | None:
        if self.normalize not in ("corrected", "bits"):
            return 0.0
        level = super().chance(n_items * (1 + (self.state["alphabet"] == "dna")))
        return level + (2 * np.log2(self.state["length"]) if self.normalize == "bits" else 0)

    def describe(self, items: Any, groups: list[Array]) -> list[str] | None:
        from simclust_plugins.naming import distinctive_terms

        # Descriptions have words; the sequences themselves make no name.
        return distinctive_terms(items, groups) if any(" " in item for item in items) else None


def _given(values: tuple[Any, Any], defaults: tuple[int, int]) -> tuple[int, ...]:
    return tuple(d if value is None else value for value, d in zip(values, defaults, strict=True))
