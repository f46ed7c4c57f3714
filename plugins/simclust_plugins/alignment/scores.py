"""Exact Smith-Waterman scores, with one target sequence in each vector lane.

A job is a batch of targets and the queries to run against it. Scores are first found in 8 bits;
those that saturate are batched again in 16. What is left, and batches too thin to pay, are aligned
one pair at a time.
"""

from typing import Any

import numpy as np

from simclust.similarity import Array, Ragged, kernel
from simclust_plugins.alignment.scheme import PADDING, Scheme
from simclust_plugins.alignment.simd import (
    WIDTH,
    add_saturating,
    aligned_empty,
    exceeding,
    larger,
    load,
    look_up,
    splat,
    store,
    subtract,
)
from simclust_plugins.alignment.striped import SATURATED, in_enough_bits, score_singly, sequence

# Cycles for each letter of the query: a batch's column, and a single pair's vector and its row.
BATCH_COLUMN, SINGLE_VECTOR, SINGLE_ROW = 2.5, 4, 50
FEW_TARGETS = 4


def score_tile(scheme: Scheme, a: Ragged, b: Ragged, mirror: bool, *, whole: bool = True) -> Array:
    """Every query in ``a`` against every target in ``b``; with ``mirror`` they are the same.

    Unless ``whole``, high scores are left as SATURATED.
    """
    # Lanes are padded to their longest target, so the side whose lengths vary less fills them.
    if (
        np.ptp(a.lengths) * b.lengths.sum() < np.ptp(b.lengths) * a.lengths.sum()
        and len(a) >= WIDTH
    ):
        return score_tile(scheme, b, a, False, whole=whole).T
    rows, columns = np.argsort(a.lengths, kind="stable"), np.argsort(b.lengths, kind="stable")
    mirror = mirror and bool((np.diff(rows) > 0).all())
    scores: Array = np.full((len(a), len(b)), SATURATED, np.int32)
    scores, precisions = np.tril(scores) if mirror else scores, _precisions(scheme)
    if max(scores.shape) > FEW_TARGETS:
        _run_tile(a.arrays, b.arrays, columns, mirror, _setting(scheme, precisions[0]), scores)
    rows, columns = np.nonzero(scores == SATURATED)
    if whole and len(rows):
        scores[rows, columns] = score_pairs(scheme, a, b, rows, columns, precisions[1:])
    return np.tril(scores) + np.tril(scores, -1).T if mirror else scores


def score_pairs(
    scheme: Scheme, a: Ragged, b: Ragged, rows: Array, columns: Array, precisions: Any = None
) -> Array:
    """Scattered pairs. Those that share a query share the lanes."""
    scores: Array = np.full(len(rows), SATURATED, np.int32)
    pending = np.lexsort((-b.lengths[columns], rows))
    for precision in _precisions(scheme) if precisions is None else precisions:
        if len(pending):
            found = np.empty(len(pending), np.int32)
            setting = _setting(scheme, precision)
            _run_pairs(a.arrays, b.arrays, rows[pending], columns[pending], setting, found)
            scores[pending] = found
            pending = pending[found == SATURATED]
    first, second = a[rows[pending]], b[columns[pending]]
    scores[pending] = in_enough_bits(
        lambda pairs, setting: score_singly(first[pairs].arrays, second[pairs].arrays, setting),
        scheme,
        len(pending),
    )
    return scores


def _precisions(scheme: Scheme) -> list[Any]:
    return [np.int8, np.int16][scheme.gap_open + scheme.gap_extend > 64 :]


def _setting(scheme: Scheme, precision: Any) -> tuple[Any, ...]:
    # Zero sits just far enough above the lowest number that subtracting a gap cannot wrap.
    opening, limits = scheme.gap_open + scheme.gap_extend, np.iinfo(precision)
    costs = np.array([limits.min + opening, opening, scheme.gap_extend, limits.max], precision)
    return scheme.spread, len(scheme.table), costs


