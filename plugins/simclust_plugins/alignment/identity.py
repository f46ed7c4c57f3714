"""Identity and coverage of the best local alignment, by tracing it back."""

from typing import Any

import numpy as np

from simclust.similarity import Array, kernel

_FROM_PAIR, _FROM_ACROSS, _FROM_DOWN, _ACROSS_GOES_ON, _DOWN_GOES_ON = 1, 2, 3, 4, 8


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
def trace_pairs(a: Any, b: Any, scores: Array, table: Array, opening: int, extension: int) -> Array:
    """For pairs of known score: (identical columns / all columns, the lower coverage)."""
    out = np.zeros((len(scores), 2))
    for pair in range(len(scores)):
        x, y = (
            a[0][a[1][pair] : a[1][pair] + a[2][pair]],
            b[0][b[1][pair] : b[1][pair] + b[2][pair]],
        )
        if _comes_after(x, y):  # equal alignments may differ in identity: always pick the same
            x, y = y, x
        moves, origins, end_i, end_j = _fill(x, y, scores[pair], table, opening, extension)
        i, j, state, columns, same = end_i, end_j, 0, 0, 0
        while i > 0 and j > 0:
            move = moves[origins[i + j] + i]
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
        out[pair, 0] = same / max(columns, 1)
        out[pair, 1] = min((end_i - i) / len(x), (end_j - j) / len(y))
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
def _fill(x: Array, y: Array, score: int, table: Array, opening: int, extension: int) -> Any:
    """Moves by anti-diagonals, whose cells are independent, up to the first that has the score.

    Cell (i, j), counted from 1, is ``moves[origins[i + j] + i]``.
    """
    moves, origins = np.empty(len(x) * len(y), np.uint8), np.zeros(len(x) + len(y) + 1, np.int64)
    best, across, down = np.zeros((3, 3, len(x) + 1), np.int32)
    rows, backwards = x.astype(np.uint32) * np.uint32(table.shape[1]), y[::-1].astype(np.uint32)
    flat, gains, filled = table.ravel().astype(np.int32), np.empty(len(x), np.int32), 0
    for total in range(2, len(x) + len(y) + 1):
        low, high = max(1, total - len(y)), min(len(x), total - 1) + 1
        now, last, before = total % 3, (total - 1) % 3, (total - 2) % 3
        first, second, corner = (
            rows[low - 1 :],
            backwards[len(y) - total + low :],
            best[before, low - 1 :],
        )
        for at in range(high - low):
            gains[at] = corner[at] + flat[first[at] + second[at]]
        out = moves[filled : filled + high - low]
        out[:] = 0
        _gap(
            best[last, low:],
            across[last, low:],
            opening,
            extension,
            across[now, low:],
            out,
            _ACROSS_GOES_ON,
        )
        _gap(
            best[last, low - 1 :],
            down[last, low - 1 :],
            opening,
            extension,
            down[now, low:],
            out,
            _DOWN_GOES_ON,
        )
        origins[total], filled = filled - low, filled + high - low
        if _choose(gains, across[now, low:], down[now, low:], best[now, low:], out) >= score:
            i = low + best[now, low:high].argmax()
            return moves, origins, i, total - i
    return moves, origins, 0, 0


@kernel
def _gap(
    best: Array, gap: Array, opening: int, extension: int, out: Array, moves: Array, flag: int
) -> None:
    for at in range(len(moves)):
        opened, longer = np.int32(best[at] - opening), np.int32(gap[at] - extension)
        out[at] = max(opened, longer)
        moves[at] |= np.uint8(flag if longer > opened else 0)


@kernel
def _choose(paired: Array, across: Array, down: Array, out: Array, moves: Array) -> int:
    top = np.int32(0)
    for at in range(len(moves)):
        gapped = max(across[at], down[at])
        here = max(paired[at], gapped, np.int32(0))
        gap = _FROM_ACROSS if across[at] >= down[at] else _FROM_DOWN
        move = _FROM_PAIR if paired[at] >= gapped else gap
        moves[at] |= np.uint8(move if here > 0 else 0)
        out[at], top = here, max(top, here)
    return top
