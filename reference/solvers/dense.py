"""Linear algebra on arrays so small that a call to BLAS would cost more than the arithmetic.

The arrays are padded, so each function is told how many entries count.
"""

from math import copysign, sqrt

from reference.arrays import Array
from reference.solvers.compilation import in_place


@in_place
def dot(x: Array, y: Array, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += x[i] * y[i]
    return total


@in_place
def norm(x: Array, size: int) -> float:
    return sqrt(dot(x, x, size))


@in_place
def add_multiple(target: Array, factor: float, source: Array, size: int) -> None:
    """target += factor · source."""
    if factor != 0:
        for i in range(size):
            target[i] += factor * source[i]


@in_place
def assign(target: Array, factor: float, source: Array, size: int) -> None:
    """target = factor · source."""
    for i in range(size):
        target[i] = factor * source[i]


@in_place
def clear(target: Array, size: int) -> None:
    for i in range(size):
        target[i] = 0


@in_place
def reflect(vectors: Array, count: int, pivot: int, axis: int) -> None:
    """Apply to each of `vectors` the Householder reflection that empties vectors[pivot, :axis] into its `axis`."""
    mirror = vectors[pivot]
    length = norm(mirror, axis + 1)
    if length == 0:
        return
    image = -copysign(length, mirror[axis])
    mirror[axis] -= image
    for i in range(count):
        if i != pivot:
            add_multiple(vectors[i], dot(vectors[i], mirror, axis + 1) / (image * mirror[axis]), mirror, axis + 1)
    clear(mirror, axis)
    mirror[axis] = image
