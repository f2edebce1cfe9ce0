"""How the rows of an ellipsoid respond to a change of the potentials, to first order.

A row minimises probability · potential. For each member k of its basis, stationarity reads
Σ_j entry[j, k] (potential_j − push_j) + pull Σ_i entry[i, k] coordinate_i = 0, and the ball's room is (1 − ‖w‖²) / 2.
"""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.flows import Flows
from reference.solvers.iterate import Direction, Iterate
from reference.solvers.layers import (
    Layer,
    add_product,
    add_scaled,
    feeding,
    fill,
    over_rows,
    rows_in,
    scale_by,
    set_product,
    set_scaled,
    subtract_product,
)
from reference.solvers.tableau import Tableaus, rebase


class Responses(NamedTuple):
    """The unknowns k are the relative changes of the basis and, last, the change of the ball's pull."""

    system: Array  # [k, column, r]: the columns are the unknowns, then each successor's potential, then a constant
    change: Array  # [k, r]: the unknowns
    coordinate: Array  # [k, r]: the change of each coordinate
    level: Array  # [r]: probability · potential
    curvature: Array  # [r]: of the quantity in hand
    force: Array  # [r]: on the quantity in hand
    weight: Array  # [r]: a product that is used several times


@inner
def new_responses(tableaus: Tableaus) -> Responses:
    quantities, unknowns, rows = tableaus.entry.shape
    system = np.zeros((unknowns, quantities + 2, rows))
    change, coordinate = np.zeros((unknowns, rows)), np.zeros((unknowns, rows))
    return Responses(system, change, coordinate, np.zeros(rows), np.zeros(rows), np.zeros(rows), np.zeros(rows))


@in_place
def add_ball_responses(
    step: Direction, responses: Responses, tableaus: Tableaus, iterate: Iterate, flows: Flows, layer: Layer, drag: float
) -> None:
    """Add to the successors' flow equations what the changes of the slacks contribute."""
    rebase(tableaus, iterate, layer)
    last, constant = layer.freedom, layer.freedom + 1 + layer.successors
    system, relative, weight = responses.system, tableaus.relative, responses.weight
    for column in range(constant + 1):
        concerned = _rows_of_column(iterate.feeders, layer, column)
        for k in range(last + 1):
            fill(system[k, column], 0.0, concerned)
    _linearise_faces(step, responses, tableaus, iterate, flows, layer, drag)
    _linearise_ball(step, responses, tableaus, iterate, layer, drag)
    for column in range(constant + 1):
        _eliminate(system, _rows_of_column(iterate.feeders, layer, column), column)

    for j in range(layer.successors):
        equation = step.jacobian[layer.first_successor + j, layer.states :]
        fed = feeding(iterate.feeders, layer, j)
        inflow = over_rows(flows.slack_share[j], relative[j, last], fed)
        for k in range(last):
            if tableaus.used[layer.number, j, k]:
                set_product(weight, flows.slack_share[j], relative[j, k], fed)
                for i in range(layer.successors):
                    equation[i] -= over_rows(weight, system[k, last + 1 + i], feeding(iterate.feeders, fed, i))
                inflow += over_rows(weight, system[k, constant], fed)
        step.potential[layer.first_successor + j] += inflow


@in_place
def substitute_into_balls(
    step: Direction, responses: Responses, tableaus: Tableaus, iterate: Iterate, layer: Layer
) -> None:
    """The changes of the slacks, the coordinates and the ball, now that those of the potentials are known."""
    last, slacks, system, change = layer.freedom, layer.successors, responses.system, responses.change
    for k in range(last + 1):
        set_scaled(change[k], 1.0, system[k, last + 1 + slacks], layer)
        for j in range(slacks):
            fed = feeding(iterate.feeders, layer, j)
            add_scaled(change[k], step.potential[layer.first_successor + j], system[k, last + 1 + j], fed)
    for i in range(slacks + last):
        quantity = step.slack[i] if i < slacks else responses.coordinate[i - slacks]
        fed = feeding(iterate.feeders, layer, i) if i < slacks else layer
        set_scaled(quantity, 1.0, tableaus.relative[i, last], fed)
        for k in range(last):
            if tableaus.used[layer.number, i, k]:
                add_product(quantity, tableaus.relative[i, k], change[k], fed)
    for r in rows_in(layer):
        step.room[0, r] = (step.pull[0, r] - change[last, r]) / iterate.pull[0, r] - 1


