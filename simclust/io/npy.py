"""NumPy's .npy and .npz files."""

import io
import math
import zipfile
from typing import IO, Any

import numpy as np

from simclust.arrays import Array
from simclust.dataset import ID_COLUMN, LABEL_COLUMNS, Dataset, as_dataset
from simclust.io.source import Source


def is_numpy(source: Source) -> bool:
    """Whether this is an .npy file, or an archive whose first member is one."""
    name = source.data[30 : 30 + int.from_bytes(source.data[26:28], "little")]
    zipped = source.is_archive and name.endswith(b".npy")
    return zipped or source.data.startswith(np.lib.format.MAGIC_PREFIX)


def read_array(stream: IO[bytes], size: int) -> Array:
    """An .npy stream of ``size`` bytes. Its header is checked before memory is set aside."""
    formats = np.lib.format
    first = formats.read_magic(stream) == (1, 0)
    read_header = formats.read_array_header_1_0 if first else formats.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise ValueError("an array holds Python objects, which cannot be read safely")
    if math.prod(shape) * max(dtype.itemsize, 1) != size - stream.tell():
        raise ValueError("an array is not as long as its header says")
    stream.seek(0)
    return formats.read_array(stream, allow_pickle=False)


def read_numpy(source: Source) -> Dataset:
    """One array, a SciPy sparse matrix, or an array beside others called ids and labels."""
    arrays = _arrays(source)
    ids, labels = (
        next((_as_list(arrays.pop(name)) for name in names if name in arrays), None)
        for names in ((ID_COLUMN, "ids"), (*LABEL_COLUMNS, "labels", "y"))
    )
    try:
        if {"format", "shape", "data"} <= arrays.keys():
            from scipy.sparse import load_npz

            items = as_dataset(load_npz(io.BytesIO(source.data))).items
        elif len(arrays) == 1:
            (items,) = arrays.values()
        else:
            raise ValueError(f"it must hold one array of items, not: {', '.join(arrays) or 'none'}")
        if items.dtype.kind not in "biuf" or items.ndim not in (1, 2):
            raise ValueError(f"it holds {items.dtype} of shape {items.shape}, not rows of numbers")
        return Dataset(items, ids or (), labels, similarity="euclidean")
    except (ValueError, KeyError, TypeError, NotImplementedError) as error:
        raise source.error(str(error)) from None


def _as_list(array: Array) -> list[Any]:
    values = array.ravel().tolist()
    return (
        [v.decode(errors="backslashreplace") for v in values] if array.dtype.kind == "S" else values
    )


def _arrays(source: Source) -> dict[str, Array]:
    file = io.BytesIO(source.data)
    try:
        if not source.is_archive:
            return {"items": read_array(file, len(source.data))}
        with zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
            if (size := sum(entry.file_size for entry in entries)) <= source.limit:
                return {
                    e.filename.removesuffix(".npy").lower(): read_array(
                        archive.open(e), e.file_size
                    )
                    for e in entries
                }
    except Exception as error:  # damage surfaces as any of a dozen kinds
        raise source.error(f"this is not a readable NumPy file: {error}") from None
    source.check_size(size)
    return {}
