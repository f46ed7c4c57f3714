"""Finds likely homologues without aligning all pairs.

Every position gets a key: the letter groups under a spaced seed. Sorting brings like positions
together, and within each run of the sorted positions all windows are compared without gaps, a
vector of them at a time. Runs have a fixed length, so the seed grows more specific with the data
and the time stays linear.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simclust.similarity import Array, Ragged, kernel
from simclust_plugins.alignment.scheme import AMINO_ACIDS, BASES, PADDING, Scheme
from simclust_plugins.alignment.scores import fill_profile
from simclust_plugins.alignment.simd import (
    WIDTH,
    add_saturating,
    aligned_empty,
    exceeding,
    larger,
    load,
    splat,
    store,
)

# Amino acids that often replace each other share a group.
GROUPS = ("ILVM", "FYW", "KR", "EQZ", "DNB", "ST", "A", "G", "P", "C", "H", "X*")
# Offsets from a position, most significant first. Steps of 3, 4 and 7 follow a helix's face.
PROTEIN_SEEDS = (
    (0, 1, 3, 4, -2, 7, -4),
    (0, 4, 7, -1, 2, -4, 5),
    (0, 2, -3, 3, 6, -5, 1),
    (0, 1, 2, -5, -1, 5, 8),
)
BASE_SEEDS = ((0, 1, 3, 4, 6, 7, -2, -3, -5, -6, 9, 10),)
WINDOW = 48
RUN = 512
KEPT = 64  # best partners of each sequence under each seed
_ZERO = -128


def find_candidates(
    scheme: Scheme, decay: float, strands: list[Ragged], count: int, run: Any
) -> Array:
    """For each sequence, up to ``count`` others with the best windows, best first; then -1."""
    n, nucleotides = len(strands[0]), len(scheme.table) == len(BASES)
    groups = np.arange(len(BASES)) if nucleotides else _amino_acid_groups()
    packed = [strand.packed() for strand in strands]
    margin = np.full(WINDOW, len(groups) - 1, np.uint8)
    letters = np.concatenate([margin, *(strand.values for strand in packed), margin])
    lengths = np.concatenate([strand.lengths for strand in packed])
    owners = np.repeat(np.arange(len(lengths), dtype=np.int32) % n, lengths)
    # A longer sequence has more windows, and so needs a better one to be as surprising.
    handicaps = np.round(np.log(strands[0].lengths) / decay).astype(np.int64)

    def search(seed: tuple[int, ...]) -> Array:
        keys = _keys(letters, groups, np.array(seed), len(owners))
        keys.sort()
        best = np.zeros((n, KEPT), np.int64)
        _compare_runs(keys, letters, owners, handicaps, scheme.spread, len(groups), best)
        return best

    found = np.hstack(
        run(search, BASE_SEEDS if nucleotides else PROTEIN_SEEDS[: 2 + count // KEPT * 2])
    )
    found.sort(axis=1)
    return _distinct_partners(found, count)


def _amino_acid_groups() -> Array:
    return np.array([[letter in group for group in GROUPS].index(True) for letter in AMINO_ACIDS])


@kernel
def _keys(letters: Array, groups: Array, seed: Array, count: int) -> Array:
    keys, base = np.empty(count, np.int64), groups.max() + 1
    for position in range(count):
        key = 0
        for offset in seed:
            key = key * base + groups[letters[WINDOW + position + offset]]
        keys[position] = key << 34 | position
    return keys


@kernel
def _compare_runs(
    keys: Array, letters: Array, owners: Array, handicaps: Array, tables: Array, alphabet: int,
    best: Array,
) -> None:  # fmt: skip
    """Fill ``best`` with entries ``(1000 + score - both handicaps) << 32 | partner``."""
    profile, found = aligned_empty(WINDOW * alphabet * WIDTH, tables), aligned_empty(WIDTH, tables)
    codes, needs = np.empty(WINDOW * WIDTH, np.uint8), np.empty(WIDTH, np.int8)
    lane_handicaps = np.zeros(WIDTH, np.int8)
    offsets, members = np.empty((RUN, WINDOW), np.uint16), np.empty(RUN, np.int64)
    floors = np.zeros(len(best), np.int64)  # the worst entry of each row
    for start in range(0, len(keys), RUN):
        positions = keys[start : start + RUN] & (2**34 - 1)
        for first in range(0, len(positions), WIDTH):
            lanes = min(WIDTH, len(positions) - first)
            codes[:], needs[:] = PADDING, 127
            for lane in range(lanes):
                owner = members[first + lane] = owners[positions[first + lane]]
                window = letters[positions[first + lane] + WINDOW // 2 :]
                for column in range(WINDOW):
                    codes[column * WIDTH + lane] = window[column]
                    offsets[first + lane, column] = (
                        column // 4 * alphabet + window[column]
                    ) * 4 + column % 4
                needs[lane], lane_handicaps[lane] = (
                    _need(floors[owner], handicaps[owner]),
                    handicaps[owner],
                )
            fill_profile(codes, WINDOW, tables, alphabet, profile)
            for row in range(0, first + lanes, 2):
                # Two rows at a time hide the latency of each one's running sum.
                other = min(row + 1, first + lanes - 1)
                sum0 = sum1 = top0 = top1 = splat(profile, _ZERO)
                for column in range(WINDOW):
                    sum0 = add_saturating(sum0, load(profile, offsets[row, column] * WIDTH))
                    sum1 = add_saturating(sum1, load(profile, offsets[other, column] * WIDTH))
                    top0, top1 = larger(top0, sum0), larger(top1, sum1)
                for item, top in ((members[row], top0), (members[other], top1)):
                    handicap = handicaps[item]
                    for_lanes = add_saturating(load(needs, 0), splat(needs, handicap))
                    need = splat(needs, _need(floors[item], handicap))
                    hits = exceeding(top, for_lanes)
                    hits |= exceeding(top, add_saturating(load(lane_handicaps, 0), need))
                    store(found, 0, top)
                    while hits:
                        lane = int(np.int64(trailing_zeros(hits)))
                        hits &= hits - np.uint64(1)
                        partner = members[first + lane] if lane < lanes else item
                        score = 1000 + found[lane] - _ZERO - handicap - handicaps[partner]
                        if partner != item and score << 32 | partner > floors[item]:
                            _keep(best, floors, item, score << 32 | partner)
                        if partner != item and score << 32 | item > floors[partner]:
                            _keep(best, floors, partner, score << 32 | item)


@kernel
def _need(floor: int, handicap: int) -> int:
    """What a window must exceed, less the partner's handicap, to enter a row."""
    return min(max((floor >> 32) - 1000 + handicap + _ZERO, _ZERO), 127)


@kernel
def _keep(best: Array, floors: Array, item: int, entry: int) -> None:
    floor = floors[item]
    same = lowest = 0
    for place in range(KEPT):
        same = max(same, place + 1 if (best[item, place] ^ entry) & 0xFFFFFFFF == 0 else 0)
        lowest = max(lowest, place if best[item, place] == floor else 0)
    place = same - 1 if same else lowest
    if entry > best[item, place]:
        best[item, place] = floor = entry
        for place in range(KEPT):
            floor = min(floor, best[item, place])
        floors[item] = floor


@kernel
def _distinct_partners(ascending: Array, count: int) -> Array:
    partners = np.full((len(ascending), count), -1, np.int32)
    listed_by = np.full(len(ascending), -1)
    for item in range(len(ascending)):
        filled = 0
        for entry in ascending[item, ::-1]:
            if entry and filled < count and listed_by[entry & 0xFFFFFFFF] != item:
                listed_by[entry & 0xFFFFFFFF], partners[item, filled] = item, entry & 0xFFFFFFFF
                filled += 1
    return partners
