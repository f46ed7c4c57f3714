"""Smith-Waterman for one pair at a time, where too few pairs share a query to fill the lanes.

Each lane holds a stretch of the second sequence (Farrar 2007). A gap that runs on into the next
stretch is not written into the row: it is kept as one carried vector, and applied on reading.
A row is that vector, and then the best scores at each place in a stretch.
"""

from typing import Any

import numpy as np

from simclust.similarity import Array, kernel
from simclust_plugins.alignment.scheme import PADDING, Scheme
from simclust_plugins.alignment.simd import (
    WIDTH,
    add_saturating,
    aligned_empty,
    decaying_maximum,
    larger,
    largest,
    load,
    look_up,
    shifted,
    splat,
    store,
    subtract_to_zero,
)

SATURATED = -1


def in_enough_bits(run: Any, scheme: Scheme, count: int) -> Array:
    """The scores that ``run(pairs, setting)`` gives in 16 bits or, where those saturate, in 32."""
    scores: Array = np.full(count, SATURATED, np.int32)
    for precision in (np.int16, np.int32):
        if len(pending := np.flatnonzero(scores == SATURATED)):
            costs = [
                scheme.gap_open + scheme.gap_extend,
                scheme.gap_extend,
                np.iinfo(precision).max,
            ]
            setting = scheme.spread, scheme.table, np.array(costs, precision)
            scores[pending] = run(pending, setting)
    return scores


@kernel
def sequence(sequences: Any, item: int) -> Array:
    values, starts, lengths = sequences
    return values[starts[item] : starts[item] + lengths[item]]


@kernel
def row_size(length: int, like: Array) -> int:
    lanes = WIDTH // like.itemsize
    return (1 + -(-length // lanes)) * lanes


@kernel
def striped_profile(y: Array, setting: Any) -> Array:
    """For each letter and each place in a stretch, the vector of substitution scores."""
    tables, table, costs = setting
    lanes = WIDTH // costs.itemsize
    stretch = -(-len(y) // lanes)
    codes = np.full(stretch * WIDTH, PADDING, np.uint8)
    for lane in range(lanes):
        for place, letter in enumerate(y[lane * stretch : (lane + 1) * stretch]):
            codes[place * WIDTH + lane] = letter
    profile = aligned_empty(len(table) * stretch * lanes, costs)
    for letter in range(len(table)):
        for place in range(stretch):
            scores = look_up(profile, tables, letter, codes, place * WIDTH)
            store(profile, (letter * stretch + place) * lanes, scores)
    return profile


@kernel
def fill_rows(
    x: Array, profile: Array, setting: Any, downs: Array, rows: Array, step: int, tops: Array
) -> None:
    """From the row at the start of ``rows``, write one for each letter of x, ``step`` further on.

    With a step of 0 they overwrite each other. ``downs`` holds the latest row's scores that end in
    a gap from above, and ``tops`` gets each row's best score.
    """
    _, table, costs = setting
    lanes, width = WIDTH // costs.itemsize, len(profile) // len(table)
    zero, opening, extension = splat(costs, 0), splat(costs, costs[0]), splat(costs, costs[1])
    over_stretch = splat(costs, min(width // lanes * costs[1], costs[2]))
    to_last = splat(costs, min((width // lanes - 1) * costs[1], costs[2]))
    carried = load(rows, 0)
    for i in range(len(x)):
        old, new, scores = i * step + lanes, (i + 1) * step + lanes, x[i] * width
        last = load(rows, old + width - lanes)
        corner = shifted(larger(last, subtract_to_zero(carried, to_last)))
        across = top = zero
        for at in range(0, width, lanes):
            above = larger(load(rows, old + at), carried)
            down = subtract_to_zero(load(downs, at), extension)
            down = larger(down, subtract_to_zero(above, opening))
            here = larger(add_saturating(corner, load(profile, scores + at)), down)
            store(rows, new + at, larger(here, across))
            store(downs, at, down)
            across = larger(subtract_to_zero(across, extension), subtract_to_zero(here, opening))
            corner, top, carried = above, larger(top, here), subtract_to_zero(carried, extension)
        carried = decaying_maximum(shifted(across), over_stretch)
        store(rows, new - lanes, carried)
        tops[i] = largest(top)


@kernel
def cell(rows: Array, size: int, row: int, column: int, extension: int) -> int:
    """The best score of an alignment that ends here."""
    if column < 0:
        return 0
    lanes = WIDTH // rows.itemsize
    lane, place = divmod(column, size // lanes - 1)
    at = row * size + (1 + place) * lanes + lane
    return max(rows[at], rows[row * size + lane] - place * extension)


@kernel
def score_singly(a: Any, b: Any, setting: Any) -> Array:
    """The score of each sequence of ``a`` against the one at the same place in ``b``."""
    costs, scores = setting[2], np.empty(len(a[1]), np.int32)
    for pair in range(len(scores)):
        x, y = sequence(a, pair), sequence(b, pair)
        x, y = (x, y) if len(x) <= len(y) else (y, x)
        size, tops = row_size(len(y), costs), np.empty(len(x), np.int32)
        state = aligned_empty(2 * size, costs)
        state[:] = 0
        fill_rows(x, striped_profile(y, setting), setting, state, state[size:], np.intp(0), tops)
        scores[pair] = SATURATED if tops.max() == costs[2] else tops.max()
    return scores
