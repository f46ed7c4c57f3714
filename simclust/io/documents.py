"""Texts: one a line, one a file, or a field of JSON records or of a table."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from simclust.dataset import ID_COLUMN, LABEL_COLUMNS, Dataset
from simclust.io.options import Options, folded
from simclust.io.roles import Roles
from simclust.io.source import COPIES_WHILE_READING, Source
from simclust.io.table import PROSE_WORDS, Table

JSON_START = re.compile(rb'\s*+(?:\[\s*+)?\{\s*+"')
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # no output could hold an ID with one


def read_lines(source: Source) -> Dataset:
    """Each line that is not blank, under its line number."""
    lines = {n: text for n, line in enumerate(source.text.split("\n"), 1) if (text := line.strip())}
    return Dataset(list(lines.values()), list(lines), similarity="tfidf")


def read_folder(folder: Source) -> Dataset:
    """Each file that is not hidden, under its relative path; subfolders give the labels."""
    found = (path.relative_to(folder.path) for path in folder.path.rglob("*") if path.is_file())
    names = sorted(name for name in found if not any(part[0] == "." for part in name.parts))
    texts, size = [], 0
    for name in names:
        path = os.path.join(folder.name, name)  # Path would shorten ./- to standard input's name
        texts.append(Source(path, folder.encoding, COPIES_WHILE_READING * folder.limit).text)
        folder.check_size(size := size + len(texts[-1]))
    labels = [name.parts[0] if len(name.parts) > 1 else None for name in names]
    ids = [name.as_posix() for name in names]
    for unwritable in filter(_SURROGATE.search, ids):
        raise folder.error(f"the file name {unwritable!r} is not UTF-8; rename it")
    return Dataset(texts, ids, labels if any(labels) else None, similarity="tfidf")


def read_text_table(table: Table) -> Dataset:
    prose = table.width == 1 and len(table.sample[0][1][0].split()) >= PROSE_WORDS
    if table.names is None and table.options.header is None and not prose:
        # Words above words cannot be told from data, and a wrong guess gains or loses an item.
        raise table.source.error(
            "cannot tell whether this is a header; name the column with --text-column, or give "
            "--header or --no-header",
            table.sample[0][0],
        )
    roles = Roles(table)
    column = table.find(table.options.text_column, ["text"])
    if column is None:
        textual = [column for column in roles.rest if not table.is_numeric(column)]
        if len(textual) != 1:
            choice = ", ".join(map(table.name, textual or table.columns))
            raise table.source.error(f"say with --text-column which holds the text: {choice}")
        column = textual[0]
    ids, labels, (texts,), _ = roles.read([column], [])
    return Dataset(texts, ids, labels, similarity="tfidf")


def read_json(source: Source, options: Options) -> Dataset:
    """JSON Lines, or one JSON array, of objects or of strings."""
    lines, records = _records(source)
    if all(isinstance(record, str) for record in records):
        return Dataset(records, similarity="tfidf")
    for line, record in zip(lines, records, strict=True):
        if not isinstance(record, dict):
            raise source.error('expected an object such as {"text": "..."}', line)
    keys = list(dict.fromkeys(key for record in records for key in record))

    def field(given: object, usual: Sequence[str], kinds: Any = None) -> list[Any] | None:
        """One field of every record; with ``kinds``, each must have it."""
        wanted = usual if given is None else [folded(given)]
        name = next((name for name in wanted if name in map(folded, keys)), None)
        if name is None:
            if given is None:
                return None
            raise source.error(f"there is no field {given!r}; there are {', '.join(keys[:20])}")
        values: list[Any] = [...] * len(records)
        for key in (key for key in keys if folded(key) == name):
            values = [record.get(key, old) for record, old in zip(records, values, strict=True)]
        for line, value in zip(lines, values, strict=True):
            if value is ... and kinds:
                raise source.error(f"the field {name!r} is missing", line)
            if not isinstance(value, kinds) if kinds else isinstance(value, list | dict):
                raise source.error(f"the field {name!r} is {json.dumps(value)[:40]}", line)
        return [None if value is ... else value for value in values]

    ids = field(options.id_column, [ID_COLUMN], str | int | float) or ()
    source.check_ids(ids, lines.__getitem__)  # 1 and 1.0 are one key
    source.check_ids(written := list(map(str, ids)), lines.__getitem__)  # 1 and "1" print alike
    for unwritable in filter(_SURROGATE.search, written):
        line = lines[written.index(unwritable)]
        raise source.error(f"the ID {unwritable!r} holds half a character", line)
    name = options.text_column or ("text" if "text" in map(folded, keys) else None)
    if name is None:
        taken = {ID_COLUMN, *LABEL_COLUMNS, *map(folded, options.named_columns)}
        strings = {key for record in records for key in record if isinstance(record[key], str)}
        textual = [key for key in keys if key in strings and folded(key) not in taken]
        if len(textual) != 1:
            choice = ", ".join((textual or keys)[:20])
            raise source.error(f"say with --text-column which field holds the text: {choice}")
        name = textual[0]
    texts = [text or "" for text in field(name, (), str | None) or ()]
    return Dataset(texts, ids, field(options.label_column, LABEL_COLUMNS), similarity="tfidf")


def _records(source: Source) -> tuple[list[int], list[Any]]:
    """The values in the file and their lines. They may be spread over lines, or in an array."""
    text, decode = source.text, json.JSONDecoder().raw_decode
    skip_gap = re.compile(r"[\s,]*").match
    lines, records, line, counted, position = [], [], 1, 0, 0
    if text.lstrip().startswith("["):
        text = text.rstrip()
        if not text.endswith("]"):
            raise source.error("the JSON array is not closed", text.count("\n") + 1)
        text, position = text[:-1], text.index("[") + 1
    while (position := skip_gap(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            record, position = decode(text, position)
        except (ValueError, RecursionError) as error:
            raise source.error(f"this is not JSON ({getattr(error, 'msg', error)})", line) from None
        lines.append(line)
        records.append(record)
    return lines, records
