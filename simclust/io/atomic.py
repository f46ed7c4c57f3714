"""Writes that happen whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TypeAlias

Writer: TypeAlias = Callable[[IO[bytes]], object]


def write_atomically(files: Mapping[Path, Writer]) -> None:
    """Write each file beside its target, and move them into place once all are on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, write in files.items():
            try:
                # A pipe or a device has no earlier content.
                if path.exists() and not path.is_file():
                    with path.open("wb") as stream:
                        write(stream)
                    continue
                target = path.resolve()
                drafts[target] = target.with_name(
                    f".{target.name[:40]}.{secrets.token_hex(4)}.part"
                )
                with drafts[target].open("xb") as stream:
                    if target.exists():
                        shutil.copymode(target, drafts[target])
                    write(stream)
                    stream.flush()
                    os.fsync(stream.fileno())
            except OSError as error:
                error.filename = os.fspath(path)
                raise
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
