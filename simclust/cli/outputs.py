"""Where results go: a folder of files, or standard output."""

import io
import os
import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from simclust.cli import inputs
from simclust.io.atomic import Writer, write_atomically
from simclust.io.exports import EXPORTS
from simclust.io.saved import write_saved
from simclust.result import Clustering

PAGE_NAME = "tree.html"
CHECKPOINT_NAME = "checkpoint"


def write_folder(result: Clustering, folder: Path, formats: Iterable[str] = ()) -> None:
    """All files of a result, or none."""
    formats = ["tsv", *formats, *([] if result.tree is None else ["newick"])]
    files: dict[Path, Writer] = {
        folder / EXPORTS[name][0]: partial(EXPORTS[name][1], result) for name in formats
    }
    if result.tree is not None:
        files[folder / PAGE_NAME] = partial(write_page, result)
    write_atomically(files | {folder / inputs.SAVED_NAME: partial(write_saved, result)})
    if result.tree is None:  # an earlier run's tree would pass for this one's
        for name in (PAGE_NAME, EXPORTS["newick"][0]):
            (folder / name).unlink(missing_ok=True)
    # These may have been edited since, so they are not removed.
    others = (file for name, (file, _) in EXPORTS.items() if name not in formats)
    if earlier := [file for file in others if (folder / file).exists()]:
        warnings.warn(
            f"not from this run, but still in {folder}: {', '.join(earlier)}", stacklevel=1
        )


def write_page(result: Clustering, stream: IO[bytes]) -> None:
    from simclust.explorer.page import render_page

    stream.write(render_page(result).encode())


def print_whole(write: Writer) -> None:
    """Nothing is printed unless all of it could be made."""
    content = io.BytesIO()
    write(content)
    content.seek(0)
    shutil.copyfileobj(content, sys.stdout.buffer)
    sys.stdout.flush()


@contextmanager
def writable_folder(path: Path) -> Iterator[Path]:
    """A folder that can be written to. One made for this run goes again if it stays empty."""
    is_ours = not path.exists() or path.name == CHECKPOINT_NAME
    if path.is_file():
        raise ValueError(f"{path} is a file; a folder is needed")
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise ValueError(f"{path}: the folder cannot be written to")
    try:
        yield path
    finally:
        if is_ours:
            with suppress(OSError):
                path.rmdir()
