"""Where a layer's rows lie, and arithmetic on all of them at once.

In the projection the row is the last axis of every array, so these loops compile to vector instructions. They do so
only in functions of their own: written within other loops, the compiler cannot tell that the arrays do not overlap.
"""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place


class Layout(NamedTuple):
    """States are numbered through the layers, and row r belongs to state r // actions."""

    first_state: Array  # [h], for h = 0..H+1
    actions: int


class Layer(NamedTuple):
    """The extent of one layer's rows."""

    number: int
    first_row: np.uint64  # unsigned, which spares each access the test for a negative index
    end_row: np.uint64
    first_state: int
    states: int
    first_successor: int
    successors: int
    caps: int
    freedom: int  # the most coordinates that a row has, and 0 if no row can vary


@in_place
def horizon_of(layout: Layout) -> int:
    return len(layout.first_state) - 2


@in_place
def rows_in(layer: Layer) -> range:
    return range(layer.first_row, layer.end_row)


@in_place
def feeding(feeders: Array, layer: Layer, successor: int) -> Layer:
    """The layer without its first and last rows, as far as they cannot lead to the successor. On a grid, few stay."""
    number, first_row, end_row, first_state, states, first_successor, successors, caps, freedom = layer
    first_row = max(first_row, feeders[first_successor + successor, 0])
    end_row = max(first_row, min(end_row, feeders[first_successor + successor, 1]))
    return Layer(number, first_row, end_row, first_state, states, first_successor, successors, caps, freedom)


@in_place
def fill(target: Array, value: float, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] = value


@in_place
def set_scaled(target: Array, factor: float, x: Array, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] = factor * x[r]


@in_place
def add_scaled(target: Array, factor: float, x: Array, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] += factor * x[r]


@in_place
def set_product(target: Array, x: Array, y: Array, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] = x[r] * y[r]


@in_place
def scale_by(target: Array, x: Array, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] *= x[r]


@in_place
def add_product(target: Array, x: Array, y: Array, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] += x[r] * y[r]


@in_place
def subtract_product(target: Array, x: Array, y: Array, layer: Layer) -> None:
    for r in rows_in(layer):
        target[r] -= x[r] * y[r]


@in_place
def over_rows(x: Array, y: Array, layer: Layer) -> float:
    """Σ_r x[r] y[r]."""
    total = 0.0
    for r in rows_in(layer):
        total += x[r] * y[r]
    return total
