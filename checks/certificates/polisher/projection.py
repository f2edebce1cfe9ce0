"""Refine a float solution of the projection until its duality gap is far below its least entry.

Each inequality's barrier is weighted by its slack in the float solution. That puts the solution, ties included, close
to the central path, and keeps the barrier from flooding a state whose mass is tiny.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, inf, log

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from checks.certificates.exact import matrix_of
from checks.certificates.polisher.barrier import Barrier, Linearised, Point, step_length
from checks.certificates.polisher.flows import Flows, Place
from checks.certificates.polisher.path import Advance, follow, working_bits
from reference.arrays import Vector
from reference.transition_set import Projection

# The weight of an inequality that the float solution holds tight, as a share of the mass that it could let through.
TIGHT = 2.0**-12
# Each Newton step doubles the digits of the last flows.
MOST_FINAL_STEPS = 20


def polish(
    barriers: Mapping[Place, Barrier], target: Mapping[Place, fmpq], start: Projection, depth: int, goal: int
) -> Flows:
    """The flows at a barrier weight of 2^−`goal`, joining the path at 2^−`depth`."""
    potentials = [np.array([arb(x) for x in layer.tolist()]) for layer in start.potentials or ()]
    weights = {place: _weights(barrier, place, start) for place, barrier in barriers.items() if barrier.size}
    points = {place: Point(barrier, arb_mat(0, 1), np.empty(0)) for place, barrier in barriers.items()}
    for place, weight in weights.items():
        points[place] = _join_path(barriers[place], potentials[place[0] + 1], weight * arb(2) ** -depth)

    def advance(flows: Flows, depth: int) -> Advance[Flows]:
        return flows.advance({place: weight * arb(2) ** -depth for place, weight in weights.items()})

    spread = max(map(_depth_of, weights.values()), default=0)
    flows = follow(advance, Flows(target, points, potentials), depth, goal, spread)
    with ctx.workprec(working_bits(goal + spread)):
        central = True  # only then is each row sure to be inside its ball
        for _ in range(MOST_FINAL_STEPS):
            if central and flows.imbalance**2 < arb(2) ** -goal:
                break
            flows, _, central = advance(flows, goal)
    return flows


def _weights(barrier: Barrier, place: Place, start: Projection) -> Vector:
    """The slacks of `start`. Faces can move together, so the floor of each suits the row's least massive successor."""
    h, s, a = place
    states = [layer.max() for layer in start.log_q[h + 1] if layer.max() > -inf]
    least_share = min([0, *(state - start.log_q[h][s, a] for state in states)])
    inside = _inside(barrier)
    floors = [TIGHT * arb(least_share).exp() * slack.min(1) for slack in barrier.face_slacks(inside.distribution)]
    slacks = barrier.face_slacks(np.array([arb(p) for p in start.kernel[h][s, a].tolist()]))
    weights = [slack.max(floor).mid() for slack, floor in zip(slacks, floors, strict=True)]
    return np.array(weights + ([] if barrier.ball is None else [arb(TIGHT)]))


def _join_path(barrier: Barrier, costs: Vector, products: Vector) -> Point:
    """One row's point for fixed costs, reached from its middle by fading out a plain barrier."""

    def advance(point: Point, depth: int) -> Advance[Point]:
        aims = products + arb(2) ** -depth
        step = Linearised(point, costs, aims).step()
        after = step.taken(length := step_length(step.urgency))
        return Advance(after, float(length), length == 1 and after.is_central(aims))

    depth = _depth_of([1 + costs.max() - costs.min()])
    inside = _inside(barrier)
    return follow(advance, replace(inside, duals=arb(2) ** -depth / inside.slacks), depth, _depth_of(products), 0)


def _inside(barrier: Barrier) -> Point:
    return Point(barrier, arb_mat(matrix_of(barrier.chart.inside[:, None])).mid(), np.empty(0))


def _depth_of(numbers: Sequence[arb] | Vector) -> int:
    """−log₂ of the least."""
    return ceil(-float(min(numbers).log()) / log(2))
