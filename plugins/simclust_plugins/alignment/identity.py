"""Identity and coverage of the best local alignment, by tracing it back."""

from typing import Any

import numpy as np

from simclust.similarity import Array, Ragged, kernel
from simclust_plugins.alignment.scheme import Scheme
from simclust_plugins.alignment.simd import aligned_empty
from simclust_plugins.alignment.striped import (
    SATURATED,
    cell,
    fill_rows,
    in_enough_bits,
    row_size,
    sequence,
    striped_profile,
)

HELD_BYTES = 1 << 21  # of rows; earlier ones are computed again from checkpoints


def identities(
    scheme: Scheme, a: Ragged, b: Ragged, least: Array, coverage: float
) -> tuple[Array, Array]:
    """For ``a[i]`` and ``b[i]``: the score, and identical columns over all columns.

    The identity is 0 if the score is under ``least[i]``, or the alignment covers too little.
    """
    shares = np.zeros(len(a))

    def run(pairs: Array, setting: Any) -> Array:
        scores, shares[pairs] = _align_pairs(
            a[pairs].arrays, b[pairs].arrays, least[pairs], float(coverage), setting, HELD_BYTES
        )
        return scores

    return in_enough_bits(run, scheme, len(a)), shares


@kernel
def self_scores(sequences: Any, table: Array) -> Array:
    """Each sequence's best stretch against itself."""
    scores = np.zeros(len(sequences[1]), np.int64)
    for item in range(len(scores)):
        running = best = 0
        for letter in sequence(sequences, item):
            running = max(0, running + table[letter, letter])
            best = max(best, running)
        scores[item] = best
    return scores


@kernel
def _align_pairs(
    a: Any, b: Any, least: Array, coverage: float, setting: Any, held_bytes: int
) -> tuple[Array, Array]:
    scores, shares, costs = np.empty(len(least), np.int32), np.zeros(len(least)), setting[2]
    state = aligned_empty(0, costs)
    for pair in range(len(least)):
        x, y = sequence(a, pair), sequence(b, pair)
        if _comes_after(x, y):  # equal alignments may differ in identity: always pick the same
            x, y = y, x
        size, profile = row_size(len(y), costs), striped_profile(y, setting)
        block = min(len(x), max(held_bytes // (size * costs.itemsize), int(len(x) ** 0.5)))
        if len(state) < (block + 2) * size:
            state = aligned_empty((block + 2) * size, costs)
        checkpoints = np.zeros((-(-len(x) // block), 2 * size), costs.dtype)
        tops = np.empty(len(x), np.int32)
        for number in range(len(checkpoints)):
            if number:
                _copy(state, checkpoints[number])
            # Only the last block is still there when the trace starts.
            step = size if number == len(checkpoints) - 1 else 0
            _fill_block(x, number, block, profile, setting, checkpoints, state, step, tops)
        end = tops.argmax()
        scores[pair] = SATURATED if tops[end] == costs[2] else tops[end]
        if scores[pair] >= least[pair] and (end + 1) / len(x) >= coverage:
            shares[pair] = _trace(x, y, block, profile, setting, checkpoints, state, tops, coverage)
    return scores, shares


@kernel
def _copy(source: Array, target: Array) -> None:
    for at in range(min(len(source), len(target))):  # far quicker than Numba's slice assignment
        target[at] = source[at]


@kernel
def _fill_block(
    x: Array, number: int, block: int, profile: Array, setting: Any, checkpoints: Array,
    state: Array, step: int, tops: Array,
) -> None:  # fmt: skip
    """``state`` is the scores of gaps from above, and then the rows."""
    _copy(checkpoints[number], state)
    first, rows = number * block, state[checkpoints.shape[1] // 2 :]
    fill_rows(x[first : first + block], profile, setting, state, rows, step, tops[first:])


@kernel
def _trace(
    x: Array, y: Array, block: int, profile: Array, setting: Any, checkpoints: Array,
    state: Array, tops: Array, coverage: float,
) -> float:  # fmt: skip
    """Walk back from the first best cell. A pair goes before a gap in x, that before one in y,
    and a short gap before a long one."""
    _, table, costs = setting
    opening, extension, size = np.int64(costs[0]), np.int64(costs[1]), checkpoints.shape[1] // 2
    rows = state[size:]
    end_i = i = int(tops.argmax())
    score, held = np.int64(tops[i]), len(checkpoints) - 1
    end_j = j = -1
    columns = same = 0
    falling = False
    while score > 0:
        if i < held * block:
            held = i // block
            _fill_block(x[: i + 1], held, block, profile, setting, checkpoints, state, size, tops)
        row = i - held * block + 1
        if end_j < 0:
            while cell(rows, size, row, j, extension) != score:
                j += 1
            end_j = j
            if (end_j + 1) / len(y) < coverage:
                return 0.0
        if falling:
            falling = cell(rows, size, row - 1, j, extension) - opening != score
            score += extension if falling else opening
            i, columns = i - 1, columns + 1
        elif cell(rows, size, row - 1, j - 1, extension) + table[x[i], y[j]] == score:
            score -= table[x[i], y[j]]
            same += x[i] == y[j]
            i, j, columns = i - 1, j - 1, columns + 1
        else:
            falling = True
            for gap in range(1, j + 1):
                before = score + opening + (gap - 1) * extension
                if before > tops[i]:
                    break
                if cell(rows, size, row, j - gap, extension) == before:
                    score, j, columns, falling = before, j - gap, columns + gap, False
                    break
    covered = min((end_i - i) / len(x), (end_j - j) / len(y))
    return same / max(columns, 1) if covered >= coverage else 0.0


@kernel
def _comes_after(x: Array, y: Array) -> bool:
    if len(x) != len(y):
        return len(x) > len(y)
    for at in range(len(x)):
        if x[at] != y[at]:
            return x[at] > y[at]
    return False
