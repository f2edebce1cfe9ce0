"""One Newton direction for the projection: eliminate each row's unknowns, solve for the potentials, substitute back.

A row p minimises p·potential over its set. With a multiplier z for each face and y for the ball, the smoothed
conditions are stationarity, z · importance = smoothing for each face, and y · room = smoothing · reach for the ball.
"""

from math import exp
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.barrier import Multipliers, importance
from reference.solvers.compilation import in_place, inner
from reference.solvers.dense import add_multiple, assign, clear, dot, eliminate
from reference.solvers.flows import Flows
from reference.solvers.row_sets import FEEDS_NOTHING, RowSets, horizon_of, rows_of, states_in
from reference.solvers.tableau import Tableaus, rebase


class Direction(NamedTuple):
    """A Newton direction, and the arrays that it is computed in. Slacks and multipliers change by relative amounts."""

    potential: Array  # [s]
    log_mass: Array  # [r]
    quantity: Array  # [r, i]
    face: Array  # [r, face]
    ball: Array  # [r]
    room: Array  # [r]
    response: Array  # [r, k, column]: the row's own system, solved for each successor's potential and a constant
    jacobian: Array  # [s, t]: t counts from the first state of the layer before that of s
    basis_change: Array


@inner
def new_direction(sets: RowSets) -> Direction:
    (rows, faces, size), successors, states = sets.normal.shape, sets.fixed.shape[1], sets.first_state[-1]
    return Direction(
        np.zeros(states),
        np.zeros(rows),
        np.zeros((rows, faces + size)),
        np.zeros((rows, faces)),
        np.zeros(rows),
        np.zeros(rows),
        np.zeros((rows, size + 1, size + successors + 2)),
        np.zeros((states, 3 * successors)),
        np.zeros(size + 1),
    )


@in_place
def find_direction(
    step: Direction, sets: RowSets, tableaus: Tableaus, duals: Multipliers, flows: Flows, smoothing: float, drag: float
) -> None:
    """Fill `step`. `drag` is added to each multiplier's curvature, so that a row stays put along a tie."""
    for s in range(len(flows.reached)):
        clear(step.jacobian[s], step.jacobian.shape[1])
        step.potential[s] = flows.log_in[s] - flows.log_out[s] if flows.reached[s] else 0.0
    step.potential[-1] = 0
    for h in range(horizon_of(sets)):
        for r in rows_of(sets, h):
            if flows.alive[r]:
                if sets.size[r] > 0:
                    rebase(tableaus, sets, r)
                    _solve_row(step, sets, tableaus, duals, flows, h, r, smoothing, drag)
                _add_row_to_flows(step, sets, tableaus, flows, h, r)
    _solve_for_potentials(step, sets, flows)
    for h in range(horizon_of(sets)):
        for r in rows_of(sets, h):
            if flows.alive[r]:
                _substitute(step, sets, tableaus, duals, flows, h, r, smoothing)


@in_place
def _solve_row(
    step: Direction,
    sets: RowSets,
    tableaus: Tableaus,
    duals: Multipliers,
    flows: Flows,
    layer: int,
    row: int,
    smoothing: float,
    drag: float,
) -> None:
    """Solve the row's linearised conditions for the changes of its basis and, last, of the ball's multiplier."""
    faces, size, successors = sets.faces[row], sets.size[row], states_in(sets, layer + 1)
    entry, relative, system = tableaus.entry[row], tableaus.relative[row], step.response[row]
    constant = size + 1 + successors
    ahead = flows.potential[sets.first_state[layer + 1] :]
    level = dot(flows.probability[row], ahead, successors)  # a common shift changes nothing, but would cost digits
    for k in range(size + 1):
        clear(system[k], constant + 1)

    for f in range(faces):
        j, curvature = sets.feeds[row, f], duals.face[row, f] + drag
        step.face[row, f] = aim = smoothing / importance(flows, tableaus, duals, row, f)
        force = aim - curvature * relative[f, size] - (ahead[j] - level if j != FEEDS_NOTHING else 0.0)
        for k in range(size):
            if entry[f, k] != 0:
                add_multiple(system[k], entry[f, k] * curvature, relative[f], size)
                system[k, constant] += entry[f, k] * force
                if j != FEEDS_NOTHING:
                    system[k, size + 1 + j] = -entry[f, k]

    pull, curvature = duals.ball[row], duals.ball[row] + drag * duals.reach[row]
    system[size, size] = -duals.room[row] / pull
    system[size, constant] = 0.5 - smoothing * duals.reach[row] / pull
    for i in range(faces, faces + size):
        coordinate = tableaus.value[row, i]
        for k in range(size):
            if entry[i, k] != 0:
                add_multiple(system[k], entry[i, k] * curvature, relative[i], size)
                system[k, size] += entry[i, k] * coordinate
                system[k, constant] -= entry[i, k] * (pull * coordinate + curvature * relative[i, size])
        add_multiple(system[size], coordinate, relative[i], size)
        system[size, constant] -= coordinate * (coordinate / 2 + relative[i, size])
    eliminate(system, size + 1, constant + 1)


