"""Express a row through its smallest slacks, so that each slack keeps its relative accuracy however small it gets.

A row's quantities are the slacks of its faces and then its coordinates. A simplex tableau writes each as an affine
function of some of them, the basis. A slack's magnitude is its value, and a coordinate's is 1.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.dense import add_multiple, assign, dot
from reference.solvers.row_sets import RowSets
from reference.solvers.tolerances import DUST

# A slack enters the basis when its terms are this much larger than itself, which costs it three digits.
MOST_CANCELLATION = 1e3
# Above this logarithm a magnitude and its reciprocal are ordinary floats.
LOG_REPRESENTABLE = -600.0


class Tableaus(NamedTuple):
    """For each row: value[i] = entry[i, :size] · value[basis] + entry[i, size]."""

    basis: Array  # [r, k]: a quantity
    entry: Array  # [r, i, k]
    relative: Array  # [r, i, k]: the entries for relative changes and, in column `size`, what value[i] is off by
    value: Array  # [r, i]: may underflow, unlike its logarithm
    log_magnitude: Array  # [r, i]


@inner
def new_tableaus(sets: RowSets) -> Tableaus:
    """The tableaus at each row's inner point, with the coordinates as the basis."""
    rows, most_faces, most_size = sets.normal.shape
    quantities = most_faces + most_size
    tableaus = Tableaus(
        np.zeros((rows, most_size), np.int64),
        np.zeros((rows, quantities, most_size + 1)),
        np.zeros((rows, quantities, most_size + 1)),
        np.zeros((rows, quantities)),
        np.zeros((rows, quantities)),
    )
    for r in range(rows):
        faces, size = sets.faces[r], sets.size[r]
        for f in range(faces):
            assign(tableaus.entry[r, f], 1.0, sets.normal[r, f], size)
            tableaus.entry[r, f, size] = sets.offset[r, f]
            tableaus.value[r, f] = sets.offset[r, f] + dot(sets.normal[r, f], sets.inside[r], size)
            tableaus.log_magnitude[r, f] = log(tableaus.value[r, f])
        for k in range(size):
            tableaus.basis[r, k], tableaus.entry[r, faces + k, k] = faces + k, 1
            tableaus.value[r, faces + k] = sets.inside[r, k]
    return tableaus


@in_place
def rebase(tableaus: Tableaus, sets: RowSets, row: int) -> None:
    """Bring `relative` up to date, after exchanging basis members until no slack suffers much cancellation."""
    faces, size = sets.faces[row], sets.size[row]
    entry, relative, basis = tableaus.entry[row], tableaus.relative[row], tableaus.basis[row]
    value, log_magnitude = tableaus.value[row], tableaus.log_magnitude[row]
    for _ in range(size * size + 1):
        entering, leaving, worst = -1, -1, MOST_CANCELLATION
        for i in range(faces + size):
            representable = log_magnitude[i] > LOG_REPRESENTABLE
            reciprocal = 1 / value[i] if i < faces else 1.0
            error = (entry[i, size] * reciprocal if entry[i, size] != 0 else 0.0) - (1.0 if i < faces else value[i])
            for k in range(size):
                b, term = basis[k], entry[i, k]
                if term != 0:
                    if representable:
                        term *= reciprocal * (value[b] if b < faces else 1.0)
                    else:
                        term *= exp(log_magnitude[b] - log_magnitude[i])
                    error += term * (1.0 if b < faces else value[b])
                    if abs(term) > worst and i < faces:
                        entering, leaving, worst = i, k, abs(term)
                relative[i, k] = term
            relative[i, size] = error
        if entering < 0:
            return
        _exchange(entry, sets.scale[row], entering, leaving, faces, size)
        basis[leaving] = entering


@in_place
def _exchange(entry: Array, scale: Array, entering: int, leaving: int, faces: int, size: int) -> None:
    """Pivot, and then set to zero what is zero but for rounding: it would swamp the slacks that depend on it."""
    pivot_row = entry[entering]
    pivot = pivot_row[leaving]
    for i in range(faces + size):
        if i != entering:
            factor = entry[i, leaving] / pivot
            add_multiple(entry[i], -factor, pivot_row, size + 1)
            entry[i, leaving] = factor
    for k in range(size + 1):
        pivot_row[k] = k == leaving
    for k in range(size + 1):
        travel = 1.0 if k == size else 0.0  # how far the coordinates move with this column
        for i in range(faces, faces + size):
            travel = max(travel, abs(entry[i, k]))
        for f in range(faces):
            if abs(entry[f, k]) <= DUST * scale[f] * travel and entry[f, k] != 1:
                entry[f, k] = 0
