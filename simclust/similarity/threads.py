"""Lends the caller's threads to a similarity while it fits and encodes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Run = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_run: ContextVar[Run] = ContextVar("run", default=map)


def on_threads(function: Callable[[Any], Any], tasks: Iterable[Any]) -> list[Any]:
    """``[function(task) for task in tasks]``, on as many threads as ``n_jobs`` allows."""
    return list(_run.get()(function, tasks))


@contextmanager
def lending(run: Run) -> Iterator[None]:
    token = _run.set(run)
    try:
        yield
    finally:
        _run.reset(token)
