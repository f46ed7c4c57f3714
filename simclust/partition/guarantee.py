"""What a method promises, and the limits of its input."""

from simclust.checks import check_above
from simclust.graph.comparison import Comparison

USUAL_K = 8  # sets defaults for a tree that is built without k
NOT_METRIC = "the distances break the triangle inequality"


def record_guarantee(comparison: Comparison, promise: str, obstacles: dict[str, bool]) -> None:
    """Say in ``details`` what is promised, or which of the obstacles stand in the way."""
    reasons = [reason for reason, present in obstacles.items() if present]
    text = f"The guarantee does not apply: {'; '.join(reasons)}." if reasons else promise
    comparison.details.update(guarantee_applies=not reasons, guarantee=text)


def check_size(comparison: Comparison, limit: int, job: str, other_way: str = "") -> None:
    if comparison.n > limit:
        raise ValueError(
            f"{job} takes up to {limit:,} items, not {comparison.n:,}; {other_way}"
            f"give sample={min(limit, 5000)} to build on a sample and place the rest"
        )


def count_bad(n: int, c: float | None, epsilon: float | None, constant: int) -> int:
    """How many items may lie outside the cores under (c, epsilon) approximation stability."""
    alpha = check_above("c", c, 1) - 1
    # The nudge keeps a product that should be whole from rounding down.
    return int((1 + constant / alpha) * check_above("epsilon", epsilon, 0, 1) * n + 1e-9)
