"""Express a row through its smallest slacks, so that each slack keeps its relative accuracy however small it gets.

A row's quantities are the slacks of its faces and then its coordinates. A simplex tableau writes each as an affine
function of some of them, the basis. A slack is measured relative to itself, and a coordinate relative to 1.
"""

from math import exp
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.bundles import most_of, new_matrices, new_packs
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.dense import dot, norm
from reference.solvers.iterate import FAINT, Iterate, extent_of, free_slack, log_slack
from reference.solvers.pack_systems import whole_blocks
from reference.solvers.packs import LANES, Packs, lanes_of, packed, total
from reference.solvers.row_sets import RowSets
from reference.solvers.tolerances import DUST

# A slack enters the basis when one of its terms is this much larger than itself, which costs it three digits.
MOST_CANCELLATION = 1e3


class Tableaus(NamedTuple):
    """For each row, quantity[i] = entry[i, :freedom] · quantity[basis] + entry[i, freedom].

    The arrays without an axis b describe the bundle that `relate` saw last.
    """

    basis: Array  # [b, k, lane]: a slack, or else coordinate k
    pivoted: Array  # [b]: whether any slack is in a basis
    entry: Packs  # [b, i, k]
    coordinate: Packs  # [b, k]
    scale: Array  # [b, f, lane]: as in `RowSets`
    relative: Packs  # [i, k]: the same as `entry`, for relative changes; of a coordinate, only where `linked`
    error: Packs  # [i]: what the quantity is off by
    measure: Packs  # [k]: of each member of the basis
    measured: Packs  # [k]: its value in that measure


@inner
def new_tableaus(sets: RowSets, iterate: Iterate) -> Tableaus:
    """Put each row of `iterate` at its inner point, with the coordinates as the basis."""
    (count, faces), most = iterate.fixed.shape, most_of(sets.size)
    count = 0 if iterate.boxed else count
    each = new_packs(3, faces + most, 0.0)
    tableaus = Tableaus(
        np.zeros((count, most, LANES), np.uint32),
        np.zeros(count, np.bool_),
        entry=new_matrices(count, faces + most, most + 1),
        coordinate=new_packs(count, most, 0.0),
        scale=np.zeros((count, faces, LANES)),
        relative=new_packs(faces + most, whole_blocks(most + 1), 0.0),
        error=each[0],
        measure=each[1],
        measured=each[2],
    )
    _start_bundles(tableaus, sets, iterate)
    return tableaus


@in_place
def _start_bundles(tableaus: Tableaus, sets: RowSets, iterate: Iterate) -> None:
    bundles = iterate.bundles
    for b in range(len(tableaus.pivoted)):
        faces, first_row = bundles.faces[b], bundles.first_row[b]
        iterate.freedom[b] = freedom = most_of(sets.size[first_row : first_row + bundles.rows[b]])
        for f in range(faces):
            tableaus.entry[b, f, freedom] = 1  # a slack that is not free stays at 1
        for k in range(freedom):
            tableaus.entry[b, faces + k, k] = 1
            for lane in range(LANES):
                tableaus.basis[b, k, lane] = faces + k
        for lane in range(bundles.rows[b]):
            _start_row(tableaus, sets, iterate, b, lane)


@inlined
def _start_row(tableaus: Tableaus, sets: RowSets, iterate: Iterate, b: int, lane: int) -> None:
    bundles, entry = iterate.bundles, lanes_of(tableaus.entry)[b]
    r = bundles.first_row[b] + lane
    size, inside, face, reach = sets.size[r], packed(sets.inside)[r], 0, 0.0
    for f in range(bundles.faces[b]):  # the row's own faces are some of these, in the same order
        j = bundles.feeds[b, f] - bundles.first_successor[b]
        lanes_of(iterate.fixed)[b, f, lane] = sets.fixed[r, j]
        if face < sets.faces[r] and sets.feeds[r, face] == j:
            offset, normal = sets.offset[r, face], packed(sets.normal)[r, face]
            for k in range(size):
                entry[f, k, lane] = sets.normal[r, face, k]
            entry[f, iterate.freedom[b], lane], tableaus.scale[b, f, lane] = offset, sets.scale[r, face]
            length = norm(normal, size)
            free_slack(iterate, b, f, lane, offset + dot(normal, inside, size), min(1.0, offset + length))
            face, reach = face + 1, max(reach, length)
    for k in range(size):
        lanes_of(tableaus.coordinate)[b, k, lane] = sets.inside[r, k]
    if size > 0:
        lanes_of(iterate.capped)[b, 0, lane], lanes_of(iterate.reach)[b, 0, lane] = 1, min(1.0, reach)
        lanes_of(iterate.room)[b, 0, lane] = (1 - dot(inside, inside, size)) / 2


@inlined
def linked(tableaus: Tableaus, iterate: Iterate, b: int, k: int) -> tuple[int, int]:
    """The range of coordinates that member k of the basis moves, and of members that move coordinate k."""
    return (0, extent_of(iterate, b)[1]) if tableaus.pivoted[b] else (k, k + 1)


