"""A file's content, and errors that say where in it they arose."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from simclust.graph.resources import parse_size, usable_memory

PathLike: TypeAlias = str | os.PathLike[str]

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
UTF8 = "utf-8-sig"
CHUNK_BYTES = 1 << 24
COPIES_WHILE_READING = 2


def allowed_bytes(memory_limit: int | str | None) -> int:
    return usable_memory() if memory_limit is None else parse_size(memory_limit)


def suffix_of(path: Path) -> str:
    """In lower case, and without that of the compression."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def one_line(message: object) -> str:
    """Names from a file, and other libraries' errors, may hold line breaks."""
    return " ".join(str(message).splitlines())


class Source:
    """A file, compressed or not, or standard input for ``-``."""

    def __init__(
        self, path: PathLike, encoding: str | None = None, memory_limit: int | str | None = None
    ) -> None:
        self.path, self.encoding = Path(path), encoding or UTF8
        self.piped = os.fspath(path) == "-"
        self.name = "standard input" if self.piped else os.fspath(path)
        self.limit = allowed_bytes(memory_limit) // COPIES_WHILE_READING
        self.suffix = suffix_of(self.path)

    def error(self, problem: str, line: int | None = None) -> ValueError:
        return ValueError(f"{self.name}{f', line {line}' if line else ''}: {one_line(problem)}")

    def check_size(self, size: int) -> None:
        if size > self.limit:
            raise self.error(
                f"it unpacks to more than {self.limit / 1e6:,.1f} MB, half of the allowed memory; "
                "raise the memory limit or use part of the data"
            )

    def check_ids(self, ids: Sequence[Any], line_of: Callable[[int], int]) -> None:
        """Refuse an empty or repeated ID."""
        distinct = set(ids)
        if len(distinct) == len(ids) and "" not in distinct:
            return
        first: dict[Any, int] = {}
        for position, name in enumerate(ids):
            if name == "":
                raise self.error("the ID is empty", line_of(position))
            if first.setdefault(name, position) != position:
                earlier = line_of(first[name])
                raise self.error(
                    f"the ID {name!r} is already used on line {earlier}", line_of(position)
                )

    @cached_property
    def data(self) -> bytes:
        """The unpacked bytes."""
        from xopen import xopen

        # Held in memory first, because a pipe cannot be rewound after its first bytes are tested.
        if self.piped:
            packed = self._drain(sys.stdin.buffer)
        else:
            with self.path.open("rb") as file:
                self.check_size(size := os.fstat(file.fileno()).st_size)
                packed = file.read() if size else self._drain(file)
        buffer = io.BytesIO(packed)
        try:
            with xopen(buffer, "rb", threads=0) as stream:
                return packed if stream is buffer else self._drain(stream)
        except (ValueError, MemoryError):
            raise
        except Exception as error:  # each codec has an exception of its own
            raise self.error(f"the compressed data is damaged or cut short ({error})") from None

    @cached_property
    def utf8(self) -> bytes:
        """The text as UTF-8, every line ending in a bare line feed."""
        data = self.data
        if not (self.encoding == UTF8 and data.isascii()):
            try:
                # Joining files leaves byte-order marks at the starts of later lines too.
                data = data.decode(self.encoding).replace("\ufeff", "").encode()
            except LookupError:
                raise ValueError(f"no text encoding is called {self.encoding!r}") from None
            except UnicodeError as error:
                raise self._not_text(data, getattr(error, "start", 0)) from None
        if (position := data.find(b"\0")) >= 0:
            raise self._not_text(data, position)
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

    @property
    def is_archive(self) -> bool:
        """Whether this is a ZIP archive, as workbooks and .npz files are."""
        return self.data.startswith(b"PK\3\4")

    @property
    def text(self) -> str:
        return self.utf8.decode()

    def _not_text(self, data: bytes, position: int) -> ValueError:
        if self.suffix in (".xls", ".parquet", ".pdf"):
            return self.error(f"{self.suffix} files are not read; save it as .csv, .xlsx or text")
        return self.error(
            f"this is not {self.encoding.removesuffix('-sig')} text; name its encoding, such as "
            "--encoding cp1252 or --encoding utf-16",
            data.count(b"\n", 0, position) + 1,
        )

    def _drain(self, stream: Any) -> bytes:
        content = io.BytesIO()
        while chunk := stream.read(CHUNK_BYTES):
            content.write(chunk)
            self.check_size(content.tell())
        return content.getvalue()
