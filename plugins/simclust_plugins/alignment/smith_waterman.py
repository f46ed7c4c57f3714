"""The `smith_waterman` similarity."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from simclust.similarity import Array, Ragged, Similarity, as_strings
from simclust_plugins.alignment import scheme as schemes
from simclust_plugins.alignment.identity import self_scores, trace_pairs
from simclust_plugins.alignment.scores import score_pairs, score_tile
from simclust_plugins.alignment.seeds import find_candidates
from simclust_plugins.alignment.statistics import PUBLISHED, fit_statistics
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
        scores = [score_tile(self.scheme, strand, b, a is b) for strand in self._strands(a)]
        rows, columns = np.ogrid[: len(a), : len(b)]
        out[:] = self._normalized(np.array(scores), a, b, rows, columns)

    def pairs(self, a: Ragged, b: Ragged, rows: Array, columns: Array) -> Array:
        possible = self._may_cover(a.lengths[rows], b.lengths[columns])
        strands = self._strands(a)
        scores = np.zeros((len(strands), len(rows)), np.int32)
        for found, strand in zip(scores, strands, strict=True):
            found[possible] = score_pairs(self.scheme, strand, b, rows[possible], columns[possible])
        each = np.arange(len(rows))
        return self._normalized(scores, a[rows], b[columns], each, each)

    def _strands(self, sequences: Ragged) -> list[Ragged]:
        both = self.both_strands and self.state["alphabet"] == "dna"
        return [sequences, schemes.reverse_complement(sequences)] if both else [sequences]

    def _normalized(
        self, by_strand: Array, a: Ragged, b: Ragged, rows: Array, columns: Array
    ) -> Array:
        scores = by_strand.max(axis=0).astype(np.float64)
        if self.normalize == "raw":
            return scores
        if self.normalize == "query":
            return np.minimum(scores / np.maximum(self._self_scores(a), 1)[rows], 1)
        decay, scale = self.state["statistics"]
        bits = (decay * scores - np.log(scale)) / np.log(2)
        if self.normalize == "bits":
            return bits
        corrected = bits - (np.log2(a.lengths)[rows] + np.log2(b.lengths)[columns])
        if self.normalize == "corrected":
            return corrected
        own = np.minimum(self._self_scores(a)[rows], self._self_scores(b)[columns])
        traced = (corrected >= TRACED_BITS) | (scores > TRACED_SHARE * own)
        traced &= (scores > TWILIGHT_SHARE * self.min_coverage * own) & self._may_cover(
            a.lengths[rows], b.lengths[columns]
        )
        rows, columns = np.broadcast_arrays(rows, columns)
        identities, best_strand = np.zeros(scores.shape), by_strand.argmax(axis=0)
        costs = self.scheme.gap_open + self.scheme.gap_extend, self.scheme.gap_extend
        for number, strand in enumerate(self._strands(a)):
            some = traced & (best_strand == number)
            sides = strand[rows[some]].arrays, b[columns[some]].arrays
            identities[some] = trace_pairs(
                *sides, scores[some], self.scheme.table, *costs, float(self.min_coverage)
            )
        return identities

    def _self_scores(self, sequences: Ragged) -> Array:
        return self_scores(sequences.arrays, self.scheme.table)

    def _may_cover(self, first: Array, second: Array) -> Array:
        return np.minimum(first, second) >= self.min_coverage * np.maximum(first, second)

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
