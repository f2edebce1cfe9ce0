"""What the projection needs to know of an iterate and a direction, to choose a step and to stop."""

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place
from reference.solvers.flows import Flows, importance, set_descents
from reference.solvers.iterate import Direction, Iterate, caps_of
from reference.solvers.packs import Packs, larger, largest, packed, smaller, total, where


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
        most = larger(where(packed(flows.log_target)[b] > -np.inf, abs(packed(change)[b]), 0), most)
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
def overshoot(coordinate: Packs) -> float:
    """The largest ‖w‖² − 1. A step keeps to the ball only to first order."""
    worst = 0.0
    for b in range(len(coordinate)):
        squared = 0.0
        for k in range(coordinate.shape[1]):
            squared += coordinate[b, k] * coordinate[b, k]
        worst = larger(squared - 1, worst)
    return largest(worst)


@in_place
def largest_magnitude(values: Array) -> float:
    most = 0.0
    for value in values:
        most = max(most, abs(value))
    return most


@in_place
def largest_shift(log_mass: Array, previous: Array) -> float:
    """The largest change of a log-mass that is not −∞."""
    most = 0.0
    for slot in range(len(previous)):
        if previous[slot] > -np.inf:
            most = max(most, abs(log_mass[slot] - previous[slot]))
    return most
