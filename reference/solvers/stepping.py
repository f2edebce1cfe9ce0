"""Take a step along a Newton direction."""

from math import exp, log1p

from reference.solvers.ball_response import Balls
from reference.solvers.compilation import in_place
from reference.solvers.iterate import FAINT, Direction, Iterate, caps_of, log_slack
from reference.solvers.packs import LANES, Packs, lanes_of, larger, smaller, total


@in_place
def move(step: Direction, balls: Balls, iterate: Iterate, fall: Packs, length: float, most: float) -> None:
    """Take the step, cut short row by row so that no slack or multiplier loses more than the share `most` of itself.

    The direction is used up.
    """
    for s in range(len(iterate.potential)):
        iterate.potential[s] += length * step.potential[s]
    for b in range(len(iterate.freedom)):
        if iterate.freedom[b] == 0:
            continue
        own, faint = most / larger(fall[b], most / length), 0.0
        for f in range(iterate.bundles.faces[b]):
            iterate.push[b, f] *= 1 + larger(-most, own * step.push[b, f])
            step.slack[b, f] *= own
            faint += smaller(1 + step.slack[b, f], 1) * iterate.slack[b, f] < 2 * FAINT
        if total(faint) > 0:
            _move_logarithms(step.slack[b], iterate, b)
        else:
            for f in range(iterate.bundles.faces[b]):
                iterate.slack[b, f] += iterate.slack[b, f] * step.slack[b, f]
        for c in range(caps_of(iterate, b)):
            iterate.room[b, c] *= 1 + own * step.room[b, c]
            iterate.pull[b, c] *= 1 + larger(-most, own * step.pull[b, c])
        for k in range(0 if iterate.boxed else iterate.freedom[b]):
            balls.tableaus.coordinate[b, k] += iterate.capped[b, 0] * own * balls.coordinate_change[b, k]


@in_place
def _move_logarithms(growth: Packs, iterate: Iterate, b: int) -> None:
    """Move the slacks of a bundle in which some are faint, or are about to be."""
    for f in range(iterate.bundles.faces[b]):
        for lane in range(LANES):
            if lanes_of(growth)[f, lane] != 0:
                iterate.log_faint[b, f, lane] = log_slack(iterate, b, f, lane) + log1p(lanes_of(growth)[f, lane])
                lanes_of(iterate.slack)[b, f, lane] = exp(iterate.log_faint[b, f, lane])
