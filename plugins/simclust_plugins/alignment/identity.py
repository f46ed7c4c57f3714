"""Identity and coverage of the best local alignment, by tracing it back."""

from typing import Any

import numpy as np

from simclust.similarity import Array, kernel

_FROM_PAIR, _FROM_ACROSS, _FROM_DOWN, _ACROSS_GOES_ON, _DOWN_GOES_ON = 1, 2, 3, 4, 8
FIRST_MARGIN = 8


@kernel
def self_scores(sequences: Any, table: Array) -> Array:
    """Each sequence's best stretch against itself."""
    values, starts, lengths = sequences
    scores = np.zeros(len(starts), np.int64)
    for item in range(len(starts)):
        running = 0
        for letter in values[starts[item] : starts[item] + lengths[item]]:
            running = max(0, running + table[letter, letter])
            scores[item] = max(scores[item], running)
    return scores


@kernel
def trace_pairs(
    a: Any, b: Any, scores: Array, table: Array, opening: int, extension: int, coverage: float
) -> Array:
    """For pairs of known score: identical columns / all columns, or 0 for too little coverage.

    An alignment that strays further from the diagonal than the uncovered share counts as that.
    """
    out = np.zeros(len(scores))
    for pair in range(len(scores)):
        x, y = (
            a[0][a[1][pair] : a[1][pair] + a[2][pair]],
            b[0][b[1][pair] : b[1][pair] + b[2][pair]],
        )
        if _comes_after(x, y):  # equal alignments may differ in identity: always pick the same
            x, y = y, x
        # The score is known, so a band that reaches it holds an optimal alignment.
        widest = min(len(x), FIRST_MARGIN + int((1 - coverage) * len(y)))
        offset = min(FIRST_MARGIN, widest)
        moves, end_i, end_j = _fill(x, y, offset, scores[pair], table, opening, extension)
        while end_i == 0 and offset < widest:
            offset = min(5 * offset, widest)
            moves, end_i, end_j = _fill(x, y, offset, scores[pair], table, opening, extension)
        i, j, state, columns, same = end_i, end_j, 0, 0, 0
        while i > 0 and max(1, i - offset) <= j <= i + len(y) - len(x) + offset:
            move = moves[i - 1, j - max(1, i - offset)]
            state = state or move & 3
            if state == 0:
                break
            columns += 1
            if state == _FROM_PAIR:
                same += x[i - 1] == y[j - 1]
                i, j, state = i - 1, j - 1, 0
            elif state == _FROM_ACROSS:
                j, state = j - 1, state if move & _ACROSS_GOES_ON else 0
            else:
                i, state = i - 1, state if move & _DOWN_GOES_ON else 0
        if min((end_i - i) / len(x), (end_j - j) / len(y)) >= coverage:
            out[pair] = same / max(columns, 1)
    return out


@kernel
def _comes_after(x: Array, y: Array) -> bool:
    if len(x) != len(y):
        return len(x) > len(y)
    for at in range(len(x)):
        if x[at] != y[at]:
            return x[at] > y[at]
    return False


@kernel
def _fill(
    x: Array, y: Array, margin: int, score: int, table: Array, opening: int, extension: int
) -> tuple[Array, Any, Any]:
    """Moves within ``margin`` of the diagonals from corner to corner, y being the longer, and
    the first cell that has the score, counted from 1; or 0 if the band is too narrow."""
    moves = np.empty((len(x), min(len(y), len(y) - len(x) + 2 * margin + 1)), np.uint8)
    above, down = np.zeros(len(y) + 1, np.int64), np.zeros(len(y) + 1, np.int64)
    for i in range(1, len(x) + 1):
        low, high = max(1, i - margin), min(len(y), i + len(y) - len(x) + margin)
        letter, corner, left, across, top = x[i - 1], above[low - 1], 0, 0, 0
        for j in range(np.uintp(low), np.uintp(high + 1)):
            paired, corner = corner + table[letter, y[j - np.uintp(1)]], above[j]
            move = _ACROSS_GOES_ON * (across - extension > left - opening)
            move |= _DOWN_GOES_ON * (down[j] - extension > corner - opening)
            across = max(across - extension, left - opening)
            down[j] = falling = max(down[j] - extension, corner - opening)
            above[j] = left = max(paired, falling, 0, across)
            source = 1 + (paired != left) * (1 + (across != left))
            moves[i - 1, j - np.uintp(low)], top = move | source * (left > 0), max(top, left)
        if top >= score:
            return moves, i, low + above[low : high + 1].argmax()
    return moves, 0, 0