@in_place
def _add_row_to_flows(step: Direction, sets: RowSets, tableaus: Tableaus, flows: Flows, layer: int, row: int) -> None:
    """Add the row's terms to the linearised ln out − ln in = 0 of its own state and of its successors."""
    size, successors, state = sets.size[row], states_in(sets, layer + 1), row // sets.actions
    here, first = sets.first_state[layer], sets.first_state[layer + 1]
    before = sets.first_state[max(layer - 1, 0)]
    relative, response = tableaus.relative[row], step.response[row]

    for f in range(sets.faces[row]):
        j = sets.feeds[row, f]
        if j != FEEDS_NOTHING:
            share, equation = flows.face_share[row, f], step.jacobian[first + j, first - here :]
            step.potential[first + j] += share * relative[f, size]
            for k in range(size):
                add_multiple(equation, -share * relative[f, k], response[k, size + 1 :], successors)
                step.potential[first + j] += share * relative[f, k] * response[k, size + 1 + successors]

    probability = flows.probability[row]
    share = exp(flows.log_mass[row] - flows.log_out[state])
    step.jacobian[state, state - before] += share
    add_multiple(step.jacobian[state, first - before :], -share, probability, successors)
    for j in range(successors):
        share = flows.share[row, j]
        step.jacobian[first + j, state - here] -= share
        add_multiple(step.jacobian[first + j, first - here :], share, probability, successors)


@in_place
def _solve_for_potentials(step: Direction, sets: RowSets, flows: Flows) -> None:
    """Block-tridiagonal elimination. The matrix is close to a scaled definite one, so it needs no pivoting."""
    first, jacobian, change, horizon = sets.first_state, step.jacobian, step.potential, horizon_of(sets)
    for h in range(horizon):
        start, end = first[max(h - 1, 0)], first[min(h + 2, horizon)]
        for s in range(first[h], first[h + 1]):
            if flows.reached[s]:
                for t in range(s + 1, end):
                    equation = jacobian[t, s - (start if t < first[h + 1] else first[h]) :]
                    factor = equation[0] / jacobian[s, s - start]
                    add_multiple(equation, -factor, jacobian[s, s - start :], end - s)
                    change[t] -= factor * change[s]
    change[-1] = 0
    for h in range(horizon - 1, -1, -1):
        start, end = first[max(h - 1, 0)], first[min(h + 2, horizon)]
        for s in range(first[h + 1] - 1, first[h] - 1, -1):
            if flows.reached[s]:
                equation = jacobian[s, s - start :]
                change[s] = (change[s] - dot(equation[1:], change[s + 1 :], end - s - 1)) / equation[0]


@in_place
def _substitute(
    step: Direction,
    sets: RowSets,
    tableaus: Tableaus,
    duals: Multipliers,
    flows: Flows,
    layer: int,
    row: int,
    smoothing: float,
) -> None:
    """The changes of the row's unknowns, now that those of the potentials are known."""
    faces, size, successors = sets.faces[row], sets.size[row], states_in(sets, layer + 1)
    ahead, change = step.potential[sets.first_state[layer + 1] :], step.basis_change
    step.log_mass[row] = step.potential[row // sets.actions] - dot(flows.probability[row], ahead, successors)
    if size == 0:
        return
    for k in range(size + 1):
        solved = step.response[row, k, size + 1 :]
        change[k] = dot(solved, ahead, successors) + solved[successors]
    for i in range(faces + size):
        step.quantity[row, i] = dot(tableaus.relative[row, i], change, size) + tableaus.relative[row, i, size]
    for f in range(faces):
        step.face[row, f] = step.face[row, f] / duals.face[row, f] - 1 - step.quantity[row, f]
    step.ball[row] = change[size] / duals.ball[row]
    step.room[row] = smoothing * duals.reach[row] / (duals.ball[row] * duals.room[row]) - 1 - step.ball[row]
