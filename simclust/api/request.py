"""The options of one call, checked before any work starts."""

from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from simclust.api.methods import find_method
from simclust.checks import as_seed, check_count
from simclust.dataset import Dataset, is_networkx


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
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, method: str, /, **given: Any) -> "Request":
        seed = as_seed(given.pop("random_state", None))
        common = {f.name: given.pop(f.name) for f in fields(cls)[1:-2] if f.name in given}
        request = cls(method, **common, seed=seed, options=given)
        for name in ("k", "neighbors", "min_cluster_size", "voters"):
            if common.get(name) is not None:
                check_count(name, common[name])
        if not isinstance(request.threshold, Real | None):
            raise ValueError(f"threshold must be a number, not {request.threshold!r}")
        if request.approximate not in (None, False, True):
            raise ValueError(f"approximate must be True or False, not {request.approximate!r}")
        if request.k is not None and request.threshold is not None:
            raise ValueError("give k or threshold, not both")
        if request.reassign not in (None, False, True, "mean", "median"):
            raise ValueError(f"reassign must be 'mean' or 'median', not {request.reassign!r}")
        if method != "auto":
            find_method(method).check(method, given)
            if find_method(method).needs_vectors and request.neighbors is not None:
                raise ValueError(f"method {method!r} averages vectors, and takes no neighbors")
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

    def similarity_for(self, data: Any, similarity: Any) -> Any:
        """Link weights are taken as they are when the caller says how to link or cut them."""
        as_given = not self.auto or (isinstance(data, Dataset) and data.directed)
        return weights_as_given(data, similarity) if as_given else similarity

    def check_for_tree(self) -> None:
        if self.flat:
            raise ValueError(f"method {self.method!r} gives no tree; use cluster()")
        for name in ("threshold", "min_cluster_size", "reassign"):
            if getattr(self, name) is not None:
                raise TypeError(f"{name} applies to a cut, not to a tree; use cluster()")


def weights_as_given(data: Any, similarity: Any) -> Any:
    """The caller's similarity or, for a link graph without one, its own weights."""
    is_graph = data.links if isinstance(data, Dataset) else is_networkx(data)
    return "precomputed" if similarity is None and is_graph else similarity
