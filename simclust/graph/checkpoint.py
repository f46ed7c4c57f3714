"""Finished tiles on disk, so that a killed run can resume."""

import hashlib
import os
import pickle
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from simclust.arrays import Array

SECONDS_BETWEEN_WRITES = 1.0
BYTES_WORTH_A_SECOND = 100e6  # results that arrive faster are quicker to redo than to store


class Journal:
    """The results of one step, in files named by a digest of all that they depend on."""

    def __init__(self, folder: str | os.PathLike[str] | None, identity: Callable[[], Any]) -> None:
        self.folder = None if folder is None else Path(folder)
        self.identity = identity
        self.files: list[Path] = []
        self.waiting: dict[str, Any] = {}
        self.last_write = time.monotonic()

    @cached_property
    def digest(self) -> str:
        import cloudpickle

        hasher = hashlib.sha256()
        pickler = cloudpickle.Pickler(SimpleNamespace(write=hasher.update), pickle.HIGHEST_PROTOCOL)
        pickler.fast = True  # no memo: equal values hash alike, shared or not
        pickler.dump(self.identity())
        return hasher.hexdigest()[:32]

    def replay(self) -> Iterator[tuple[int, tuple[Array, ...]]]:
        if self.folder is None or not any(self.folder.glob("*.tiles")):
            return
        self.files = sorted(self.folder.glob(f"{self.digest}-*.tiles"))
        for file in self.files:
            results: dict[int, list[Array]] = {}
            try:
                with file.open("rb") as stream, np.load(stream) as saved:
                    for key in saved:
                        results.setdefault(int(key.split("-")[0]), []).append(saved[key])
            except (zipfile.BadZipFile, ValueError, EOFError):
                continue  # damaged: its tiles are simply redone
            yield from ((number, tuple(arrays)) for number, arrays in results.items())

    def add(self, number: int, result: tuple[Array, ...]) -> None:
        if self.folder is not None:
            self.waiting |= {f"{number}-{part}": array for part, array in enumerate(result)}
            if time.monotonic() - self.last_write >= SECONDS_BETWEEN_WRITES:
                self._write()

    def close(self) -> None:
        """Store the rest, unless the whole step was too short to be worth it."""
        if self.files and self.waiting:
            self._write()
        self.waiting = {}

    def delete(self) -> None:
        for file in self.files:
            file.unlink(missing_ok=True)

    def _write(self) -> None:
        assert self.folder is not None
        size = sum(array.nbytes for array in self.waiting.values())
        if size <= BYTES_WORTH_A_SECOND * max(1, time.monotonic() - self.last_write):
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = self.folder / f"{self.digest}.partial"
            with partial.open("wb") as stream:
                np.savez(stream, **self.waiting)
            self.files.append(
                partial.replace(self.folder / f"{self.digest}-{time.time_ns()}.tiles")
            )
        self.waiting, self.last_write = {}, time.monotonic()
