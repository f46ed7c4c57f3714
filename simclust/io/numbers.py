"""Numbers as spreadsheets in different countries write them."""

import math
import re
from collections.abc import Iterable

_SPELLINGS = str.maketrans("−０１２３４５６７８９．，－＋", "-0123456789.,-+")
_GROUPING_SPACES = "[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}]"
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group}]|{_GROUPING_SPACES})\d{{3}})+)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {mark: re.compile(f"[{group}]|{_GROUPING_SPACES}") for mark, group in (".,", ",.")}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    cell = cell.strip().translate(_SPELLINGS)
    return {
        mark: float(_GROUPING[mark].sub("", cell).replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(cell)
    }


def is_number(cell: str) -> bool:
    return bool(_PATTERNS["."].fullmatch(cell) or readings(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read in one way only."""
    marked = (readings(cell) for cell in cells if "." in cell or "," in cell)
    return next((next(iter(found)) for found in marked if len(found) == 1), None)


def parse_number(cell: str, mark: str | None, point_by_default: bool) -> float:
    """A finite number. ``mark`` settles cells such as 1,234; the ValueError tells what is wrong."""
    found = readings(cell)
    if not found:
        raise ValueError(f"is {cell.strip()[:40]!r}, not a number" if cell.strip() else "is empty")
    if len(set(found.values())) > 1:
        mark = mark or ("." if point_by_default and "," not in cell else None)
        if mark is None:
            raise ValueError(
                f"is {cell!r}, which may be {found['.']:g} or {found[',']:g}; "
                "give --decimal . or --decimal ,"
            )
        return found[mark]
    value = next(iter(found.values()))
    if not math.isfinite(value):
        raise ValueError(f"is {cell[:40]!r}, which is too large")
    return value