@in_place
def _linearise_faces(
    step: Direction, responses: Responses, tableaus: Tableaus, iterate: Iterate, flows: Flows, layer: Layer, drag: float
) -> None:
    last, constant, system = layer.freedom, layer.freedom + 1 + layer.successors, responses.system
    curvature, force, level = responses.curvature, responses.force, responses.level
    fill(level, 0.0, layer)  # a shift common to all successors changes nothing, but would cost digits
    for j in range(layer.successors):
        add_scaled(
            level,
            iterate.potential[layer.first_successor + j],
            flows.probability[j],
            feeding(iterate.feeders, layer, j),
        )
    for j in range(layer.successors):
        ahead, fed = iterate.potential[layer.first_successor + j], feeding(iterate.feeders, layer, j)
        for r in rows_in(fed):  # in a loop of its own, where it cannot be reassociated with the small terms
            force[r] = level[r] - ahead
        for r in rows_in(fed):
            curvature[r] = iterate.push[j, r] + drag
            force[r] += step.push[j, r] - curvature[r] * tableaus.relative[j, last, r]
        _add_quantity(responses, tableaus, fed, j, constant)
        for k in range(last):
            set_scaled(system[k, last + 1 + j], -1.0, tableaus.entry[j, k], fed)


@in_place
def _linearise_ball(
    step: Direction, responses: Responses, tableaus: Tableaus, iterate: Iterate, layer: Layer, drag: float
) -> None:
    """The ball's pull is an unknown of its own. Eliminated first, its stiffness would swamp all else."""
    last, constant, system = layer.freedom, layer.freedom + 1 + layer.successors, responses.system
    curvature, force, pull, room = responses.curvature, responses.force, iterate.pull[0], iterate.room[0]
    for r in rows_in(layer):
        curvature[r] = pull[r] + drag * iterate.reach[0, r]
        system[last, last, r] = -room[r] / pull[r]
        system[last, constant, r] = 0.5 - step.pull[0, r] * room[r] / pull[r]
    for i in range(layer.successors, layer.successors + last):
        coordinate, error = tableaus.coordinate[i - layer.successors], tableaus.relative[i, last]
        for r in rows_in(layer):
            force[r] = -pull[r] * coordinate[r] - curvature[r] * error[r]
            system[last, constant, r] -= coordinate[r] * (coordinate[r] / 2 + error[r])
        _add_quantity(responses, tableaus, layer, i, constant)
        for k in range(last):
            if tableaus.used[layer.number, i, k]:
                add_product(system[k, last], tableaus.entry[i, k], coordinate, layer)
                add_product(system[last, k], tableaus.relative[i, k], coordinate, layer)


@in_place
def _add_quantity(responses: Responses, tableaus: Tableaus, layer: Layer, i: int, constant: int) -> None:
    """Add the curvature and the force that act on quantity i to the conditions of the basis."""
    weight, curvature, force = responses.weight, responses.curvature, responses.force
    for k in range(layer.freedom):
        if tableaus.used[layer.number, i, k]:
            set_product(weight, tableaus.entry[i, k], curvature, layer)
            add_product(responses.system[k, constant], tableaus.entry[i, k], force, layer)
            for column in range(layer.freedom):
                if tableaus.used[layer.number, i, column]:
                    add_product(responses.system[k, column], weight, tableaus.relative[i, column], layer)


@in_place
def _rows_of_column(feeders: Array, layer: Layer, column: int) -> Layer:
    """Elsewhere that column of the system is zero."""
    successor = column - layer.freedom - 1
    return feeding(feeders, layer, successor) if 0 <= successor < layer.successors else layer


@in_place
def _eliminate(system: Array, layer: Layer, column: int) -> None:
    """Gauss-Jordan, for the next column. Each row's matrix is a scaled quasi-definite one, so it needs no pivoting."""
    unknowns = layer.freedom + 1
    for k in range(min(column, unknowns)):
        for other in range(unknowns):
            if other != k:
                subtract_product(system[other, column], system[other, k], system[k, column], layer)
    if column < unknowns:
        for r in rows_in(layer):
            system[column, column, r] = 1 / system[column, column, r]
    for k in range(unknowns):
        if k != column:
            pivot = column if column < unknowns else k  # the former leaves multipliers, the latter the solution
            scale_by(system[k, column], system[pivot, pivot], layer)
