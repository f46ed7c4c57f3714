"""The named methods. Each is imported when it is first used."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from simclust.graph.comparison import Comparison


@dataclass(frozen=True)
class Method:
    """A function ``f(comparison, **options)`` that returns a Tree or, if flat, labels.

    It is given ``k``, ``threshold`` and ``random_state`` only if it has such a parameter.
    """

    target: str
    flat: bool = False
    needs_symmetry: bool = True
    needs_vectors: bool = False

    @property
    def function(self) -> Callable[..., Any]:
        return resolve_name(f"simclust.{self.target}")

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    def check(self, name: str, options: dict[str, Any]) -> None:
        for unknown in options.keys() - self.parameters.keys():
            own = [key for key in self.parameters if key not in ("k", "threshold", "random_state")]
            raise TypeError(
                f"method {name!r} has no option {unknown!r}; its own: {', '.join(own) or 'none'}"
            )

    def run(
        self, name: str, comparison: Comparison, common: dict[str, Any], options: dict[str, Any]
    ) -> Any:
        if self.needs_symmetry and not comparison.symmetric:
            raise ValueError(
                f"method {name!r} needs a symmetric similarity, and {comparison.similarity!r} is "
                "not: use method='boruvka' or 'mutual_rank', or symmetrize='max', 'min' or 'mean'"
            )
        given = {key: value for key, value in common.items() if value is not None} | options
        for key, parameter in self.parameters.items():
            if parameter.default is parameter.empty and key not in given:
                raise ValueError(f"method {name!r} needs {key}")
        # Plain numbers keep what a method records in `details` fit for JSON.
        plain = {
            key: value.item() if isinstance(value, np.generic) else value
            for key, value in given.items()
            if key in self.parameters
        }
        return self.function(comparison, **plain)


METHODS = {
    "single": Method("hierarchy.single:single_linkage"),
    "mutual_rank": Method("hierarchy.single:mutual_rank_linkage", needs_symmetry=False),
    "average": Method("hierarchy.average:cycle_linkage"),
    "boruvka": Method("hierarchy.average:cycle_linkage", needs_symmetry=False),
    "list_refine": Method("hierarchy.list_refine:list_refine"),
    "robust": Method("hierarchy.robust:robust_linkage", needs_symmetry=False),
    "shared_neighbor": Method(
        "hierarchy.shared_neighbor:shared_neighbor_linkage", needs_symmetry=False
    ),
    "large_subsets": Method("hierarchy.large_subsets:large_subsets"),
    "components": Method("partition.components:components", flat=True, needs_symmetry=False),
    "stable_kmedian": Method("partition.stable:stable_kmedian", flat=True),
    "stable_kmeans": Method("partition.stable:stable_kmeans", flat=True),
    "stable_minsum": Method("partition.minsum:stable_minsum", flat=True),
    "landmark": Method("partition.landmark:landmark", flat=True),
    "ostrovsky": Method("partition.ostrovsky:ostrovsky", flat=True, needs_vectors=True),
    "maurey": Method("partition.maurey:maurey", flat=True, needs_vectors=True),
}


def find_method(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise ValueError(f"no method is called {name!r}; choose from auto, {', '.join(METHODS)}")
    return METHODS[name]
