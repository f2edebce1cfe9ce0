"""Measure an iterate and a direction, and take the step."""

from math import exp, log1p

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place
from reference.solvers.dense import add_multiple
from reference.solvers.flows import Flows, importance
from reference.solvers.iterate import Direction, Iterate, layer_of
from reference.solvers.layers import add_scaled, feeding, horizon_of, rows_in
from reference.solvers.newton import Rows


@in_place
def complementarity(iterate: Iterate, flows: Flows) -> tuple[float, float]:
    """Over all constraints: the mean product of slack and multiplier, and the largest value of the smaller one."""
    total = count = undecided = 0.0
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        for j in range(layer.successors if layer.freedom > 0 else 0):
            for r in rows_in(feeding(iterate.feeders, layer, j)):
                slack, push = importance(iterate, flows, j, r), iterate.free[j, r] * iterate.push[j, r]
                total, count = total + slack * push, count + iterate.free[j, r]
                undecided = max(undecided, min(slack, push))
        for c in range(layer.caps if layer.freedom > 0 else 0):
            for r in rows_in(layer):
                room, pull = iterate.room[c, r], iterate.capped[c, r] * iterate.pull[c, r]
                # An upper bound's room is a probability, and the ball's pull is a force on the coordinates.
                room, pull = (room / iterate.reach[c, r], pull) if iterate.boxed else (room, pull / iterate.reach[c, r])
                total, count = total + room * pull, count + iterate.capped[c, r]
                undecided = max(undecided, min(room, pull))
    return total / max(count, 1.0), undecided


@in_place
def largest_mass_change(step: Direction, iterate: Iterate, flows: Flows, change: Array) -> float:
    """The most that a full step would change a log-mass by, or NaN. `change` is room for one number a row."""
    actions, largest = iterate.layout.actions, 0.0
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        for s in range(layer.first_state, layer.first_successor):
            for r in range(s * actions, (s + 1) * actions):
                change[r] = step.potential[s]
        for j in range(layer.successors):
            fed = feeding(iterate.feeders, layer, j)
            add_scaled(change, -step.potential[layer.first_successor + j], flows.probability[j], fed)
    for r in range(len(change)):
        if flows.log_target[r] > -np.inf:
            largest = np.maximum(largest, abs(change[r]))
    return largest


@in_place
def steepest_fall(slacks: Array, rooms: Array, fall: Array) -> float:
    """Set `fall` to the largest relative loss in each row, and return the largest of all."""
    largest = 0.0
    for r in range(len(fall)):
        fall[r] = 0
    for changes in (slacks, rooms):
        for i in range(len(changes)):
            for r in range(len(fall)):
                fall[r] = max(fall[r], -changes[i, r])
    for r in range(len(fall)):
        largest = max(largest, fall[r])
    return largest


@in_place
def move(step: Direction, rows: Rows, iterate: Iterate, fall: Array, length: float, most: float) -> None:
    """Take the step, cut short row by row so that no slack or multiplier loses more than the share `most` of itself."""
    add_multiple(iterate.potential, length, step.potential, len(iterate.potential))
    own = fall  # from here on, each row's own length
    for row in range(len(fall)):
        own[row] = most / max(fall[row], most / length)
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        if layer.freedom == 0:
            continue
        for j in range(layer.successors):
            for r in rows_in(feeding(iterate.feeders, layer, j)):
                iterate.push[j, r] *= 1 + max(own[r] * step.push[j, r], -most)
                if step.slack[j, r] != 0:
                    iterate.log_slack[j, r] += log1p(own[r] * step.slack[j, r])
                    iterate.slack[j, r] = exp(iterate.log_slack[j, r])
        for c in range(layer.caps):
            for r in rows_in(layer):
                iterate.room[c, r] *= 1 + own[r] * step.room[c, r]
                iterate.pull[c, r] *= 1 + max(own[r] * step.pull[c, r], -most)
        for k in range(0 if iterate.boxed else layer.freedom):
            for r in rows_in(layer):
                rows.tableaus.coordinate[k, r] += iterate.capped[0, r] * own[r] * rows.responses.coordinate[k, r]
