"""Average attraction, plain and weighted."""

from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.properties.check import CALL, Budget, Check
from simclust.diagnostics.properties.target import Target

NEW_CONSTRAINTS = 40
SOLVER_TOLERANCE = 1e-7
NOISE_SHARES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def average_attraction(target: Target) -> Check:
    """Every item prefers its class, on average, to each other class."""
    own, other, rival = target.means
    margins = target.snap(own - other)

    def explain(x: int) -> tuple[dict[str, Any], str]:
        item, name = target.ids[x], target.names[rival[x]]
        return {"item": item, "rival": name}, (
            f"{item!r} averages {target.value(own[x])} to its class "
            f"{target.names[target.classes[x]]!r} and {target.value(other[x])} to class {name!r}"
        )

    rising = np.sort(margins)
    return target.worst_item(
        margins,
        explain,
        gamma_by_nu={nu: float(rising[int(nu * target.n)]) for nu in NOISE_SHARES},
        item_margins=dict(zip(target.ids, margins.tolist(), strict=True)),
    )


def weighted_attraction(target: Target, budget: Budget) -> Check:
    """The same under the best weights in [0, 1] on the items that are averaged over.

    The linear programme is solved on a growing set of its most violated constraints. Each
    solution bounds the margin above, and its weights, tried on every item, bound it below.
    """
    own, other, rival = target.means
    weights, lower = np.ones(target.n), float(target.snap(own - other).min())
    if lower == np.inf:
        return Check(lower, lower, lower)
    if lower < 0:
        weights, lower = np.zeros(target.n), 0.0
    upper, rows = 2 * target.scale, {}
    while upper - lower > SOLVER_TOLERANCE * target.scale:
        margins = own - other
        for x in np.argsort(margins)[: min(NEW_CONSTRAINTS, (margins < upper).sum())]:
            rows[x, rival[x]] = _constraint(target, x, rival[x])
        # The simplex method takes about as many steps as there are constraints.
        solving = len(rows) * target.n * (300 + 4 * len(rows))
        if not budget.spend(500 * CALL + solving + 3 * target.n**2):
            break
        if (solution := _best_weights(np.array(list(rows.values())))) is None:
            break
        tried, upper = solution[:-1].clip(0, 1), float(solution[-1]) * target.scale
        own, other, rival = target.attraction(tried)
        if (margin := float((own - other).min())) > max(lower, SOLVER_TOLERANCE * target.scale):
            weights, lower = tried, margin
        if lower > 0:
            budget.settle()
    else:
        upper = lower
    remark = "the linear programme for the weights is past the work budget"
    if lower > 0 or upper == 0:
        remark = f"{'some' if lower > 0 else 'no'} weights make every item prefer its class"
    witness = {"weights": dict(zip(target.ids, weights.tolist(), strict=True))}
    return Check(lower, lower, max(lower, upper), witness, remark=remark)


def _constraint(target: Target, x: int, rival: int) -> Array:
    """The row whose product with the weights is x's margin over the rival, scaled to [-2, 2]."""
    row, own = np.zeros(target.n), target.classes[x]
    row[target.spans[own]] = 1 / (target.sizes[own] - 1)
    row[target.spans[rival]] = -1 / target.sizes[rival]
    return row * target.scores[x] / target.scale


def _best_weights(rows: Array) -> Array | None:
    """The weights that maximise the least product with a row, and last that product."""
    from scipy.optimize import linprog

    count, n = rows.shape
    return linprog(
        np.append(np.zeros(n), -1),
        np.column_stack([-rows, np.ones(count)]),
        np.zeros(count),
        bounds=[(0, 1)] * n + [(0, None)],
    ).x
