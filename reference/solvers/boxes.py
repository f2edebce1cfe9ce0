"""Maximise a linear function over the distributions between two bounds, in floats or in exact numbers."""

from collections.abc import Callable

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import compiled
from reference.solvers.tolerances import EMPTINESS


@compiled
def fill_greedily(lower: Array, upper: Array, order: Array) -> Array:
    """Start each row from its lower bounds, and pour the missing mass into its entries in `order`.

    The last axis runs over a row's entries, and `order` lists them from the most valuable down.
    """
    filled = lower.copy()
    for row in np.ndindex(lower.shape[:-1]):
        spare = 1 - lower[row].sum()
        for j in order:
            poured = min(spare, upper[row][j] - lower[row][j])
            if poured > 0:
                filled[row][j] += poured
                spare -= poured
    return filled


def best_rows(lower: Array, upper: Array, values: Array) -> Array:
    """For each row, the distribution between its bounds that maximises p·values."""
    fill: Callable[[Array, Array, Array], Array] = fill_greedily
    if lower.dtype == object:
        fill = fill_greedily.py_func  # type: ignore[attr-defined]
    return fill(lower, upper, (-values).argsort(kind="stable"))


def first_empty_row(lower: Array, upper: Array) -> tuple[int, ...] | None:
    """The index of the first row that has no distribution between its bounds. Exact numbers are read exactly."""
    excess = np.maximum(np.maximum(lower.sum(axis=-1) - 1, 1 - upper.sum(axis=-1)), (lower - upper).max(axis=-1))
    empty = excess > (0 if lower.dtype == object else EMPTINESS)
    return tuple(np.argwhere(empty)[0].tolist()) if empty.any() else None
