"""How the rows between intervals respond to a change of the potentials, to first order.

A row minimises probability · potential, so potential_f − push_f + pull_f is the same for all its faces f, and its
slacks share out the mass that the lower bounds leave spare. Only that sum couples them.
"""

from typing import NamedTuple

from reference.arrays import Array
from reference.solvers.bundles import new_packs
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.flows import Flows
from reference.solvers.iterate import Direction, Iterate, free_slack
from reference.solvers.packs import Packs, lanes_of, larger, where
from reference.solvers.row_sets import RowSets
from reference.solvers.tolerances import DUST


class Boxes(NamedTuple):
    """The relative change of slack f is compliance_f · (Σ_g weight_g cost_g − cost_f + lift)."""

    spare: Packs  # [b]
    compliance: Packs  # [b, f]
    weight: Packs  # [b, f]: sums to 1
    cost: Packs  # [b, f]: relative to the face of most weight, where a difference would lose all its digits
    heaviest: Packs  # [b]: that face
    lift: Packs  # [b]: makes up for what the sum is off by


@inner
def new_boxes(sets: RowSets, iterate: Iterate) -> Boxes:
    """Put each row of `iterate` where all its intervals are equally full."""
    count, faces = iterate.fixed.shape if iterate.boxed else (0, 0)
    each = new_packs(3, count, 0.0)
    boxes = Boxes(
        each[0],
        compliance=new_packs(count, faces, 0.0),
        weight=new_packs(count, faces, 0.0),
        cost=new_packs(count, faces, 0.0),
        heaviest=each[1],
        lift=each[2],
    )
    _start_bundles(boxes.spare, sets, iterate)
    return boxes


@in_place
def _start_bundles(spare: Packs, sets: RowSets, iterate: Iterate) -> None:
    for b in range(len(spare)):
        for lane in range(iterate.bundles.rows[b]):
            lanes_of(spare)[b, lane] = _start_row(sets, iterate, b, lane)


@inlined
def _start_row(sets: RowSets, iterate: Iterate, b: int, lane: int) -> float:
    bundles, spare, widths = iterate.bundles, 1.0, 0.0
    lower, upper = sets.fixed[bundles.first_row[b] + lane], sets.upper[bundles.first_row[b] + lane]
    for j in range(len(lower)):
        spare -= lower[j]
    for j in range(len(lower)):
        widths += max(0.0, min(upper[j] - lower[j], spare))
    for f in range(bundles.faces[b]):
        j = bundles.feeds[b, f] - bundles.first_successor[b]
        width = max(0.0, min(upper[j] - lower[j], spare))
        lanes_of(iterate.fixed)[b, f, lane] = lower[j]
        if spare > DUST and widths <= spare + DUST:
            lanes_of(iterate.fixed)[b, f, lane] += width
        elif spare > DUST and width > 0:
            iterate.freedom[b] = 1
            free_slack(iterate, b, f, lane, width * spare / widths, width)
            if width < spare - DUST:
                lanes_of(iterate.capped)[b, f, lane], lanes_of(iterate.reach)[b, f, lane] = 1, width
                lanes_of(iterate.room)[b, f, lane] = width * (widths - spare) / widths
    return spare


@inlined
def solve_boxes(step: Direction, boxes: Boxes, iterate: Iterate, b: int, drag: float) -> None:
    """Find how a bundle's slacks would change if the potentials did not.

    Each slack counts from its nearer bound, which keeps small ones exact.
    """
    faces, weights, most, heaviest, unclaimed, claimed = iterate.bundles.faces[b], 0.0, 0.0, 0.0, boxes.spare[b], 0.0
    for f in range(faces):
        slack, room, capped = iterate.slack[b, f], iterate.room[b, f], iterate.capped[b, f]
        stiffness = capped * iterate.pull[b, f] * slack / room
        boxes.compliance[b, f] = iterate.free[b, f] / (iterate.push[b, f] + drag + stiffness)
        boxes.weight[b, f] = weight = slack * boxes.compliance[b, f]
        weights, most, heaviest = weights + weight, larger(weight, most), where(weight > most, f, heaviest)
        nearly_full = capped * (room < slack)
        unclaimed -= nearly_full * iterate.reach[b, f]
        claimed += where(nearly_full, -room, iterate.free[b, f] * slack)
    reciprocal = where(weights > 0, 1 / weights, 0)
    boxes.heaviest[b] = heaviest
    boxes.lift[b] = (where(abs(unclaimed) > DUST, unclaimed, 0) - claimed) * reciprocal
    level = 0.0
    for f in range(faces):
        boxes.weight[b, f] *= reciprocal
        boxes.cost[b, f] = iterate.capped[b, f] * step.pull[b, f] - step.push[b, f]
        level = where(heaviest == f, boxes.cost[b, f], level)
    for f in range(faces):
        boxes.cost[b, f] -= level
    _respond(step, boxes, iterate, b, iterate.potential)


@inlined
def add_box_response(inflow: Packs, step: Direction, boxes: Boxes, iterate: Iterate, flows: Flows, b: int) -> None:
    """Add to `inflow` what the slacks contribute, for a unit fall of each face's potential and for none."""
    faces = iterate.bundles.faces[b]
    for f in range(faces):
        yielding, own = flows.slack_share[b, f] * boxes.compliance[b, f], 0.0
        for g in range(faces):
            if g != f:  # a common shift changes nothing, which gives the face's own column without cancellation
                inflow[f, g] -= yielding * boxes.weight[b, g]
                own += yielding * boxes.weight[b, g]
        inflow[f, f] += own
        inflow[f, faces] += flows.slack_share[b, f] * step.slack[b, f]


@inlined
def substitute_into_boxes(step: Direction, boxes: Boxes, iterate: Iterate, b: int) -> None:
    """The changes of the slacks and the rooms, now that those of the potentials are known."""
    _respond(step, boxes, iterate, b, step.potential)
    for f in range(iterate.bundles.faces[b]):
        step.room[b, f] = -step.slack[b, f] * iterate.slack[b, f] / iterate.room[b, f]


@inlined
def _respond(step: Direction, boxes: Boxes, iterate: Iterate, b: int, potential: Array) -> None:
    """Add potentials to the costs, and set the slacks' changes."""
    faces, feeds, level, mean = iterate.bundles.faces[b], iterate.bundles.feeds[b], 0.0, boxes.lift[b]
    for f in range(faces):
        level = where(boxes.heaviest[b] == f, potential[feeds[f]], level)
    for f in range(faces):
        boxes.cost[b, f] += potential[feeds[f]] - level
        mean += boxes.weight[b, f] * boxes.cost[b, f]
    for f in range(faces):
        step.slack[b, f] = boxes.compliance[b, f] * (mean - boxes.cost[b, f])
