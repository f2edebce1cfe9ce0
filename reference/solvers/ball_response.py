"""How the rows of an ellipsoid respond to a change of the potentials, to first order.

A row minimises probability · potential. For each member k of its basis, stationarity reads
Σ_f entry[f, k] (potential_f − push_f) + pull Σ_i entry[i, k] coordinate_i = 0, and the ball's room is (1 − ‖w‖²) / 2.
"""

from typing import NamedTuple

from reference.solvers.bundles import new_matrices, new_packs
from reference.solvers.compilation import inlined, inner
from reference.solvers.flows import Flows
from reference.solvers.iterate import Direction, Iterate, extent_of
from reference.solvers.pack_systems import add_combination, solve_in_place, whole_blocks
from reference.solvers.packs import Packs, where
from reference.solvers.tableau import Tableaus, linked, rebase, relate


class Balls(NamedTuple):
    """The unknowns k are the relative changes of the basis and, last, the change of the ball's pull."""

    tableaus: Tableaus
    response: Packs  # [b, k, column]: to a unit fall of each face's potential, and then to none
    coordinate_change: Packs  # [b, k]
    matrix: Packs  # [k, k]: of the bundle in hand, like all that follows
    curvature: Packs  # [i]: of each quantity
    force: Packs  # [i]: on it
    weight: Packs  # [i]: of a combination


@inner
def new_balls(tableaus: Tableaus, iterate: Iterate) -> Balls:
    (count, most), faces = tableaus.coordinate.shape, iterate.fixed.shape[1]
    response = new_matrices(count, most + 1, whole_blocks(faces + 1))
    each = new_packs(3, faces + most + 1, 0.0)
    matrix = new_packs(most + 1, whole_blocks(most + 1), 0.0)
    return Balls(tableaus, response, new_packs(count, most, 0.0), matrix, each[0], each[1], each[2])


@inlined
def solve_balls(step: Direction, balls: Balls, iterate: Iterate, flows: Flows, b: int, drag: float) -> None:
    """Find a bundle's responses. Each row's matrix is a scaled quasi-definite one, so it needs no pivoting."""
    rebase(balls.tableaus, iterate, b)
    _linearise_faces(step, balls, iterate, flows, b, drag)
    _linearise_ball(step, balls, iterate, b, drag)
    _linearise_stationarity(balls, iterate, b)
    faces, last = extent_of(iterate, b)
    solve_in_place(balls.matrix, balls.response[b], last + 1, faces + 1)


@inlined
def add_ball_response(inflow: Packs, balls: Balls, iterate: Iterate, flows: Flows, b: int) -> None:
    """Add to `inflow`, whose columns are those of `response`, what the slacks contribute."""
    faces, last = extent_of(iterate, b)
    for f in range(faces):
        share = flows.slack_share[b, f]
        for k in range(last):
            balls.weight[k] = share * balls.tableaus.relative[f, k]
        inflow[f, faces] += share * balls.tableaus.error[f]
        add_combination(inflow[f], balls.weight, balls.response[b], 0, last, faces + 1)


@inlined
def substitute_into_balls(step: Direction, balls: Balls, iterate: Iterate, b: int) -> None:
    """The changes of the slacks, the coordinates and the ball, now that those of the potentials are known."""
    (faces, last), tableaus, change = extent_of(iterate, b), balls.tableaus, balls.weight
    relate(tableaus, iterate, b)  # sooner done again than fetched from memory
    for k in range(last + 1):
        unknown = balls.response[b, k, faces]
        for f in range(faces):
            unknown -= step.potential[iterate.bundles.feeds[b, f]] * balls.response[b, k, f]
        change[k] = unknown
    for i in range(faces + last):
        quantity = tableaus.error[i]
        first, end = (0, last) if i < faces else linked(tableaus, iterate, b, i - faces)
        for k in range(first, end):
            quantity += tableaus.relative[i, k] * change[k]
        if i < faces:
            step.slack[b, i] = quantity
        else:
            balls.coordinate_change[b, i - faces] = quantity
    step.room[b, 0] = (step.pull[b, 0] - change[last]) / iterate.pull[b, 0] - 1


@inlined
def _linearise_faces(step: Direction, balls: Balls, iterate: Iterate, flows: Flows, b: int, drag: float) -> None:
    feeds, level = iterate.bundles.feeds[b], 0.0  # a shift common to all faces changes nothing, but would cost digits
    for f in range(iterate.bundles.faces[b]):
        level += iterate.potential[feeds[f]] * flows.probability[b, f]
    for f in range(iterate.bundles.faces[b]):
        balls.curvature[f] = iterate.push[b, f] + drag
        aim = step.push[b, f] - balls.curvature[f] * balls.tableaus.error[f]
        balls.force[f] = (level - iterate.potential[feeds[f]]) + aim


@inlined
def _linearise_ball(step: Direction, balls: Balls, iterate: Iterate, b: int, drag: float) -> None:
    """The ball's pull is an unknown of its own. Eliminated first, its stiffness would swamp all else."""
    (faces, last), pull = extent_of(iterate, b), iterate.pull[b, 0]
    curvature, give = pull + drag * iterate.reach[b, 0], iterate.room[b, 0] / pull
    constant = 0.5 - step.pull[b, 0] * give
    for i in range(last):
        coordinate, error = balls.tableaus.coordinate[b, i], balls.tableaus.error[faces + i]
        balls.curvature[faces + i], balls.force[faces + i] = curvature, -pull * coordinate - curvature * error
        constant -= coordinate * (0.5 * coordinate + error)
    for column in range(balls.response.shape[2]):
        balls.response[b, last, column] = 0
    balls.matrix[last, last], balls.response[b, last, faces] = -give, constant


@inlined
def _linearise_stationarity(balls: Balls, iterate: Iterate, b: int) -> None:
    """Carry the curvature and the force of every quantity over to the members of the basis."""
    (faces, last), tableaus, matrix = extent_of(iterate, b), balls.tableaus, balls.matrix
    entry, response, weight = tableaus.entry[b], balls.response[b], balls.weight
    for k in range(last):
        constant = slope = relative_slope = 0.0
        for f in range(faces):
            response[k, f], weight[f] = entry[f, k], entry[f, k] * balls.curvature[f]
            constant += entry[f, k] * balls.force[f]
        first, end = linked(tableaus, iterate, b, k)
        for i in range(faces + first, faces + end):
            weight[i] = entry[i, k] * balls.curvature[i]
            constant += entry[i, k] * balls.force[i]
            slope += entry[i, k] * tableaus.coordinate[b, i - faces]
            relative_slope += tableaus.relative[i, k] * tableaus.coordinate[b, i - faces]
        for column in range(last):
            matrix[k, column] = 0
        pivoted = tableaus.pivoted[b]  # until then, coordinate k is member k and moves with no other
        matrix[k, k] = where(pivoted, 0, weight[faces + k])
        add_combination(matrix[k], weight, tableaus.relative, 0, faces + last if pivoted else faces, last)
        matrix[k, last], matrix[last, k], response[k, faces] = slope, relative_slope, constant
