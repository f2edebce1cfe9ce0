"""How far the barrier may mislead a light state about what its inflow costs.

Where more constraints meet than a row has coordinates, the barrier holds them all a little open. A slack that is
smaller still, and yet feeds a state, then moves within that opening at the wrong price. The error does not fall with
the smoothing until the smoothing is below that slack, so no step reveals it.
"""

from reference.solvers.ball_response import Balls
from reference.solvers.compilation import in_place, inlined
from reference.solvers.flows import Flows
from reference.solvers.iterate import Iterate, extent_of
from reference.solvers.packs import LANES, Pack, lanes_of, larger, largest, smaller, where
from reference.solvers.tableau import rebase


@in_place
def largest_bias(flows: Flows, balls: Balls, iterate: Iterate) -> float:
    """The largest product of a share of an inflow and the force on a constraint that moves with it.

    That force is the constraint's own multiplier, and a part of those of the constraints that hold it open.
    """
    most = 0.0
    for b in range(len(iterate.freedom)):
        if iterate.freedom[b] > 0 and iterate.boxed:
            most = larger(_bias_of_boxes(flows, iterate, b), most)
        elif iterate.freedom[b] > 0 and balls.tableaus.pivoted[b]:
            most = larger(_bias_of_balls(flows, balls, iterate, b), most)
    return largest(most)


@inlined
def _bias_of_balls(flows: Flows, balls: Balls, iterate: Iterate, b: int) -> Pack:
    (faces, last), tableaus, basic_push, force = extent_of(iterate, b), balls.tableaus, balls.weight, balls.force
    rebase(tableaus, iterate, b)
    for k in range(last):
        for lane in range(LANES):
            member = tableaus.basis[b, k, lane]
            lanes_of(basic_push)[k, lane] = lanes_of(iterate.push)[b, member, lane] if member < faces else 0.0
    for f in range(faces):
        force[f] = iterate.push[b, f]
        for k in range(last):
            force[f] += abs(tableaus.relative[f, k]) * basic_push[k]
    bias = 0.0
    for k in range(last):
        share = resistance = 0.0
        for f in range(faces):
            share += flows.slack_share[b, f] * smaller(abs(tableaus.relative[f, k]), 1)
            resistance += iterate.free[b, f] * force[f] * abs(tableaus.entry[b, f, k])
        is_slack = tableaus.measure[k] < 1
        bias = larger(is_slack * share * resistance, bias)
    return bias


@inlined
def _bias_of_boxes(flows: Flows, iterate: Iterate, b: int) -> Pack:
    """The face that is furthest from its bounds takes up the changes of all others."""
    share = moment = furthest = 0.0
    for f in range(iterate.bundles.faces[b]):
        slack, capped = iterate.slack[b, f], iterate.capped[b, f]
        nearly_full = capped * (iterate.room[b, f] < slack)
        distance = iterate.free[b, f] * where(nearly_full, iterate.room[b, f], slack)
        share = larger(flows.slack_share[b, f] * where(nearly_full, distance / slack, 1), share)
        moment += distance * (iterate.push[b, f] + capped * iterate.pull[b, f])
        furthest = larger(distance, furthest)
    return where(furthest > 0, share * moment / furthest, 0)
