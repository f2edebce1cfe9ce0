"""The relative-entropy projection onto the flows that the rows' sets allow, by a primal-dual interior-point method."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.ball_response import new_balls, overshoot
from reference.solvers.box_response import new_boxes
from reference.solvers.bundles import Bundles, new_bundles
from reference.solvers.compilation import compiled, in_place
from reference.solvers.flow_equations import new_equations
from reference.solvers.flows import Flows, new_flows, update_flows
from reference.solvers.iterate import Direction, Iterate, new_iterate
from reference.solvers.newton import System, find_direction, set_central_multipliers
from reference.solvers.packs import LANES, lanes_of, packed
from reference.solvers.row_sets import RowSets
from reference.solvers.stepping import complementarity, largest_collapse, largest_mass_change, move, steepest_fall
from reference.solvers.tableau import new_tableaus

STALLED, DEAD_END = 0, -1

# The answer stands once the last step in every log-mass, every relative flow imbalance, the smaller of every slack
# and its multiplier, and every multiplier that is still collapsing are all below this.
ACCURACY = 1e-9
# Of ‖w‖² − 1: so little that a row can serve as a witness for a certificate.
MOST_OVERSHOOT = 1e-12
# Relative to the potentials: far enough above their rounding to hold a row still along a tie, and below ACCURACY.
DRAG = 1e-11
# Below ACCURACY², since a constraint that is only just active has slack ≈ multiplier ≈ √smoothing.
LEAST_SMOOTHING = 1e-22
# An iteration lowers a log-mass by about 5, so this many cover a span of 10⁵ several times over.
MOST_ITERATIONS = 100_000


class Pace(NamedTuple):
    """How boldly the iteration moves. It decides whether and when an answer is found, never what the answer is."""

    first_smoothing: float  # as a share of the first imbalance
    shrink: float  # what a full step leaves of the smoothing
    margin: float  # what it leaves of a slack or a multiplier, at least
    least_margin: float  # the same, near the end
    stride: float  # the change of a log-mass over which the linearisation is always trusted
    in_step: bool  # whether all rows take the shortest row's step, as in the textbook method
    patience: int  # how many iterations may pass without progress


# Each is tried if those before it fail. The first suits a target near the set, as in a run. The last is for a state
# that is fed so faintly that smoothing starves it, or that its mass takes thousands of iterations to fall into place.
PACES = (
    Pace(first_smoothing=3e-4, shrink=1e-5, margin=0.1, least_margin=2e-5, stride=5.0, in_step=False, patience=20),
    Pace(first_smoothing=0.03, shrink=0.02, margin=0.01, least_margin=5e-5, stride=5.0, in_step=False, patience=30),
    Pace(first_smoothing=1.0, shrink=0.1, margin=0.05, least_margin=0.05, stride=3.0, in_step=False, patience=200),
    Pace(first_smoothing=0.3, shrink=0.2, margin=0.1, least_margin=0.1, stride=2.0, in_step=True, patience=1000),
    Pace(first_smoothing=1e-20, shrink=0.1, margin=0.05, least_margin=0.05, stride=3.0, in_step=False, patience=5000),
)


@compiled
def solve(sets: RowSets, log_target: Array, pace: Pace) -> tuple[int, tuple[Array, Array, Array]]:
    """The number of iterations, STALLED or DEAD_END; and the log-masses [r], rows [r, j] and potentials [s].

    DEAD_END says that mass can reach a state whose targets are all zero, which the caller must first rule out.
    """
    bundles = new_bundles(sets)
    iterate, step = new_iterate(bundles, len(sets.upper) > 0)
    balls = new_balls(new_tableaus(sets, iterate), iterate)
    system = System(balls, new_boxes(sets, iterate), new_equations(sets.layout, bundles))
    flows = new_flows(iterate, log_target)
    work = np.zeros((3, len(flows.log_mass)))
    outcome = DEAD_END if _has_dead_end(flows, bundles) else _iterate(step, system, iterate, flows, pace, work)

    log_mass, rows = np.zeros(len(log_target)), np.zeros(sets.fixed.shape)
    for b in range(len(bundles.faces)):
        for lane in range(bundles.rows[b]):
            r = bundles.first_row[b] + lane
            log_mass[r] = flows.log_mass[b * LANES + lane]
            for f in range(bundles.faces[b]):
                rows[r, bundles.feeds[b, f] - bundles.first_successor[b]] = lanes_of(flows.probability)[b, f, lane]
    return outcome, (log_mass, rows, iterate.potential)


@in_place
def _iterate(step: Direction, system: System, iterate: Iterate, flows: Flows, pace: Pace, work: Array) -> int:
    """Take Newton steps until the answer stands, and return how many, or STALLED. `work` is three numbers a slot."""
    imbalance = update_flows(flows, iterate)
    smoothing = pace.first_smoothing * max(imbalance, ACCURACY**0.5)
    set_central_multipliers(iterate.push, iterate.pull, iterate, flows, smoothing)
    margin, stride, best, best_at = pace.margin, pace.stride, np.inf, 0
    unused, row_fall, previous = work[0], packed(work[1]), work[2]

    for iteration in range(1, MOST_ITERATIONS):
        find_direction(step, system, iterate, flows, smoothing, DRAG * max(1.0, _largest(iterate.potential)))
        change = largest_mass_change(step, iterate, flows, unused)
        length, most_loss = stride / max(change, stride), 1 - margin
        fall = steepest_fall(step.push, step.pull, iterate, packed(unused))
        fall = max(fall, steepest_fall(step.slack, step.room, iterate, row_fall))
        shortest = most_loss / max(fall, most_loss / length)
        length = shortest if pace.in_step else length
        short = shortest > 0.5 and change < ACCURACY and largest_collapse(step, iterate) < ACCURACY
        move(step, system.balls, iterate, row_fall, length, most_loss)

        for slot in range(len(previous)):
            previous[slot] = flows.log_mass[slot]
        hoped_for, imbalance = (1 - 0.75 * length) * imbalance, update_flows(flows, iterate)
        gap, undecided = complementarity(iterate, flows)
        if imbalance + gap < best:
            best, best_at = imbalance + gap, iteration
        if not imbalance + gap + change < np.inf or iteration > best_at + pace.patience:
            break
        settled = short and max(imbalance, undecided, _largest_change(flows, previous)) < ACCURACY
        if settled and overshoot(system.balls.tableaus.coordinate) < MOST_OVERSHOOT:
            return iteration

        stride = max(pace.stride, min(change, 2 * stride if imbalance < hoped_for else stride / 4))
        margin = min(pace.margin, max(pace.least_margin, 10 * undecided))
        smoothing = _next_smoothing(smoothing, max(min(pace.shrink, 2 * margin), (1 - length) ** 2) * gap, imbalance, pace)
    return STALLED


@in_place
def _next_smoothing(smoothing: float, wanted: float, imbalance: float, pace: Pace) -> float:
    """It never grows, and it waits for the flows: running ahead of them would pin rows to the wrong faces."""
    restraint = pace.shrink * min(imbalance / 2, (imbalance / pace.shrink) ** 2)  # the square lets go of mere rounding
    return max(min(smoothing, max(wanted, restraint)), LEAST_SMOOTHING)


@in_place
def _has_dead_end(flows: Flows, bundles: Bundles) -> bool:
    for s in range(len(flows.reached) - 1):
        stuck = flows.reached[s]
        for a in range(bundles.actions):
            stuck &= flows.log_target[bundles.first_slot[s] + a] == -np.inf
        if stuck:
            return True
    return False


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
        if previous[r] > -np.inf:
            largest = max(largest, abs(flows.log_mass[r] - previous[r]))
    return largest
