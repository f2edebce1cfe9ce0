"""One Newton direction for the projection: eliminate each row's unknowns, solve for the potentials, substitute back."""

from typing import NamedTuple

from reference.solvers.ball_response import Balls, add_ball_response, solve_balls, substitute_into_balls
from reference.solvers.box_response import Boxes, add_box_response, solve_boxes, substitute_into_boxes
from reference.solvers.compilation import in_place, inlined
from reference.solvers.flow_equations import (
    Equations,
    add_mass_response,
    begin_equations,
    settle_inflow,
    solve_equations,
)
from reference.solvers.flows import Flows, importance
from reference.solvers.iterate import Direction, Iterate, caps_of
from reference.solvers.packs import Packs


class System(NamedTuple):
    """The parts of the Newton system. The kind of row that is not in use has empty arrays."""

    balls: Balls
    boxes: Boxes
    equations: Equations


@in_place
def find_direction(
    step: Direction, system: System, iterate: Iterate, flows: Flows, smoothing: float, drag: float
) -> None:
    """Fill `step`. `drag` is added to each multiplier's curvature, so that a row stays put along a tie."""
    (balls, boxes, equations), bundles = system, iterate.bundles
    set_central_multipliers(step.push, step.pull, iterate, flows, smoothing)
    begin_equations(equations, flows, bundles)
    for b in range(len(bundles.faces)):
        varies = iterate.freedom[b] > 0
        if varies and iterate.boxed:
            solve_boxes(step, boxes, iterate, b, drag)
            add_box_response(equations.inflow, step, boxes, iterate, flows, b)
        elif varies:
            solve_balls(step, balls, iterate, flows, b, drag)
            add_ball_response(equations.inflow, balls, iterate, flows, b)
        add_mass_response(equations.inflow, flows, bundles, b)
        if not bundles.like_next[b]:
            settle_inflow(equations, bundles, b)
    solve_equations(step.potential, equations, flows.reached)
    for b in range(len(bundles.faces) - 1, -1, -1):  # the last are the likeliest to be in the cache
        if iterate.freedom[b] > 0:
            if iterate.boxed:
                substitute_into_boxes(step, boxes, iterate, b)
            else:
                substitute_into_balls(step, balls, iterate, b)
            _multiplier_changes(step, iterate, b)


@in_place
def set_central_multipliers(push: Packs, pull: Packs, iterate: Iterate, flows: Flows, smoothing: float) -> None:
    """The multipliers that would put the present slacks on the central path."""
    for b in range(len(iterate.freedom)):
        if iterate.freedom[b] > 0:
            for f in range(iterate.bundles.faces[b]):
                push[b, f] = smoothing / importance(iterate, flows, b, f)
            for c in range(caps_of(iterate, b)):
                pull[b, c] = smoothing * iterate.reach[b, c] / iterate.room[b, c]


@inlined
def _multiplier_changes(step: Direction, iterate: Iterate, b: int) -> None:
    """From the central multipliers that `step` holds, by the linearised complementarity. What is masked stays put."""
    for f in range(iterate.bundles.faces[b]):
        step.slack[b, f] *= iterate.free[b, f]
        step.push[b, f] = iterate.free[b, f] * (step.push[b, f] / iterate.push[b, f] - 1 - step.slack[b, f])
    for c in range(caps_of(iterate, b)):
        step.room[b, c] *= iterate.capped[b, c]
        step.pull[b, c] = iterate.capped[b, c] * (step.pull[b, c] / iterate.pull[b, c] - 1 - step.room[b, c])
