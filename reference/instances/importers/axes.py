"""A caller's array, whose axes she names: putting them in order, and refusing an entry by its place."""

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Array
from reference.errors import InvalidInput

SINGLE_PRECISION = 1e-6  # a row that was normalised in float32 sums to 1 within a few times 1.2e-7

AXIS_NAMES = {"k": "episode", "h": "step", "s": "state", "a": "action", "s'": "next state", "i": "base kernel"}


def arranged(name: str, values: ArrayLike, axes: str, order: str, optional: str = "") -> Array:
    """`values`, whose axes are `axes`, as floats with the axes `order`. An `optional` axis left out gets length 1."""
    given, wanted = axes.replace(",", " ").split(), order.split()
    absent = [axis for axis in optional.split() if axis not in given]
    if sorted(given + absent) != sorted(wanted):
        may_lack = f", of which {optional} may be left out" if optional else ""
        raise InvalidInput(f'the axes of {name} must be an ordering of "{order}"{may_lack}; got "{axes}"')
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.ndim != len(given) or array.size == 0:
        raise InvalidInput(f'{name} has the shape {array.shape}, which does not fit the non-empty axes "{axes}"')
    return array.reshape(array.shape + (1,) * len(absent)).transpose([(given + absent).index(axis) for axis in wanted])


def distributions(name: str, array: Array, axes: str, over: str) -> Array:
    """`array`, which must hold distributions along the axis `over`, with their rounding errors divided out."""
    require_entries(f"{name} must be finite and not negative", array, np.isfinite(array) & (array >= 0), axes)
    sums = array.sum(axis=axes.split().index(over), keepdims=True)
    require_entries(f"{name} must sum to 1 over {over}", sums, abs(sums - 1) <= SINGLE_PRECISION, axes)
    return np.asarray(array / sums)


def require_entries(rule: str, array: Array, valid: Array, axes: str) -> None:
    """Raise `InvalidInput`, naming the first entry that is not `valid`."""
    if not valid.all():
        index = np.unravel_index(valid.argmin(), valid.shape)
        along = zip(axes.split(), index, array.shape, strict=True)
        place = ", ".join(f"{AXIS_NAMES[axis]} {position}" for axis, position, size in along if size > 1)
        raise InvalidInput(f"{rule}, but has {array[index]:.9g}" + (f" at {place}" if place else ""))
