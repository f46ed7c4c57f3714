"""FASTA."""

import re
import string
from collections.abc import Callable
from functools import partial

from simclust.dataset import Dataset
from simclust.io.source import Source

FASTA_START = re.compile(rb"(?:\s|[#;].*\n)*+>")
OTHER_SEQUENCE_START = re.compile(
    rb"@\S.*\n[A-Za-z.*-]++\n\+"  # FASTQ
    rb"|LOCUS {2,}\S++ ++\d++ (?:bp|aa)"  # GenBank
    rb"|ID {3}\S.* \d++ (?:BP|AA)\.\n"  # EMBL, UniProt
    rb"|# STOCKHOLM \d|CLUSTAL\b.* multiple sequence alignment"
)
_RESIDUES = string.ascii_letters + "*.-"
_COMMENT_LINE = re.compile(r"^[#;].*", re.MULTILINE)


def read_fasta(source: Source) -> Dataset:
    """The ID is a header's whole first word, and the rest is the description."""
    if not (start := FASTA_START.match(source.utf8)):
        line = re.split(rb"\S", source.utf8, maxsplit=1)[0].count(b"\n") + 1
        raise source.error("FASTA starts with a header such as '>name'", line)
    records = source.utf8[start.end() :].decode().split("\n>")

    def line_of(position: int) -> int:
        above = sum(record.count("\n") + 1 for record in records[:position])
        return start[0].count(b"\n") + above + 1

    ids, descriptions, sequences, residues = [], [], [], _RESIDUES.encode()
    for position, record in enumerate(records):
        header, _, body = record.partition("\n")
        name, description, *_ = *header.split(None, 1), "", ""
        sequence = body.replace("\n", "")
        if sequence.encode().translate(None, residues):
            sequence = _tidy(source, name, body, partial(line_of, position))
        if not sequence:
            raise source.error(f"the record {name!r} has no sequence", line_of(position))
        ids.append(name)
        descriptions.append(description.rstrip())
        sequences.append(sequence)
    source.check_ids(ids, line_of)
    return Dataset(sequences, ids, descriptions=descriptions, similarity="smith_waterman")


def _tidy(source: Source, name: str, body: str, header_line: Callable[[], int]) -> str:
    """Drop blanks and comments, and refuse anything else that is not a residue."""
    body = _COMMENT_LINE.sub("", body)
    if stray := re.search(rf"[^\s{re.escape(_RESIDUES)}]", body):
        before = body[: stray.start()]
        line, position = header_line() + before.count("\n") + 1, len("".join(before.split())) + 1
        if stray[0] == ">":
            raise source.error("a header must be at the start of a line of its own", line)
        raise source.error(f"the record {name!r} has {stray[0]!r} at position {position}", line)
    return "".join(body.split())
