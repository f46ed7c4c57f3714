"""The options of one call, checked before any work starts."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from simclust.api.methods import find_method
from simclust.arrays import check_count


@dataclass(frozen=True)
class Request:
    method: str
    k: int | None = None
    threshold: float | None = None
    neighbors: int | None = None
    min_cluster_size: int | None = None
    reassign: bool | str | None = None
    symmetrize: str | None = None
    sample: float | None = None
    voters: int | None = None
    approximate: bool | None = None
    random_state: Any = None
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, method: str, **given: Any) -> "Request":
        common = {f.name: given.pop(f.name) for f in fields(cls)[1:-1] if f.name in given}
        request = cls(method, **common, options=given)
        for name in ("k", "neighbors", "min_cluster_size", "voters"):
            if common.get(name) is not None:
                check_count(name, common[name])
        if request.k is not None and request.threshold is not None:
            raise ValueError("give k or threshold, not both")
        if request.reassign not in (None, False, True, "mean", "median"):
            raise ValueError(f"reassign must be 'mean' or 'median', not {request.reassign!r}")
        if method != "auto":
            find_method(method).check(method, given)
        elif given:
            raise TypeError(f"method 'auto' has no option {next(iter(given))!r}")
        return request

    @property
    def auto(self) -> bool:
        """Whether the recipe runs; with a threshold, ``auto`` is a plain cut of exact linkage."""
        return self.method == "auto" and self.threshold is None

    @property
    def flat(self) -> bool:
        return self.method != "auto" and find_method(self.method).flat

    @property
    def seed(self) -> int:
        if isinstance(self.random_state, np.random.Generator | np.random.RandomState):
            return int.from_bytes(self.random_state.bytes(3))
        return check_count("random_state", self.random_state or 0, 0)

    def similarity_for(self, data: Any, similarity: Any) -> Any:
        """Link weights are taken as they are when the caller says how to link or cut them."""
        as_given = not self.auto or getattr(data, "directed", False)
        if (
            similarity is None
            and as_given
            and (getattr(data, "links", 0) or hasattr(data, "adjacency"))
        ):
            return "precomputed"
        return similarity

    def check_for_tree(self) -> None:
        if self.flat:
            raise ValueError(f"method {self.method!r} gives no tree; use cluster()")
        for name in ("threshold", "min_cluster_size", "reassign"):
            if getattr(self, name) is not None:
                raise TypeError(f"{name} applies to a cut, not to a tree; use cluster()")
