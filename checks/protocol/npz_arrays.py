"""Arrays from an `.npz` file. Each is sized up from its header before it is read, and nothing is unpickled."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import numpy as np
from numpy.lib import format as npy

from reference.arrays import Array
from reference.errors import InvalidInput
from reference.limits import require_room

_FLOAT_BYTES = 8


def is_npz(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def read_npz(path: Path, wanted: str) -> dict[str, Array]:
    """The arrays whose names match the pattern `wanted`. The others are never opened."""
    with path.open("rb") as file:
        if not is_zipfile(file):
            raise InvalidInput("this is not an .npz archive, or it is cut off")
        with _decoding("the archive"), ZipFile(file) as archive:
            members = [member for member in archive.namelist() if re.fullmatch(rf"({wanted})\.npy", member)]
            declared = sum(_declared_size(archive, member) for member in members)
            require_room("the archive", declared)
            return {member.removesuffix(".npy"): _read(archive, member) for member in members}


def numbers_of(arrays: Mapping[str, Array], name: str, axes: str) -> Array:
    """One array of finite numbers as float64, with `axes` spelled as in "[h][i]"."""
    if name not in arrays:
        raise InvalidInput(f"the archive lacks the array {name}")
    array = arrays[name]
    if array.dtype.kind not in "biuf":
        raise InvalidInput(f"{name} must hold real numbers, not {array.dtype}")
    if not axes and array.size == 1:
        array = array.reshape(())
    if array.ndim != axes.count("[") or array.size == 0:
        expected = f"have the non-empty axes {axes}" if axes else "be one number"
        raise InvalidInput(f"{name} must {expected}, but has the shape {array.shape}")
    array = np.asarray(array, dtype=float, order="C")
    if not np.isfinite(array).all():
        index = np.unravel_index(np.isfinite(array).argmin(), array.shape)
        raise InvalidInput(f"{name}{''.join(f'[{i}]' for i in index)} must be a finite number, not {array[index]}")
    return array


def layer_names(arrays: Mapping[str, Array], prefix: str) -> list[str]:
    """PREFIX_0, PREFIX_1, ...: as many as the archive has, which must leave none out."""
    names = [f"{prefix}_{h}" for h in range(sum(name.startswith(f"{prefix}_") for name in arrays))]
    if missing := [name for name in names if name not in arrays]:
        raise InvalidInput(f"the archive lacks the array {missing[0]}: layers count from 0, and none is left out")
    return names


def _declared_size(archive: ZipFile, member: str) -> int:
    """The memory that an array will take, counted in float64s."""
    with _decoding(member), archive.open(member) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InvalidInput(
            f"{member.removesuffix('.npy')} holds Python objects, which are never unpickled: "
            "save each layer as a plain array of its own"
        )
    return abs(prod(shape)) * max(dtype.itemsize, _FLOAT_BYTES) // _FLOAT_BYTES


def _read(archive: ZipFile, member: str) -> Array:
    with _decoding(member), archive.open(member) as file:
        return np.asarray(npy.read_array(file, allow_pickle=False))


@contextmanager
def _decoding(subject: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInput, MemoryError):
        raise
    except Exception as error:  # zipfile, its decompressors and numpy's header parser raise a dozen types between them
        raise InvalidInput(f"{subject} is damaged ({error})") from None
