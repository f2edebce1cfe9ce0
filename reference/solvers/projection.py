"""The relative-entropy projection onto the flows that the rows' sets allow, by a primal-dual interior-point method."""

from math import exp, log1p
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.barrier import Multipliers, centred_multipliers, complementarity
from reference.solvers.compilation import compiled, in_place
from reference.solvers.dense import add_multiple, assign
from reference.solvers.flows import Flows, new_flows, update_flows
from reference.solvers.newton import Direction, find_direction, new_direction
from reference.solvers.row_sets import RowSets
from reference.solvers.tableau import Tableaus, new_tableaus

# The answer stands once the last step in every log-mass, every relative flow imbalance, and the smaller of every
# slack and its multiplier are all below this.
ACCURACY = 1e-9
# Relative to the potentials: far enough above their rounding to hold a row still along a tie, and below ACCURACY.
DRAG = 1e-11
# Below ACCURACY², since a constraint that is only just active has slack ≈ multiplier ≈ √smoothing.
LEAST_SMOOTHING = 1e-22
# An iteration lowers a log-mass by about 5, so this many cover a span of 10⁵ several times over.
MOST_ITERATIONS = 100_000


class Pace(NamedTuple):
    """How boldly the iteration moves. It decides whether and when an answer is found, never what the answer is."""

    first_smoothing: float  # as a share of the first imbalance
    shrink: float  # what a full step leaves of the smoothing, and of a slack at least
    least_shrink: float  # the same, near the end
    stride: float  # the change of a log-mass over which the linearisation is always trusted
    in_step: bool  # whether all rows take the shortest row's step, as in the textbook method
    patience: int  # how many iterations may pass without progress


# Each is tried if those before it fail.
PACES = (
    Pace(first_smoothing=0.03, shrink=0.02, least_shrink=1e-4, stride=5.0, in_step=False, patience=30),
    Pace(first_smoothing=1.0, shrink=0.1, least_shrink=0.1, stride=3.0, in_step=False, patience=200),
    Pace(first_smoothing=0.3, shrink=0.2, least_shrink=0.2, stride=2.0, in_step=True, patience=1000),
)


@compiled
def solve(sets: RowSets, log_target: Array, pace: Pace) -> tuple[int, Array, Array, Array]:
    """The number of iterations, or 0 if they did not suffice, then the log-masses, the rows and the potentials."""
    flows, tableaus, step = new_flows(sets, log_target), new_tableaus(sets), new_direction(sets)
    imbalance = update_flows(flows, sets, tableaus)
    smoothing = pace.first_smoothing * max(imbalance, ACCURACY**0.5)
    duals = centred_multipliers(sets, tableaus, flows, smoothing)
    _, undecided = complementarity(sets, tableaus, duals, flows)
    stride, previous = pace.stride, np.zeros(len(log_target))
    best, best_at = np.inf, 0

    for iteration in range(1, MOST_ITERATIONS):
        find_direction(step, sets, tableaus, duals, flows, smoothing, DRAG * max(1.0, _largest(flows.potential)))
        change = _largest(step.log_mass)
        length, shrink = stride / max(change, stride), min(pace.shrink, max(pace.least_shrink, undecided))
        most = 1 - shrink / 2
        shortest = most / max(_steepest_fall(step, sets, flows), most / length)
        length = shortest if pace.in_step else length
        _move(step, sets, tableaus, duals, flows, length, most)

        assign(previous, 1.0, flows.log_mass, len(previous))
        hoped_for, imbalance = (1 - 0.75 * length) * imbalance, update_flows(flows, sets, tableaus)
        gap, undecided = complementarity(sets, tableaus, duals, flows)
        if imbalance + gap < best:
            best, best_at = imbalance + gap, iteration
        if not imbalance + gap + change < np.inf or iteration > best_at + pace.patience:
            break
        if shortest > 0.5 and max(change, imbalance, undecided, _largest_change(flows, previous)) < ACCURACY:
            return iteration, flows.log_mass, flows.probability, flows.potential

        stride = max(pace.stride, min(change, 2 * stride if imbalance < hoped_for else stride / 4))
        # Smoothing that ran ahead of the flows would pin rows to the wrong faces. The square lets go of mere rounding.
        restraint = pace.shrink * min(imbalance / 2, (imbalance / pace.shrink) ** 2)
        wanted = max(min(pace.shrink, max(pace.least_shrink, undecided)), (1 - length) ** 2) * gap
        smoothing = max(min(smoothing, max(wanted, restraint)), LEAST_SMOOTHING)
    return 0, flows.log_mass, flows.probability, flows.potential


@in_place
def _move(
    step: Direction, sets: RowSets, tableaus: Tableaus, duals: Multipliers, flows: Flows, length: float, most: float
) -> None:
    """Take the step, cut short row by row so that no slack or multiplier loses more than the share `most` of itself."""
    add_multiple(flows.potential, length, step.potential, len(flows.potential))
    for r in range(len(sets.faces)):
        if flows.alive[r] and sets.size[r] > 0:
            faces, fall = sets.faces[r], max(most / length, -step.room[r])
            for f in range(faces):
                fall = max(fall, -step.quantity[r, f])
            own = most / fall
            for f in range(faces):
                tableaus.log_magnitude[r, f] += log1p(own * step.quantity[r, f])
                tableaus.value[r, f] = exp(tableaus.log_magnitude[r, f])
                duals.face[r, f] *= 1 + max(own * step.face[r, f], -most)
            add_multiple(tableaus.value[r, faces:], own, step.quantity[r, faces:], sets.size[r])
            duals.room[r] *= 1 + own * step.room[r]
            duals.ball[r] *= 1 + max(own * step.ball[r], -most)


@in_place
def _steepest_fall(step: Direction, sets: RowSets, flows: Flows) -> float:
    """The largest share of itself that a slack or a multiplier would lose in a full step."""
    fall = 0.0
    for r in range(len(sets.faces)):
        if flows.alive[r] and sets.size[r] > 0:
            fall = max(fall, -step.room[r], -step.ball[r])
            for f in range(sets.faces[r]):
                fall = max(fall, -step.quantity[r, f], -step.face[r, f])
    return fall


@in_place
def _largest(values: Array) -> float:
    """The largest magnitude, or NaN if there is one."""
    largest = 0.0
    for value in values:
        largest = np.maximum(largest, abs(value))
    return largest


@in_place
def _largest_change(flows: Flows, previous: Array) -> float:
    largest = 0.0
    for r in range(len(previous)):
        if flows.alive[r]:
            largest = max(largest, abs(flows.log_mass[r] - previous[r]))
    return largest