@inlined
def rebase(tableaus: Tableaus, iterate: Iterate, b: int) -> None:
    """`relate`, after exchanging members of each basis until no slack suffers much cancellation."""
    exchanges_left = extent_of(iterate, b)[1] ** 2 + 1
    while relate(tableaus, iterate, b) and exchanges_left > 0 and _improve_bases(tableaus, iterate, b):
        exchanges_left -= 1


@in_place
def relate(tableaus: Tableaus, iterate: Iterate, b: int) -> bool:
    """Fill `relative` and `error` for a bundle. True if some slack may suffer too much cancellation."""
    (faces, last), entry = extent_of(iterate, b), tableaus.entry[b]
    relative, measure, measured = tableaus.relative, tableaus.measure, tableaus.measured
    for k in range(last):
        measure[k], measured[k] = 1.0, tableaus.coordinate[b, k]
        for lane in range(LANES if tableaus.pivoted[b] else 0):
            if tableaus.basis[b, k, lane] < faces:
                lanes_of(measure)[k, lane] = lanes_of(iterate.slack)[b, tableaus.basis[b, k, lane], lane]
                lanes_of(measured)[k, lane] = 1
    alarms = 0.0
    for f in range(faces):
        unit = 1 / iterate.slack[b, f]
        error, squares = entry[f, last] * unit - 1, 0.0
        for k in range(last):
            relative[f, k] = term = entry[f, k] * measure[k] * unit
            error, squares = error + term * measured[k], squares + term * term
        tableaus.error[f] = error
        alarms += squares > MOST_CANCELLATION**2
    for i in range(last):
        error = (entry[faces + i, last] if tableaus.pivoted[b] else 0.0) - tableaus.coordinate[b, i]
        first, end = linked(tableaus, iterate, b, i)
        for k in range(first, end):
            relative[faces + i, k] = term = entry[faces + i, k] * measure[k]
            error += term * measured[k]
        tableaus.error[faces + i] = error
    faint = 0.0
    for f in range(faces):
        faint += iterate.slack[b, f] < FAINT
    if total(faint) > 0:
        _relate_faint_slacks(tableaus, iterate, b)
    return total(alarms + faint) > 0


@in_place
def _relate_faint_slacks(tableaus: Tableaus, iterate: Iterate, b: int) -> None:
    """The same from logarithms, for the slacks whose reciprocals may overflow."""
    (faces, last), entry = extent_of(iterate, b), lanes_of(tableaus.entry)[b]
    for f in range(faces):
        for lane in range(LANES):
            if lanes_of(iterate.slack)[b, f, lane] < FAINT:
                error = -1.0
                for k in range(last + 1):
                    member = tableaus.basis[b, k, lane] if k < last else faces
                    log_measure = log_slack(iterate, b, member, lane) if member < faces else 0.0
                    term = entry[f, k, lane]
                    term = term * exp(log_measure - iterate.log_faint[b, f, lane]) if term != 0 else 0.0
                    lanes_of(tableaus.relative)[f, k, lane] = term
                    error += term * (lanes_of(tableaus.measured)[k, lane] if k < last else 1.0)
                lanes_of(tableaus.error)[f, lane] = error


@in_place
def _improve_bases(tableaus: Tableaus, iterate: Iterate, b: int) -> bool:
    """In each row, pivot on the largest relative entry of a slack, if that is too large. True if one was."""
    (faces, last), improved = extent_of(iterate, b), False
    for lane in range(LANES):
        entering, leaving, worst = -1, -1, MOST_CANCELLATION
        for f in range(faces):
            for k in range(last):
                if abs(lanes_of(tableaus.relative)[f, k, lane]) > worst:
                    entering, leaving, worst = f, k, abs(lanes_of(tableaus.relative)[f, k, lane])
        if entering >= 0:
            tableaus.basis[b, leaving, lane], tableaus.pivoted[b], improved = entering, True, True
            _exchange(lanes_of(tableaus.entry)[b], tableaus.scale[b], lane, entering, leaving, faces, last)
    return improved


@in_place
def _exchange(entry: Array, scale: Array, lane: int, entering: int, leaving: int, slacks: int, last: int) -> None:
    """Pivot, and then set to zero what is zero but for rounding: it would swamp the slacks that depend on it."""
    for i in range(slacks + last):
        if i != entering and entry[i, leaving, lane] != 0:
            factor = entry[i, leaving, lane] / entry[entering, leaving, lane]
            for k in range(last + 1):
                entry[i, k, lane] -= factor * entry[entering, k, lane]
            entry[i, leaving, lane] = factor
    for k in range(last + 1):
        entry[entering, k, lane] = k == leaving
        travel = 1.0 if k == last else 0.0  # how far the coordinates move with this column
        for i in range(slacks, slacks + last):
            travel = max(travel, abs(entry[i, k, lane]))
        for f in range(slacks):
            dust = abs(entry[f, k, lane]) <= DUST * scale[f, lane] * travel
            if dust and entry[f, k, lane] != 1:  # a 1 marks a member of the basis
                entry[f, k, lane] = 0
