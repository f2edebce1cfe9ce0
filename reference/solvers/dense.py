"""Linear algebra on vectors so short that a call to BLAS would cost more than the arithmetic.

A vector is an array of packs. Its first `size` entries count, and those after them in the same pack are zero.
The first pack is always taken, even at size 0, and is mostly the only one.
"""

from math import sqrt

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import also_compiled, inlined, inner
from reference.solvers.packs import LANES, Packs, lanes_of, packed, total


@also_compiled
def padded(size: int) -> int:
    """How many floats a vector of that size takes."""
    return LANES * max(1, (size + LANES - 1) // LANES)


@also_compiled
def aligned_zeros(count: int, size: int) -> Array:
    """`count` padded vectors, in which no pack straddles two cache lines. numba and numpy leave that to chance."""
    floats = count * padded(size)
    room = np.zeros(floats + LANES)
    start = -np.int64(room.ctypes.data // room.itemsize) % LANES
    return room[start : start + floats].reshape(count, padded(size))


@inner
def new_vectors(count: int, size: int) -> Packs:
    return packed(aligned_zeros(count, size))


@inlined
def dot(x: Packs, y: Packs, size: int) -> float:
    products = x[0] * y[0]
    for p in range(1, (size + LANES - 1) // LANES):
        products += x[p] * y[p]
    return total(products)


@inlined
def norm(x: Packs, size: int) -> float:
    return sqrt(dot(x, x, size))


@inlined
def add_multiple(target: Packs, factor: float, source: Packs, size: int) -> None:
    """target += factor · source."""
    target[0] += factor * source[0]
    for p in range(1, (size + LANES - 1) // LANES):
        target[p] += factor * source[p]


@inlined
def assign(target: Packs, factor: float, source: Packs, size: int) -> None:
    """target = factor · source."""
    target[0] = factor * source[0]
    for p in range(1, (size + LANES - 1) // LANES):
        target[p] = factor * source[p]


@inlined
def clear(target: Packs, size: int) -> None:
    target[0] = 0
    for p in range(1, (size + LANES - 1) // LANES):
        target[p] = 0


@inlined
def entry_of(x: Packs, i: int) -> float:
    return lanes_of(x)[i // LANES, i % LANES]  # type: ignore[no-any-return]


@inlined
def set_entry(x: Packs, i: int, value: float) -> None:
    lanes_of(x)[i // LANES, i % LANES] = value
