"""How many items stand between the labels and strict separation."""

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.properties.check import CALL, Budget, Check, items
from simclust.diagnostics.properties.target import Target

DEEPEST_SEARCH = 12


def outsider_counts(target: Target, kept: Array | None = None) -> Array:
    """The outsiders among each kept item's |C| nearest kept items. Ties go to outsiders."""
    kept = np.ones(target.n, bool) if kept is None else kept
    hidden = np.where(kept, 0, -np.inf).astype(target.scores.dtype)

    def count(rows: slice, span: slice) -> tuple[Array]:
        others = int(kept[span].sum()) - 1
        if others <= 0:
            return (np.zeros(rows.stop - rows.start, np.intp),)
        scores = target.scores[rows] + hidden
        np.fill_diagonal(scores[:, rows.start :], -np.inf)
        last = np.partition(scores, -others, axis=1)[:, -others, None]
        places = others - (scores[:, span] > last).sum(axis=1)
        scores[:, span] = -np.inf
        return (np.minimum(places, (scores >= last).sum(axis=1)),)

    return target.by_rows(count)[0] * kept


def smallest_deletion(target: Target, outsiders: Array, budget: Budget) -> tuple[int, Array]:
    """A lower bound on the deletions that leave strict separation, and the best set found."""
    suspects = np.flatnonzero(outsiders)
    kept = np.ones(target.n, bool)
    if not len(suspects):
        return 0, suspects
    for x in suspects.tolist():  # each of these disjoint triples must lose an item
        if triple := _violation(target, x, kept):
            kept[triple] = False
    lower = int((~kept).sum()) // 3
    purest_first = np.argsort(outsiders / target.sizes[target.classes], kind="stable")
    deleted = _left_out(target, np.zeros(target.n, bool), purest_first)
    if len(deleted) > lower:
        deleted = min(deleted, _left_out(target, kept, purest_first), key=len)
    if len(deleted) > target.n - target.sizes.max():
        deleted = _left_out(target, target.classes == target.sizes.argmax(), purest_first)
    while lower < len(deleted) and lower <= DEEPEST_SEARCH:
        try:
            found = _branch(target, suspects, np.ones(target.n, bool), lower, budget)
        except _OutOfBudget:
            break
        lower, deleted = (lower + 1, deleted) if found is None else (lower, found)
    return lower, deleted


def relaxed_separation(target: Target, lower: int, deleted: Array, noise: float | None) -> Check:
    """Strict separation holds once a few items are deleted."""
    allowed = target.allowed("relaxed", noise)
    needed = f"{lower:,} to " * (lower < len(deleted)) + items(len(deleted))
    margin, names = allowed + 1 - len(deleted), target.named(deleted)
    return Check(
        margin, margin, allowed + 1 - lower, {"deleted": names}, names, 1 - len(deleted) / target.n,
        f"{needed} must go to leave strict separation, and {allowed:,} may",
        {"nu": (lower / target.n, len(deleted) / target.n), "allowed": allowed},
        {"b": len(deleted)} if len(deleted) <= target.tolerated("relaxed") else None,
    )  # fmt: skip


def good_neighborhood(
    target: Target, outsiders: Array, deleted: Array, noise: float | None
) -> Check:
    """After deleting νn items none has more than αn outsiders near it, and α + ν is small."""
    allowed = target.allowed("neighborhood", noise)
    worst_first = np.argsort(-outsiders, kind="stable")
    falling, each = outsiders[worst_first], np.arange(target.n)
    # A deletion takes at most one outsider from any count.
    least = int(np.maximum(falling, each).min())
    best = int(falling[0]), deleted[:0], outsiders
    for gone in deleted, worst_first[: (falling + each).argmin()]:
        if 0 < len(gone) < best[0]:
            counts = outsider_counts(target, ~np.isin(each, gone))
            if len(gone) + counts.max() < best[0]:
                best = len(gone) + int(counts.max()), gone, counts
    needed, gone, counts = best
    item, margin = target.ids[int(counts.argmax())], allowed + 1 - needed
    shown = np.unique(np.linspace(0, target.n // 2, 51).astype(int))
    return Check(
        margin, margin, allowed + 1 - least,
        {"deleted": target.named(gone), "item": item, "outsiders": int(counts.max())},
        **target.failing(allowed + 1 - outsiders),
        remark=f"with {items(len(gone))} deleted, {item!r} has the most outsiders near it, "
        f"{counts.max():,}; the two may add up to {allowed:,}",
        details={
            "alpha": int(counts.max()) / target.n,
            "nu": len(gone) / target.n,
            "allowed": allowed,
            "alpha_by_nu": np.column_stack([shown, falling[shown]]) / target.n,
        },
        options={"m": needed, "attach": False, "coarse": False}
        if 0 < needed <= target.tolerated("neighborhood") else None,
    )  # fmt: skip


class _OutOfBudget(Exception):
    pass


def _extremes(target: Target, x: int, kept: Array) -> tuple[int, float, int, float]:
    """The worst kept classmate of x and the best kept outsider, each with its score."""
    span, row = target.spans[target.classes[x]], target.scores[x]
    inside, outside = np.where(kept[span], row[span], np.inf), np.where(kept, row, -np.inf)
    inside[x - span.start], outside[span] = np.inf, -np.inf
    y, z = int(inside.argmin()), int(outside.argmax())
    return span.start + y, inside[y], z, outside[z]


def _violation(target: Target, x: int, kept: Array) -> list[int] | None:
    if not kept[x]:
        return None
    y, low, z, high = _extremes(target, x, kept)
    return [x, y, z] if low <= high else None


def _left_out(target: Target, start: Array, order: Array) -> Array:
    """Add to a strictly separated set each item that keeps it so; return the others."""
    kept = start.copy()
    low, high = np.full(target.n, np.inf), np.full(target.n, -np.inf)
    for x in np.flatnonzero(kept).tolist():
        _, low[x], _, high[x] = _extremes(target, x, kept)
    for x in order[~kept[order]]:
        _, own_low, _, own_high = _extremes(target, x, kept)
        if own_low <= own_high:
            continue
        members = np.flatnonzero(kept)
        column, same = target.scores[members, x], target.classes[members] == target.classes[x]
        lows = np.minimum(low[members], np.where(same, column, np.inf))
        highs = np.maximum(high[members], np.where(same, -np.inf, column))
        if (lows > highs).all():
            low[members], high[members] = lows, highs
            kept[x], low[x], high[x] = True, own_low, own_high
    return np.flatnonzero(~kept)


def _branch(
    target: Target, suspects: Array, kept: Array, depth: int, budget: Budget
) -> Array | None:
    """A deleted set with at most ``depth`` more items, by trying each item of a triple."""
    for place, x in enumerate(suspects):
        if not budget.spend(CALL + 2 * target.n):
            raise _OutOfBudget
        if triple := _violation(target, x, kept):
            for item in triple if depth else ():
                fewer = kept.copy()
                fewer[item] = False
                found = _branch(target, suspects[place:], fewer, depth - 1, budget)
                if found is not None:
                    return found
            return None
    return np.flatnonzero(~kept)
