"""Reports that show themselves in a terminal, in a notebook and as JSON."""

import json
import math
import textwrap
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any, TypeAlias, TypeVar

Table: TypeAlias = list[list[str]]  # the first row is the header
LINE_WIDTH = 100
Key = TypeVar("Key")
Entry = TypeVar("Entry")


class Report:
    """A subclass gives its paragraphs and tables, the first being the title, and its fields."""

    def _blocks(self) -> list[str | Table]:
        raise NotImplementedError

    def _fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The report as plain lists, dictionaries, numbers and strings."""
        return _plain(self._fields())

    def to_json(self) -> str:
        """Strict JSON: infinities are the strings "inf" and "-inf", and NaN is null."""
        return json.dumps(self.to_dict(), allow_nan=False, indent=2)

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self._blocks()))

    def _repr_html_(self) -> str:
        title, *rest = self._blocks()
        return f"<div><h4>{escape(str(title))}</h4>{''.join(map(_as_html, rest))}</div>"


class KeyedReport(Report, Mapping[Key, Entry]):
    """A report whose parts can be looked up."""

    _entries: Mapping[Key, Entry]

    def __getitem__(self, key: Key) -> Entry:
        if key not in self._entries:
            raise KeyError(f"the report has no {key!r}; choose from {', '.join(map(str, self))}")
        return self._entries[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value + 0.0:.3g}"


def percent(share: float | None) -> str:
    """Rounded, but never to all or none."""
    if share is None:
        return "-"
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def _printable(text: str) -> str:
    """Control characters in an ID must not reach the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _as_text(block: str | Table) -> str:
    if isinstance(block, str):
        return textwrap.fill(_printable(block), LINE_WIDTH, break_on_hyphens=False)
    rows = [list(map(_printable, row)) for row in block]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _as_html(block: str | Table) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"

    def row(cells: list[str], tag: str) -> str:
        inner = "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)
        return f"<tr>{inner}</tr>"

    body = "".join(row(cells, "td") for cells in block[1:])
    return f"<table><thead>{row(block[0], 'th')}</thead><tbody>{body}</tbody></table>"


def _plain(value: Any) -> Any:
    if isinstance(value, Report):
        return value.to_dict()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float | None) else str(value)
