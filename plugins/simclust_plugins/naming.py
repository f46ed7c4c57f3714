"""Names for groups of items, from the terms that set them apart."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np

from simclust.similarity import Array
from simclust_plugins.stop_words import ENGLISH
from simclust_plugins.tokens import count_words

TERMS_A_NAME = 4
CHARACTERS_A_TEXT = 3000
LONGEST_WORD = 30
GROUPS_A_BATCH = 256
_SEQUENCE = re.compile(r"[A-Z*.-]{12,}|[acgtun]{12,}")


def distinctive_terms(texts: Iterable[str], groups: list[Array]) -> list[str]:
    """For each group of positions in ``texts``, a few words that are common in it and rare outside.

    Groups may overlap. One with no such word gets "", as do biological sequences.

    Examples
    --------
    >>> distinctive_terms(["red cat", "old cat", "red bus", "a bus"], [[0, 1], [2, 3]])
    ['cat', 'bus']
    """
    openings = [text[:CHARACTERS_A_TEXT] for text in texts]
    openings = ["" if _SEQUENCE.fullmatch(text) else text for text in openings]
    if not any(openings):
        return [""] * len(groups)
    terms = count_words(openings)
    if terms.counts.nnz == 0:
        return [""] * len(groups)
    dull = np.isin(terms.hashes, count_words([" ".join(ENGLISH)]).hashes)
    dull |= terms.spellings.lengths > LONGEST_WORD
    terms.counts.data[dull[terms.counts.indices]] = 0
    terms.counts.eliminate_zeros()

    def spell(term: int) -> str:
        word = terms.spell(term)
        return "" if word.isdigit() or (len(word) == 1 and word.isascii()) else word

    return distinctive_columns(terms.counts, groups, spell)


def distinctive_columns(counts: Any, groups: list[Array], spell: Callable[[int], str]) -> list[str]:
    """Name groups of a CSR matrix's rows after columns; ``spell`` gives "" for one to pass over.

    A column held by a share p of the group and q of all rows scores p · ln(p / q), its part in
    the group's divergence from the whole. It must be held by two members, unless there is only one.
    """
    holds, spell = (counts != 0).astype(np.float32), cache(spell)
    overall = holds.sum(axis=0) / holds.shape[0]
    names = []
    for size, columns, holders in _tallies(holds, groups):
        shared = holders >= min(2, size)
        columns, share = columns[shared], holders[shared] / size
        # The small constant lets a group of everything be named after its commonest columns.
        scores = share * (np.log(share / overall[columns]) + 0.05)
        strong = np.flatnonzero(scores > scores.max(initial=0) / 5)
        best = columns[strong[np.lexsort((columns[strong], -scores[strong]))]]
        names.append(_joined(map(spell, best[: 10 * TERMS_A_NAME].tolist())))
    return names


def _tallies(holds: Any, groups: list[Array]) -> Iterator[tuple[int, Array, Array]]:
    """Each group's size, the columns that it holds, and how many members hold each."""
    from scipy.sparse import csr_array

    for first in range(0, len(groups), GROUPS_A_BATCH):
        batch = groups[first : first + GROUPS_A_BATCH]
        sizes, members = [len(group) for group in batch], np.concatenate(batch).astype(np.intp)
        membership = np.ones(len(members), np.float32), members, np.cumsum([0, *sizes])
        sums = csr_array(membership, shape=(len(batch), holds.shape[0])) @ holds
        for size, start, end in zip(sizes, sums.indptr, sums.indptr[1:], strict=False):
            yield size, sums.indices[start:end], sums.data[start:end]


def _joined(words: Iterable[str]) -> str:
    kept: list[str] = []
    for word in filter(None, words):
        if not any(_same_stem(word, other) for other in kept):
            kept.append(word)
            if len(kept) == TERMS_A_NAME:
                break
    return ", ".join(kept)


def _same_stem(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return long.startswith(short) and long[len(short) :] in ("s", "es", "d", "ed", "ing")
