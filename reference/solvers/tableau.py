"""Express a row through its smallest slacks, so that each slack keeps its relative accuracy however small it gets.

A row's quantities are the slacks of its successors and then its coordinates. A simplex tableau writes each as an
affine function of some of them, the basis. A slack is measured relative to itself, and a coordinate relative to 1.
"""

from math import exp
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.dense import dot, norm
from reference.solvers.iterate import Iterate, free_slack, layer_of
from reference.solvers.layers import Layer, add_product, feeding, fill, horizon_of, rows_in, scale_by, set_product
from reference.solvers.row_sets import RowSets, rows_of
from reference.solvers.tolerances import DUST

# A slack enters the basis when one of its terms is this much larger than itself, which costs it three digits.
MOST_CANCELLATION = 1e3
# Above this logarithm a slack and its reciprocal are ordinary floats.
LOG_REPRESENTABLE = -600.0


class Tableaus(NamedTuple):
    """For each row, quantity[i] = entry[i, :freedom] · quantity[basis] + entry[i, freedom]."""

    basis: Array  # [k, r]: a quantity
    entry: Array  # [i, k, r]
    used: Array  # [h, i, k]: false while that entry has been zero in all rows of the layer
    relative: Array  # [i, k, r]: the same for relative changes; the last column is what quantity i is off by
    coordinate: Array  # [k, r]
    scale: Array  # [j, r]: as in `RowSets`
    measure: Array  # [k, r]: of each member of the basis
    measured: Array  # [k, r]: its value in that measure
    unit: Array  # [r]
    worst: Array  # [r]: the sum of squares of the slacks' relative entries


@inner
def new_tableaus(sets: RowSets, iterate: Iterate) -> Tableaus:
    """Put each row of `iterate` at its inner point, with the coordinates as the basis."""
    rows, successors, most = sets.normal.shape
    table, each = (successors + most, most + 1, rows), (most, rows)
    tableaus = Tableaus(
        np.zeros(each, np.int64),
        entry=np.zeros(table),
        used=np.zeros((horizon_of(sets.layout), successors + most, most + 1), np.bool_),
        relative=np.zeros(table),
        coordinate=np.zeros(each),
        scale=np.zeros((successors, rows)),
        measure=np.zeros(each),
        measured=np.zeros(each),
        unit=np.zeros(rows),
        worst=np.zeros(rows),
    )
    for h in range(horizon_of(sets.layout)):
        for r in rows_of(sets, h):
            iterate.freedom[h] = max(iterate.freedom[h], sets.size[r])
        layer = layer_of(iterate, h)
        for r in rows_of(sets, h):
            _start_row(tableaus, sets, iterate, layer, r)
    return tableaus


@in_place
def _start_row(tableaus: Tableaus, sets: RowSets, iterate: Iterate, layer: Layer, r: int) -> None:
    size, inside, reach = sets.size[r], sets.inside[r], 0.0
    for j in range(layer.successors):
        iterate.fixed[j, r] = sets.fixed[r, j]
    if layer.freedom == 0:
        return
    for j in range(layer.successors):
        tableaus.entry[j, layer.freedom, r] = 1  # a slack that is not free stays at 1
    for f in range(sets.faces[r]):
        j, offset, normal = sets.feeds[r, f], sets.offset[r, f], sets.normal[r, f]
        for k in range(size):
            tableaus.entry[j, k, r] = normal[k]
        tableaus.entry[j, layer.freedom, r], tableaus.scale[j, r] = offset, sets.scale[r, f]
        length = norm(normal, size)
        free_slack(iterate, j, r, offset + dot(normal, inside, size), min(1.0, offset + length))
        reach = max(reach, length)
    for k in range(layer.freedom):
        tableaus.basis[k, r], tableaus.entry[layer.successors + k, k, r] = layer.successors + k, 1
        tableaus.coordinate[k, r] = inside[k] if k < size else 0.0
    _mark_used(tableaus, layer, r)
    if size > 0:
        iterate.capped[0, r], iterate.reach[0, r] = 1, min(1.0, reach)
        iterate.room[0, r] = (1 - dot(inside, inside, size)) / 2


@in_place
def overshoot(tableaus: Tableaus) -> float:
    """The largest ‖w‖² − 1. A step keeps to the ball only to first order."""
    largest = 0.0
    for r in range(tableaus.coordinate.shape[1]):
        squared = 0.0
        for k in range(len(tableaus.coordinate)):
            squared += tableaus.coordinate[k, r] ** 2
        largest = max(largest, squared - 1)
    return largest


