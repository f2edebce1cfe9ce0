"""Measure an iterate and a direction, and take the step."""

from math import exp, log1p

import numpy as np

from reference.arrays import Array
from reference.solvers.ball_response import Balls
from reference.solvers.compilation import in_place
from reference.solvers.flows import Flows, importance, set_descents
from reference.solvers.iterate import FAINT, Direction, Iterate, caps_of, log_slack
from reference.solvers.packs import LANES, Packs, lanes_of, larger, largest, packed, smaller, total, where


@in_place
def complementarity(iterate: Iterate, flows: Flows) -> tuple[float, float]:
    """Over all constraints: the mean product of slack and multiplier, and the largest value of the smaller one."""
    products = count = undecided = 0.0
    for b in range(len(iterate.freedom)):
        if iterate.freedom[b] == 0:
            continue
        for f in range(iterate.bundles.faces[b]):
            slack, push = importance(iterate, flows, b, f), iterate.free[b, f] * iterate.push[b, f]
            products, count = products + slack * push, count + iterate.free[b, f]
            undecided = larger(smaller(slack, push), undecided)
        for c in range(caps_of(iterate, b)):
            room, pull, reach = iterate.room[b, c], iterate.capped[b, c] * iterate.pull[b, c], iterate.reach[b, c]
            # An upper bound's room is a probability, and the ball's pull is a force on the coordinates.
            room, pull = (room / reach, pull) if iterate.boxed else (room, pull / reach)
            products, count = products + room * pull, count + iterate.capped[b, c]
            undecided = larger(smaller(room, pull), undecided)
    return total(products) / max(total(count), 1.0), largest(undecided)


@in_place
def largest_mass_change(step: Direction, iterate: Iterate, flows: Flows, change: Array) -> float:
    """The most that a full step would change a log-mass by. `change` is room for one number a slot."""
    set_descents(change, step.potential, flows.probability, iterate.bundles)
    most = 0.0
    for b in range(len(iterate.freedom)):
        size = larger(packed(change)[b], -packed(change)[b])
        most = larger(where(packed(flows.log_target)[b] > -np.inf, size, 0), most)
    return largest(most)


@in_place
def largest_collapse(step: Direction, iterate: Iterate) -> float:
    """The largest multiplier that a full step would more than halve.

    A multiplier that is far too large stiffens its row, whose step is then short however far it is from its optimum.
    """
    most = 0.0
    for b in range(len(iterate.freedom)):
        for f in range(iterate.bundles.faces[b]):
            most = larger(where(step.push[b, f] < -0.5, iterate.push[b, f], 0), most)
        for c in range(caps_of(iterate, b)):
            most = larger(where(step.pull[b, c] < -0.5, iterate.pull[b, c], 0), most)
    return largest(most)


@in_place
def steepest_fall(slacks: Packs, rooms: Packs, iterate: Iterate, fall: Packs) -> float:
    """Set `fall` to the largest relative loss in each row, and return the largest of all."""
    steepest = 0.0
    for b in range(len(iterate.freedom)):
        least = 0.0
        for f in range(iterate.bundles.faces[b]):
            least = smaller(slacks[b, f], least)
        for c in range(caps_of(iterate, b)):
            least = smaller(rooms[b, c], least)
        fall[b], steepest = -least, larger(-least, steepest)
    return largest(steepest)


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
