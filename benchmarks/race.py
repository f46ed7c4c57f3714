"""One job, done by us and by its peers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Race:
    """``target`` is the fastest peer's time over ours; without peers, ``limit`` is in seconds."""

    job: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)
    target: float = 2.0
    limit: float | None = None
    threads: int | None = None  # for both sides; None is every CPU
