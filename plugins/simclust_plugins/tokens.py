"""Counts words or character n-grams. Terms go by 64-bit hashes, so no strings are built."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.similarity import Array, Ragged, kernel

GAP, LETTER, UNSPACED = 0, 1, 2
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


@dataclass(frozen=True)
class TermCounts:
    """A CSR matrix of texts by terms, with each term's hash and its first occurrence."""

    counts: Any
    hashes: Array
    spellings: Ragged

    def spell(self, term: int) -> str:
        return " ".join(self.spellings[term].tobytes().decode("utf-32-le", "replace").split())


def count_words(texts: list[str], low: int = 1, high: int = 1) -> TermCounts:
    """Runs of ``low`` to ``high`` words, ignoring case.

    Scripts that are written without spaces give overlapping pairs of characters as words.
    """
    points = Ragged.from_strings([unicodedata.normalize("NFKC", text).casefold() for text in texts])
    present = np.zeros(0x110000, np.uint8)
    present[points.values] = 1
    kinds = np.zeros_like(present)
    for point in np.flatnonzero(present).tolist():
        kinds[point] = _kind(chr(point))
    return _count(points, kinds, low, high)


def count_characters(texts: list[str], low: int, high: int) -> TermCounts:
    """Runs of ``low`` to ``high`` characters. A shorter text is one term."""
    return _count(Ragged.from_strings(texts), np.empty(0, np.uint8), low, high)


def columns_in(vocabulary: Array, hashes: Array) -> Array:
    """Each hash's place in the vocabulary, or -1."""
    if len(vocabulary) == 0:
        return np.full(len(hashes), -1)
    order = np.argsort(vocabulary)
    places = order[np.minimum(vocabulary.searchsorted(hashes, sorter=order), len(order) - 1)]
    return np.where(vocabulary[places] == hashes, places, -1)


def _kind(character: str) -> int:
    if character != "_" and unicodedata.category(character)[0] not in "LNM":
        return GAP
    return UNSPACED if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else LETTER


def _count(points: Ragged, kinds: Array, low: int, high: int) -> TermCounts:
    from scipy.sparse import csr_array

    starts, terms, counts, found = _count_runs(*points.arrays, kinds, low, high)
    matrix = csr_array((counts, terms, starts), shape=(len(points), max(1, len(found))))
    hashes = found[:, 0].copy() if len(found) else np.zeros(1, np.int64)
    return TermCounts(matrix, hashes, Ragged(points.values, found[:, 1], found[:, 2]))


@kernel
def _split(text: Array, kinds: Array, units: Array) -> int:
    """Write (hash, start, end) of each word or, without ``kinds``, of each character."""
    count = at = 0
    while at < len(text):
        start, end, at = at, at + 1, at + 1
        kind = kinds[text[start]] if len(kinds) else GAP
        if kind == LETTER:
            while end < len(text) and kinds[text[end]] == LETTER:
                end += 1
            at = end
        elif kind == UNSPACED and end < len(text) and kinds[text[end]] == UNSPACED:
            end += 1
        elif len(kinds) and (kind == GAP or (start and kinds[text[start - 1]] == UNSPACED)):
            continue
        code = 0
        for place in range(start, end):
            code = _mix(code, text[place])
        units[count, 0], units[count, 1], units[count, 2] = code, start, end
        count += 1
    return count


@kernel
def _mix(code: int, part: int) -> int:
    code = (code + part + 1) * -0x61C8864680B583EB
    return code ^ ((code >> 29) & 0x7FFFFFFFF)


@kernel
def _place(table: Array, found: Array, code: int) -> int:
    at = code & (len(table) - 1)
    while table[at] >= 0 and found[table[at], 0] != code:
        at = (at + 1) & (len(table) - 1)
    return at


@kernel
def _count_runs(
    values: Array, starts: Array, lengths: Array, kinds: Array, low: int, high: int
) -> tuple[Array, Array, Array, Array]:
    units = np.empty((lengths.max() + 1, 3), np.int64)
    found = np.empty((0, 4), np.int64)  # a term's hash, start, length and latest entry
    table = np.full(1, -1, np.int32)
    terms, counts = np.empty(0, np.int32), np.empty(0, np.float64)
    row_starts = np.zeros(len(starts) + 1, np.int64)
    known = filled = 0
    for row in range(len(starts)):
        count = _split(values[starts[row] : starts[row] + lengths[row]], kinds, units)
        most = count * (high - low + 1)
        if filled + most > len(terms):
            terms = np.concatenate((terms, np.empty(filled + most, np.int32)))
            counts = np.concatenate((counts, np.empty(filled + most)))
        if known + most > len(found):
            found = np.concatenate((found, np.empty((known + most, 4), np.int64)))
            table = np.full(1 << int(np.log2(len(found)) + 2), -1, np.int32)
            for term in range(known):
                table[_place(table, found, found[term, 0])] = term
        for first in range(count):
            code = 0
            for last in range(first, min(count, first + high)):
                code = _mix(code, units[last, 0])
                if last - first + 1 < min(low, count):
                    continue
                at = _place(table, found, code)
                if table[at] < 0:
                    table[at], found[known, 0], found[known, 3] = known, code, -1
                    found[known, 1] = starts[row] + units[first, 1]
                    found[known, 2] = units[last, 2] - units[first, 1]
                    known += 1
                term = table[at]
                if found[term, 3] < row_starts[row]:
                    found[term, 3], terms[filled], counts[filled] = filled, term, 0
                    filled += 1
                counts[found[term, 3]] += 1
        row_starts[row + 1] = filled
    return row_starts, terms[:filled], counts[:filled], found[:known]