@in_place
def rebase(tableaus: Tableaus, iterate: Iterate, layer: Layer) -> None:
    """Bring `relative` up to date, after exchanging members of each basis until no slack suffers much cancellation."""
    for _ in range(layer.freedom**2 + 1):
        _relate(tableaus, iterate, layer)
        settled = True
        for r in rows_in(layer):
            if tableaus.worst[r] > MOST_CANCELLATION**2 and _improve_basis(tableaus, iterate, layer, r):
                settled = False
        if settled:
            return
    _relate(tableaus, iterate, layer)


@in_place
def _relate(tableaus: Tableaus, iterate: Iterate, layer: Layer) -> None:
    entry, relative, unit, slacks, last = (
        tableaus.entry,
        tableaus.relative,
        tableaus.unit,
        layer.successors,
        layer.freedom,
    )
    for k in range(last):
        for r in rows_in(layer):
            member = tableaus.basis[k, r]
            tableaus.measure[k, r] = iterate.slack[member, r] if member < slacks else 1.0
            tableaus.measured[k, r] = 1.0 if member < slacks else tableaus.coordinate[member - slacks, r]
    fill(tableaus.worst, 0.0, layer)
    for i in range(slacks + last):
        error, fed = relative[i, last], feeding(iterate.feeders, layer, i) if i < slacks else layer
        for r in rows_in(fed):
            unit[r] = 1 / iterate.slack[i, r] if i < slacks else 1.0
            error[r] = entry[i, last, r] * unit[r] - (1.0 if i < slacks else tableaus.coordinate[i - slacks, r])
        for k in range(last):
            if tableaus.used[layer.number, i, k]:
                set_product(relative[i, k], entry[i, k], tableaus.measure[k], fed)
                scale_by(relative[i, k], unit, fed)
                add_product(error, relative[i, k], tableaus.measured[k], fed)
    for j in range(slacks):
        fed = feeding(iterate.feeders, layer, j)
        for r in rows_in(fed):
            if iterate.log_slack[j, r] < LOG_REPRESENTABLE:
                _relate_faint_slack(tableaus, iterate, layer, j, r)
        for k in range(last):
            add_product(tableaus.worst, relative[j, k], relative[j, k], fed)


@in_place
def _relate_faint_slack(tableaus: Tableaus, iterate: Iterate, layer: Layer, j: int, r: int) -> None:
    """The same from logarithms, for a slack whose reciprocal may overflow."""
    error = -1.0
    for k in range(layer.freedom + 1):
        member = tableaus.basis[k, r] if k < layer.freedom else layer.successors
        log_measure = iterate.log_slack[member, r] if member < layer.successors else 0.0
        term = tableaus.entry[j, k, r]
        tableaus.relative[j, k, r] = term = term * exp(log_measure - iterate.log_slack[j, r]) if term != 0 else 0.0
        error += term * (tableaus.measured[k, r] if k < layer.freedom else 1.0)
    tableaus.relative[j, layer.freedom, r] = error


@in_place
def _improve_basis(tableaus: Tableaus, iterate: Iterate, layer: Layer, r: int) -> bool:
    """Pivot on the largest relative entry of a slack, if that is too large."""
    entering, leaving, worst = -1, -1, MOST_CANCELLATION
    for j in range(layer.successors):
        for k in range(layer.freedom):
            if abs(tableaus.relative[j, k, r]) > worst:
                entering, leaving, worst = j, k, abs(tableaus.relative[j, k, r])
    if entering >= 0:
        tableaus.basis[leaving, r] = entering
        _exchange(tableaus.entry[:, :, r], tableaus.scale[:, r], entering, leaving, layer.successors, layer.freedom)
        _mark_used(tableaus, layer, r)
    return entering >= 0


@in_place
def _mark_used(tableaus: Tableaus, layer: Layer, r: int) -> None:
    for i in range(layer.successors + layer.freedom):
        for k in range(layer.freedom):
            tableaus.used[layer.number, i, k] |= tableaus.entry[i, k, r] != 0


@in_place
def _exchange(entry: Array, scale: Array, entering: int, leaving: int, slacks: int, last: int) -> None:
    """Pivot, and then set to zero what is zero but for rounding: it would swamp the slacks that depend on it."""
    for i in range(slacks + last):
        if i != entering and entry[i, leaving] != 0:
            factor = entry[i, leaving] / entry[entering, leaving]
            for k in range(last + 1):
                entry[i, k] -= factor * entry[entering, k]
            entry[i, leaving] = factor
    for k in range(last + 1):
        entry[entering, k] = k == leaving
        travel = 1.0 if k == last else 0.0  # how far the coordinates move with this column
        for i in range(slacks, slacks + last):
            travel = max(travel, abs(entry[i, k]))
        for j in range(slacks):
            if abs(entry[j, k]) <= DUST * scale[j] * travel and entry[j, k] != 1:  # a 1 marks a member of the basis
                entry[j, k] = 0
