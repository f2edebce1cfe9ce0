"""How far the barrier may mislead a light state about what its inflow costs.

Where more constraints are active than a row has coordinates, their multipliers are not unique, and the barrier picks
the central ones. Those are wrong for a slack that is smaller still than the active ones and yet feeds a state. The
error does not fall with the smoothing until the smoothing is below that slack, so no step reveals it.
"""

from reference.solvers.box_response import Boxes
from reference.solvers.compilation import in_place, inlined
from reference.solvers.flows import Flows
from reference.solvers.iterate import Iterate, extent_of
from reference.solvers.packs import Pack, larger, largest, smaller, where
from reference.solvers.tableau import Tableaus, rebase


@in_place
def largest_bias(flows: Flows, tableaus: Tableaus, boxes: Boxes, iterate: Iterate) -> float:
    """The largest product of a share of an inflow and the multiplier of a constraint that moves with it."""
    most = 0.0
    for b in range(len(iterate.freedom)):
        if iterate.freedom[b] > 0 and iterate.boxed:
            most = larger(_bias_of_boxes(flows, boxes, iterate, b), most)
        elif iterate.freedom[b] > 0 and tableaus.pivoted[b]:
            most = larger(_bias_of_balls(flows, tableaus, iterate, b), most)
    return largest(most)


@inlined
def _bias_of_balls(flows: Flows, tableaus: Tableaus, iterate: Iterate, b: int) -> Pack:
    rebase(tableaus, iterate, b)
    (faces, last), bias = extent_of(iterate, b), 0.0
    for k in range(last):
        share = force = 0.0
        for f in range(faces):
            share += flows.slack_share[b, f] * smaller(abs(tableaus.relative[f, k]), 1)
            force += iterate.free[b, f] * iterate.push[b, f] * abs(tableaus.entry[b, f, k])
        is_slack = tableaus.measure[k] < 1
        bias = larger(is_slack * share * force, bias)
    return bias


@inlined
def _bias_of_boxes(flows: Flows, boxes: Boxes, iterate: Iterate, b: int) -> Pack:
    """The heaviest face takes up every change of the others, each of which counts from its nearer bound."""
    share = force = 0.0
    for f in range(iterate.bundles.faces[b]):
        capped = iterate.capped[b, f]
        movable = where(capped, smaller(iterate.room[b, f] / iterate.slack[b, f], 1), 1)
        share = larger(flows.slack_share[b, f] * movable, share)
        force += (boxes.heaviest[b] == f) * (iterate.free[b, f] * iterate.push[b, f] + capped * iterate.pull[b, f])
    return share * force
