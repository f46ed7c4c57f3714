"""Sign, threshold and strict separation: exact, from each item's extreme scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from simclust.diagnostics.properties.check import Check
from simclust.diagnostics.properties.target import Target


def sign_separation(target: Target) -> Check:
    """Scores are positive within classes and negative across."""

    def explain(x: int) -> tuple[dict[str, Any], str]:
        inside = target.low[x] < -target.high[x]
        y = (target.farthest if inside else target.intruder)[x]
        pair, value = target.named([x, y]), target.value(target.scores[x, y])
        where = "the same class" if inside else "different classes"
        remark = f"{pair[0]!r} and {pair[1]!r}, of {where}, have {value}"
        return {"pair": pair}, remark if target.sign > 0 else "a distance never changes sign"

    check = target.worst_item(np.minimum(target.low, -target.high), explain)
    return check if target.sign > 0 else replace(check, options=None)


def threshold_separation(target: Target) -> Check:
    """One threshold lies between all scores within classes and all across."""
    x, z = int(target.low.argmin()), int(target.high.argmax())
    low, high = target.low[x], target.high[z]
    margin = float(low - high)
    if margin == np.inf:
        return Check(margin, margin, margin, options=None)
    witness = {
        "inside": target.named([x, target.farthest[x]]),
        "across": target.named([z, target.intruder[z]]),
    }
    remark = (
        f"the worst pair within a class has {target.value(low)}, and the best pair across "
        f"{target.value(high)}"
    )
    options = {"threshold": float(target.sign * (low + high) / 2)}
    return Check(margin, margin, margin, witness, remark=remark, options=options)


def strict_separation(target: Target) -> Check:
    """Every item prefers all of its class to everything else."""

    def explain(item: int) -> tuple[dict[str, Any], str]:
        x, y, z = target.named([item, target.farthest[item], target.intruder[item]])
        return {"item": x, "inside": y, "outside": z}, (
            f"{x!r} has {target.value(target.low[item])} to {y!r} of its own class, and "
            f"{target.value(target.high[item])} to the outsider {z!r}"
        )

    return target.worst_item(target.low - target.high, explain)
