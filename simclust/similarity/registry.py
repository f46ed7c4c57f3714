"""Similarities by name, from the ``simclust.similarities`` entry points."""

import copy
import inspect
import warnings
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from simclust.similarity.contract import Similarity


@cache
def registered() -> dict[str, EntryPoint]:
    """Every installed similarity, without importing any."""
    found: dict[str, EntryPoint] = {}
    points = entry_points(group="simclust.similarities")
    # Built-ins come first, so that installing a package never changes what a name means.
    for point in sorted(
        points, key=lambda p: (not p.value.startswith("simclust_plugins."), p.name)
    ):
        kept = found.setdefault(point.name.lower(), point)
        if kept.value != point.value:
            warnings.warn(
                f"two plugins are called {point.name!r}; using {kept.value}", stacklevel=2
            )
    return found


def get_similarity(name: str, **params: Any) -> Similarity:
    """Return the similarity registered as ``name``, configured with ``params``.

    Examples
    --------
    >>> get_similarity("rbf", gamma=0.5).gamma
    0.5
    """
    if not isinstance(name, str):
        raise ValueError(f"get_similarity takes a name, such as 'cosine', not {name!r}")
    name = name.lower()
    if name not in registered():
        raise ValueError(f"no similarity is called {name!r}; choose from {', '.join(registered())}")
    plugin = registered()[name].load()
    if isinstance(plugin, Similarity):
        similarity = plugin.with_params(**params) if params else copy.copy(plugin)  # type: ignore[attr-defined]
    else:
        signature = inspect.signature(plugin)
        try:
            signature.bind(**params)
        except TypeError as error:
            accepted = ", ".join(signature.parameters) or "no parameters"
            raise ValueError(f"{name} {error}; it takes {accepted}") from None
        similarity = plugin(**params)
    similarity.name = name
    return similarity


def resolve(similarity: Any) -> Similarity:
    """A private, configured copy of whatever the caller passed as ``similarity``."""
    if isinstance(similarity, str):
        return get_similarity(similarity)
    if isinstance(similarity, Similarity):
        private = copy.copy(similarity)
        private.state = dict(similarity.state)
        return private
    if isinstance(similarity, type) and issubclass(similarity, Similarity):
        return similarity()
    raise ValueError(
        f"similarity must be a name or a Similarity, not {similarity!r}; decorate a function "
        "f(a, b) -> float with @simclust.similarity_function"
    )
