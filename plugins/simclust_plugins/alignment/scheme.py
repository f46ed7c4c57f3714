"""Alphabets and scoring schemes."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simclust.similarity import Array, ItemError, Ragged, check_count
from simclust_plugins.alignment.simd import spread_tables

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYVBZX*"
BASES = "ACGTN"
AMBIGUOUS_BASES = "RYSWKMBDHV"
PADDING = 31
MAX_LENGTH = 200_000
_INVALID = 255
_IGNORED = str.maketrans("", "", "-. \t\r\n")


@dataclass(frozen=True, eq=False)
class Scheme:
    """``table[a, b]`` scores two letter codes. A gap of length L costs open + L · extend."""

    table: Array
    gap_open: int
    gap_extend: int

    @classmethod
    def of(cls, scores: Array, gap_open: int, gap_extend: int) -> "Scheme":
        table = np.full((len(scores), PADDING + 1), -128, np.int8)
        table[:, : len(scores)] = scores
        costs = {"gap_open": gap_open, "gap_extend": gap_extend}
        return cls(table, *(check_count(name, cost, 0, 10_000) for name, cost in costs.items()))

    @cached_property
    def spread(self) -> Array:
        return spread_tables(self.table)


def named_scores(name: str, letters: str) -> Array:
    """A standard matrix over the given letters."""
    from scoring_matrices import ScoringMatrix

    known = {title.upper(): title for title in ScoringMatrix.BUILTIN_MATRICES}
    if name.upper() not in known:
        raise ValueError(f"no matrix is called {name!r}; choose from {', '.join(sorted(known))}")
    matrix = ScoringMatrix.from_name(known[name.upper()])
    scores = np.array(matrix)
    if not (matrix.is_integer() and matrix.is_symmetric() and np.abs(scores).max() < 128):
        raise ValueError(f"{name} is not a symmetric matrix of small whole numbers")
    if missing := set(letters) - set(matrix.alphabet) - set("BZX*N"):
        raise ValueError(f"{name} has no score for {min(missing)!r}: is the alphabet right?")
    # A matrix without ambiguity codes gets -1 for them.
    places = [matrix.alphabet.find(letter) for letter in letters]
    return np.pad(scores, (0, 1), constant_values=-1)[np.ix_(places, places)]


def base_scores(match: int, mismatch: int) -> Array:
    check_count("match", match, 1, 127)
    check_count("mismatch", mismatch, -127, 0)
    scores = np.full((len(BASES), len(BASES)), mismatch)
    np.fill_diagonal(scores[:-1, :-1], match)
    return scores


def clean(sequences: list[str]) -> Ragged:
    """Code points, without alignment gaps, spaces or a final stop."""
    points = Ragged.from_strings([text.translate(_IGNORED).removesuffix("*") for text in sequences])
    if points.lengths.min() == 0:
        raise ItemError(int(points.lengths.argmin()), "is an empty sequence")
    if (longest := points.lengths.max()) > MAX_LENGTH:
        raise ItemError(
            int(points.lengths.argmax()), f"has {longest:,} letters; the limit is {MAX_LENGTH:,}"
        )
    return points


def recognize(points: Ragged) -> str:
    """The alphabet: "dna" if all letters are IUPAC bases and most are unambiguous."""
    counts = np.bincount(points.values, minlength=128)

    def total(letters: str) -> int:
        return counts[[ord(letter) for letter in letters + letters.lower()]].sum()

    plain, ambiguous = total(BASES + "U"), total(AMBIGUOUS_BASES + "X")
    return "dna" if plain > 4 * ambiguous and not total("EFILPQ") else "protein"


def to_codes(points: Ragged, alphabet: str) -> Ragged:
    """Letter codes. For DNA the values go on with each sequence's reverse complement."""
    letters, others = (
        (AMINO_ACIDS, "UOJ") if alphabet == "protein" else (BASES, AMBIGUOUS_BASES + "X")
    )
    spellings = {letter: code for code, letter in enumerate(letters)}
    spellings |= dict.fromkeys(others, spellings["X" if alphabet == "protein" else "N"])
    spellings.setdefault("U", spellings["T"])
    table = np.full(129, _INVALID, np.uint8)
    for letter, code in spellings.items():
        table[[ord(letter), ord(letter.lower())]] = code
    codes = table.take(points.values, mode="clip")
    if codes.max() == _INVALID:
        at = int(codes.argmax())
        item = int(points.starts.searchsorted(at, "right")) - 1
        raise ItemError(
            item,
            f"has {chr(points.values[at])!r} at position {at - points.starts[item] + 1}, "
            f"which is no {alphabet} letter",
        )
    if alphabet == "protein":
        if np.isin(points.values[codes == spellings["X"]] | 32, list(b"uoj")).any():
            warnings.warn("U, O and J are scored as X", stacklevel=2)
        return Ragged(codes, points.starts, points.lengths)
    backwards = np.array([3, 2, 1, 0, 4], np.uint8)[codes[::-1]]
    return Ragged(np.concatenate([codes, backwards]), points.starts, points.lengths)


def reverse_complement(sequences: Ragged) -> Ragged:
    ends = sequences.starts + sequences.lengths
    return Ragged(sequences.values, len(sequences.values) - ends, sequences.lengths)
