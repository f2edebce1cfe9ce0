"""One Newton direction for the projection: eliminate each row's unknowns, solve for the potentials, substitute back."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.ball_response import Responses, add_ball_responses, substitute_into_balls
from reference.solvers.box_response import Boxes, add_box_responses, substitute_into_boxes
from reference.solvers.compilation import in_place
from reference.solvers.dense import add_multiple, clear, dot
from reference.solvers.flows import Flows, importance
from reference.solvers.iterate import Direction, Iterate, layer_of
from reference.solvers.layers import Layer, feeding, horizon_of, over_rows, rows_in
from reference.solvers.tableau import Tableaus


class Rows(NamedTuple):
    """What each kind of row needs of its own. The kind that is not in use has empty arrays."""

    tableaus: Tableaus
    responses: Responses
    boxes: Boxes


@in_place
def find_direction(step: Direction, rows: Rows, iterate: Iterate, flows: Flows, smoothing: float, drag: float) -> None:
    """Fill `step`. `drag` is added to each multiplier's curvature, so that a row stays put along a tie."""
    for s in range(len(flows.reached)):
        clear(step.jacobian[s], step.jacobian.shape[1])
        step.potential[s] = flows.log_in[s] - flows.log_out[s] if flows.reached[s] else 0.0
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        _add_masses(step, iterate, flows, layer, iterate.layout.first_state[max(h - 1, 0)])
        if layer.freedom > 0:
            set_central_multipliers(step.push, step.pull, iterate, flows, layer, smoothing)
            if iterate.boxed:
                add_box_responses(step, rows.boxes, iterate, flows, layer, drag)
            else:
                add_ball_responses(step, rows.responses, rows.tableaus, iterate, flows, layer, drag)
    _solve_for_potentials(step, iterate, flows)
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        if layer.freedom > 0:
            if iterate.boxed:
                substitute_into_boxes(step, rows.boxes, iterate, layer)
            else:
                substitute_into_balls(step, rows.responses, rows.tableaus, iterate, layer)
            _multiplier_changes(step, iterate, layer)


@in_place
def set_central_multipliers(
    push: Array, pull: Array, iterate: Iterate, flows: Flows, layer: Layer, smoothing: float
) -> None:
    """The multipliers that would put the present slacks on the central path."""
    for j in range(layer.successors):
        for r in rows_in(feeding(iterate.feeders, layer, j)):
            push[j, r] = smoothing / importance(iterate, flows, j, r)
    for c in range(layer.caps):
        for r in rows_in(layer):
            pull[c, r] = smoothing * iterate.reach[c, r] / iterate.room[c, r]


@in_place
def _multiplier_changes(step: Direction, iterate: Iterate, layer: Layer) -> None:
    """From the central multipliers that `step` holds, by the linearised complementarity. What is masked stays put."""
    for j in range(layer.successors):
        for r in rows_in(feeding(iterate.feeders, layer, j)):
            step.slack[j, r] *= iterate.free[j, r]
            step.push[j, r] = iterate.free[j, r] * (step.push[j, r] / iterate.push[j, r] - 1 - step.slack[j, r])
    for c in range(layer.caps):
        for r in rows_in(layer):
            step.room[c, r] *= iterate.capped[c, r]
            step.pull[c, r] = iterate.capped[c, r] * (step.pull[c, r] / iterate.pull[c, r] - 1 - step.room[c, r])


@in_place
def _add_masses(step: Direction, iterate: Iterate, flows: Flows, layer: Layer, first_before: int) -> None:
    """Add to the linearised ln out − ln in = 0 of a layer's states and successors what its rows' masses contribute.

    A row is optimal for the potentials, so its own change moves its mass only to second order.
    """
    actions = iterate.layout.actions
    for s in range(layer.first_state, layer.first_successor):
        step.jacobian[s, s - first_before] += 1
    for j in range(layer.successors):
        successor, fed = layer.first_successor + j, feeding(iterate.feeders, layer, j)
        for s in range(np.int64(fed.first_row) // actions, (np.int64(fed.end_row) + actions - 1) // actions):
            leaving = arriving = 0.0
            for r in range(s * actions, (s + 1) * actions):
                leaving += flows.out_share[r] * flows.probability[j, r]
                arriving += flows.in_share[j, r]
            step.jacobian[s, successor - first_before] = -leaving
            step.jacobian[successor, s - layer.first_state] = -arriving
        equation = step.jacobian[successor, layer.states :]
        for i in range(layer.successors):
            equation[i] += over_rows(flows.in_share[j], flows.probability[i], feeding(iterate.feeders, fed, i))


@in_place
def _solve_for_potentials(step: Direction, iterate: Iterate, flows: Flows) -> None:
    """Block-tridiagonal elimination. The matrix is close to a scaled definite one, so it needs no pivoting."""
    first, jacobian, change, horizon = (
        iterate.layout.first_state,
        step.jacobian,
        step.potential,
        horizon_of(iterate.layout),
    )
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
