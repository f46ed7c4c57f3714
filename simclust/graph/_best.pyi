from typing import Any

from simclust.arrays import Array

def fold(
    values: Array,
    offsets: Array,
    sign: float,
    upper: bool,
    row_side: tuple[Any, ...],
    column_side: tuple[Any, ...],
) -> None: ...
def offer(
    scores: Array, best: Array, rows: Array, columns: Array, offered: Array, may_repeat: bool = ...
) -> int: ...
def sort_lists(scores: Array, best: Array) -> None: ...
