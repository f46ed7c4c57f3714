"""Items of any length in one flat array."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array, runs


@dataclass(frozen=True, eq=False)
class Ragged:
    """Item i is ``values[starts[i] : starts[i] + lengths[i]]``. Selecting copies no values."""

    values: Array
    starts: Array
    lengths: Array

    @classmethod
    def from_lengths(cls, values: Array, lengths: Any) -> "Ragged":
        lengths = np.asarray(lengths, dtype=np.int64)
        return cls(values, np.cumsum(lengths) - lengths, lengths)

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> "Ragged":
        """Each string as its code points."""
        points = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.int32)
        return cls.from_lengths(points, list(map(len, strings)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            return self.values[self.starts[index] : self.starts[index] + self.lengths[index]]
        return Ragged(self.values, self.starts[index], self.lengths[index])

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        """The form to hand to a Numba kernel."""
        return self.values, self.starts, self.lengths

    def packed(self) -> "Ragged":
        """A copy that holds just these items, in order."""
        return Ragged.from_lengths(self.values[runs(self.starts, self.lengths)], self.lengths)