@kernel
def fill_profile(codes: Array, columns: int, tables: Array, letters: int, profile: Array) -> None:
    """For each column of lane codes and each letter, the vector of substitution scores."""
    lanes = WIDTH // profile.itemsize
    for column in range(columns):
        for letter in range(letters):
            scores = look_up(profile, tables, letter, codes, column * WIDTH)
            store(profile, ((column // 4 * letters + letter) * 4 + column % 4) * lanes, scores)


@kernel
def _buffers(a: Any, b: Any, setting: Any) -> tuple[Array, Array, Array, Array]:
    _, letters, costs = setting
    lanes, columns = WIDTH // costs.itemsize, b[2].max() + 4
    return (
        np.empty(columns * WIDTH, np.uint8),
        aligned_empty(columns * letters * lanes, costs),
        aligned_empty(2 * a[2].max() * lanes, costs),
        aligned_empty(lanes, costs),
    )


@kernel
def _load_batch(b: Any, targets: Array, setting: Any, buffers: Any) -> int:
    """Build the targets' profile; return its length in groups of four columns."""
    codes, groups = buffers[0], (b[2][targets].max() + 3) // 4
    codes[: 4 * groups * WIDTH] = PADDING
    for lane, target in enumerate(targets):
        letters = sequence(b, target)
        for column in range(len(letters)):
            codes[column * WIDTH + lane] = letters[column]
    fill_profile(codes, 4 * groups, setting[0], setting[1], buffers[1])
    return groups


@kernel
def _cell(diagonal: Any, score: Any, across: Any, down: Any, best: Any, costs: Any) -> Any:
    zero, opening, extension = costs
    here = larger(larger(add_saturating(diagonal, score), down), across)
    opened = larger(subtract(here, opening), zero)  # the gap states carry the floor at zero
    across = larger(subtract(across, extension), opened)
    return here, across, larger(subtract(down, extension), opened), larger(best, here)


@kernel
def _align(query: Array, groups: int, setting: Any, buffers: Any, out: Array) -> None:
    """One query against the loaded batch. Each pass down the query advances four columns."""
    _, letters, numbers = setting
    _, profile, state, bests = buffers
    lanes = WIDTH // numbers.itemsize
    zero = best = splat(numbers, numbers[0])
    costs = zero, splat(numbers, numbers[1]), splat(numbers, numbers[2])
    for row in range(2 * len(query)):
        store(state, row * lanes, zero)
    nearly_full, used = splat(numbers, numbers[3] - 1), ~np.uint64(0) >> np.uint64(64 - len(out))
    for group in range(groups):
        if exceeding(best, nearly_full) == used:
            break
        corner = h0 = h1 = h2 = f0 = f1 = f2 = f3 = zero
        for row in range(len(query)):
            at, slot = (group * letters + query[row]) * 4 * lanes, 2 * row * lanes
            left, gap = load(state, slot), load(state, slot + lanes)
            n0, gap, f0, best = _cell(corner, load(profile, at), gap, f0, best, costs)
            n1, gap, f1, best = _cell(h0, load(profile, at + lanes), gap, f1, best, costs)
            n2, gap, f2, best = _cell(h1, load(profile, at + 2 * lanes), gap, f2, best, costs)
            n3, gap, f3, best = _cell(h2, load(profile, at + 3 * lanes), gap, f3, best, costs)
            store(state, slot, n3)
            store(state, slot + lanes, gap)
            corner, h0, h1, h2 = left, n0, n1, n2
    store(bests, 0, best)
    for lane in range(len(out)):
        out[lane] = SATURATED if bests[lane] == numbers[3] else np.int64(bests[lane]) - numbers[0]


@kernel
def _run_tile(a: Any, b: Any, order: Array, mirror: bool, setting: Any, out: Array) -> None:
    buffers, lanes = _buffers(a, b, setting), WIDTH // setting[2].itemsize
    found = np.empty(lanes, np.int32)
    for first in range(0, len(order), lanes):
        targets = order[first : first + lanes]
        groups = _load_batch(b, targets, setting, buffers)
        for row in range(first if mirror else 0, len(out)):
            # On the diagonal, targets longer than the query are done the other way round.
            needed = min(groups, (a[2][row] + 3) // 4) if mirror else groups
            _align(sequence(a, row), needed, setting, buffers, found)
            for lane, target in enumerate(targets):
                out[row, target] = 0 if mirror and target > row else found[lane]


@kernel
def _run_pairs(a: Any, b: Any, rows: Array, columns: Array, setting: Any, out: Array) -> None:
    buffers = _buffers((a[0], a[1], a[2][rows]), (b[0], b[1], b[2][columns]), setting)
    lanes, first = WIDTH // setting[2].itemsize, 0
    while first < len(rows):
        row, last = rows[first], first + 1
        while last < min(len(rows), first + lanes) and rows[last] == row:
            last += 1
        lengths = b[2][columns[first:last]]
        singly = SINGLE_VECTOR * lengths.sum() / (WIDTH // 2) + SINGLE_ROW * len(lengths)
        if singly < BATCH_COLUMN * lengths[0]:
            out[first], last = SATURATED, first + 1  # the rest are shorter, and may yet pay
        else:
            groups = _load_batch(b, columns[first:last], setting, buffers)
            _align(sequence(a, row), groups, setting, buffers, out[first:last])
        first = last
