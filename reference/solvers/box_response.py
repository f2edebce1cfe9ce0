"""How the rows between intervals respond to a change of the potentials, to first order.

A row minimises probability · potential, so potential_j − push_j + pull_j is the same for all its successors j, and
its slacks share out the mass that the lower bounds leave spare. Only that sum couples them.
"""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.flows import Flows
from reference.solvers.iterate import Direction, Iterate, free_slack, layer_of
from reference.solvers.layers import (
    Layer,
    add_product,
    feeding,
    horizon_of,
    over_rows,
    rows_in,
    set_product,
    set_scaled,
)
from reference.solvers.row_sets import RowSets, rows_of
from reference.solvers.tolerances import DUST


class Boxes(NamedTuple):
    """The relative change of slack j is compliance_j · (Σ_i weight_i cost_i − cost_j + lift)."""

    spare: Array  # [r]
    compliance: Array  # [j, r]
    weight: Array  # [j, r]: sums to 1
    cost: Array  # [j, r]: relative to the successor of most weight, where a difference would lose all its digits
    heaviest: Array  # [r]: that successor
    lift: Array  # [r]: makes up for what the sum is off by
    work: Array  # [r]


@inner
def new_boxes(sets: RowSets, iterate: Iterate) -> Boxes:
    """Put each row of `iterate` where all its intervals are equally full."""
    rows, successors = sets.upper.shape
    each = (successors, rows)
    boxes = Boxes(
        np.zeros(rows),
        compliance=np.zeros(each),
        weight=np.zeros(each),
        cost=np.zeros(each),
        heaviest=np.zeros(rows, np.int64),
        lift=np.zeros(rows),
        work=np.zeros(rows),
    )
    for h in range(horizon_of(sets.layout) if iterate.boxed else 0):
        for r in rows_of(sets, h):
            boxes.spare[r] = _start_row(sets.fixed[r], sets.upper[r], iterate, h, r)
    return boxes


@in_place
def _start_row(lower: Array, upper: Array, iterate: Iterate, h: int, r: int) -> float:
    successors, spare, total = layer_of(iterate, h).successors, 1.0, 0.0
    for j in range(successors):
        spare -= lower[j]
    for j in range(successors):
        total += max(0.0, min(upper[j] - lower[j], spare))
    for j in range(successors):
        width = max(0.0, min(upper[j] - lower[j], spare))
        iterate.fixed[j, r] = lower[j]
        if spare > DUST and total <= spare + DUST:
            iterate.fixed[j, r] += width
        elif spare > DUST and width > 0:
            iterate.freedom[h] = 1
            free_slack(iterate, j, r, width * spare / total, width)
            if width < spare - DUST:
                iterate.capped[j, r], iterate.reach[j, r] = 1, width
                iterate.room[j, r] = width * (total - spare) / total
    return spare


@in_place
def add_box_responses(step: Direction, boxes: Boxes, iterate: Iterate, flows: Flows, layer: Layer, drag: float) -> None:
    """Add to the successors' flow equations what the changes of the slacks contribute."""
    for j in range(layer.successors):
        for r in rows_in(feeding(iterate.feeders, layer, j)):
            stiffness = iterate.capped[j, r] * iterate.pull[j, r] * iterate.slack[j, r] / iterate.room[j, r]
            boxes.compliance[j, r] = iterate.free[j, r] / (iterate.push[j, r] + drag + stiffness)
            boxes.weight[j, r] = iterate.slack[j, r] * boxes.compliance[j, r]
    for r in rows_in(layer):
        _balance_row(step, boxes, iterate, layer, r)
    _slack_changes(step, boxes, layer)

    for j in range(layer.successors):
        equation, fed = step.jacobian[layer.first_successor + j, layer.states :], feeding(iterate.feeders, layer, j)
        step.potential[layer.first_successor + j] += over_rows(flows.slack_share[j], step.slack[j], fed)
        set_product(boxes.work, flows.slack_share[j], boxes.compliance[j], fed)
        for i in range(layer.successors):
            if i != j:  # a common shift changes nothing, which gives the diagonal without cancellation
                derivative = over_rows(boxes.work, boxes.weight[i], feeding(iterate.feeders, fed, i))
                equation[i] -= derivative
                equation[j] += derivative


@in_place
def substitute_into_boxes(step: Direction, boxes: Boxes, iterate: Iterate, layer: Layer) -> None:
    """The changes of the slacks and the rooms, now that those of the potentials are known."""
    ahead = step.potential[layer.first_successor :]
    for j in range(layer.successors):
        for r in rows_in(feeding(iterate.feeders, layer, j)):
            boxes.cost[j, r] += ahead[j] - ahead[boxes.heaviest[r]]
    _slack_changes(step, boxes, layer)
    for j in range(layer.successors):
        for r in rows_in(feeding(iterate.feeders, layer, j)):
            step.room[j, r] = -step.slack[j, r] * iterate.slack[j, r] / iterate.room[j, r]


@in_place
def _balance_row(step: Direction, boxes: Boxes, iterate: Iterate, layer: Layer, r: int) -> None:
    """Set the row's weights, costs and lift. Each slack counts from its nearer bound, which keeps small ones exact."""
    heaviest, total, unclaimed, claimed = 0, 0.0, boxes.spare[r], 0.0
    for j in range(layer.successors):
        total += boxes.weight[j, r]
        heaviest = j if boxes.weight[j, r] > boxes.weight[heaviest, r] else heaviest
        if iterate.capped[j, r] and iterate.room[j, r] < iterate.slack[j, r]:
            unclaimed, claimed = unclaimed - iterate.reach[j, r], claimed - iterate.room[j, r]
        else:
            claimed += iterate.free[j, r] * iterate.slack[j, r]
    reciprocal = 1 / total if total > 0 else 0.0
    boxes.heaviest[r], boxes.lift[r] = heaviest, ((unclaimed if abs(unclaimed) > DUST else 0.0) - claimed) * reciprocal
    ahead = iterate.potential[layer.first_successor :]
    for j in range(layer.successors):
        boxes.weight[j, r] *= reciprocal
        boxes.cost[j, r] = ahead[j] - ahead[heaviest]
    level = iterate.capped[heaviest, r] * step.pull[heaviest, r] - step.push[heaviest, r]
    for j in range(layer.successors):
        boxes.cost[j, r] += iterate.capped[j, r] * step.pull[j, r] - step.push[j, r] - level if j != heaviest else 0.0


@in_place
def _slack_changes(step: Direction, boxes: Boxes, layer: Layer) -> None:
    set_scaled(boxes.work, 1.0, boxes.lift, layer)
    for j in range(layer.successors):
        add_product(boxes.work, boxes.weight[j], boxes.cost[j], layer)
    for j in range(layer.successors):
        for r in rows_in(layer):
            step.slack[j, r] = boxes.compliance[j, r] * (boxes.work[r] - boxes.cost[j, r])
