"""The relative-entropy projection onto the flows that the rows' sets allow, by a primal-dual interior-point method."""

import numpy as np

from reference.arrays import Array
from reference.solvers.ball_response import new_balls
from reference.solvers.box_response import new_boxes
from reference.solvers.bundles import Bundles, new_bundles
from reference.solvers.compilation import compiled, in_place
from reference.solvers.degeneracy import largest_bias
from reference.solvers.flow_equations import new_equations
from reference.solvers.flows import Flows, new_flows, update_flows
from reference.solvers.iterate import Direction, Iterate, new_iterate
from reference.solvers.measures import (
    complementarity,
    largest_collapse,
    largest_magnitude,
    largest_mass_change,
    largest_shift,
    overshoot,
    steepest_fall,
)
from reference.solvers.newton import System, find_direction, set_central_multipliers
from reference.solvers.paces import Pace, next_margin, next_smoothing
from reference.solvers.packs import LANES, lanes_of, packed
from reference.solvers.row_sets import RowSets
from reference.solvers.stepping import move
from reference.solvers.tableau import new_tableaus

STALLED, DEAD_END = 0, -1

# An iterate is settled once these are all below it: the last step in every log-mass, every relative flow imbalance,
# the smaller of every slack and its multiplier, and every multiplier that is still collapsing.
ACCURACY = 1e-9
# Of ‖w‖² − 1: so little that a row can serve as a witness for a certificate.
MOST_OVERSHOOT = 1e-12
# Relative to the potentials: far enough above their rounding to hold a row still along a tie, and below ACCURACY.
DRAG = 1e-11
# Once the masses stand, the drag grows by this factor, up to 1. A row that slides along its sphere overshoots.
BRAKE = 100.0
# Below this the multipliers would underflow.
LEAST_SMOOTHING = 1e-290
# An iteration lowers a log-mass by about 5, so this many cover a span of 10⁵ several times over.
MOST_ITERATIONS = 100_000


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
    outcome = DEAD_END if _has_dead_end(flows, bundles) else _converge(step, system, iterate, flows, pace, work)

    log_mass, rows = np.zeros(len(log_target)), np.zeros(sets.fixed.shape)
    for b in range(len(bundles.faces)):
        for lane in range(bundles.rows[b]):
            r = bundles.first_row[b] + lane
            log_mass[r] = flows.log_mass[b * LANES + lane]
            for f in range(bundles.faces[b]):
                rows[r, bundles.feeds[b, f] - bundles.first_successor[b]] = lanes_of(flows.probability)[b, f, lane]
    return outcome, (log_mass, rows, iterate.potential)


@in_place
def _converge(step: Direction, system: System, iterate: Iterate, flows: Flows, pace: Pace, work: Array) -> int:
    """Take Newton steps, and return how many, or STALLED. `work` is room for three numbers a slot.

    The smoothing itself may feed a light state, or bias it. So the masses stand only when they are settled in a step
    that lowered the smoothing, and are free of bias.
    """
    imbalance = update_flows(flows, iterate)
    smoothing = last_smoothing = pace.first_smoothing * max(imbalance, ACCURACY**0.5)
    set_central_multipliers(iterate.push, iterate.pull, iterate, flows, smoothing)
    margin, stride, drag, best, best_at, stands = pace.margin, pace.stride, DRAG, np.inf, 0, False
    scratch, row_fall, previous = work[0], packed(work[1]), work[2]

    for iteration in range(1, MOST_ITERATIONS):
        drag = min(BRAKE * drag, 1.0) if stands else DRAG
        find_direction(step, system, iterate, flows, smoothing, drag * max(1.0, largest_magnitude(iterate.potential)))
        change = largest_mass_change(step, iterate, flows, scratch)
        length, most_loss = stride / max(change, stride), 1 - margin
        fall = steepest_fall(step.push, step.pull, iterate, packed(scratch))
        fall = max(fall, steepest_fall(step.slack, step.room, iterate, row_fall))
        shortest = most_loss / max(fall, most_loss / length)
        length = shortest if pace.in_step else length
        settled = shortest > 0.5 and change < ACCURACY and largest_collapse(step, iterate) < ACCURACY

        move(step, system.balls, iterate, row_fall, length, most_loss)
        for slot in range(len(previous)):
            previous[slot] = flows.log_mass[slot]
        hoped_for, imbalance = (1 - 0.75 * length) * imbalance, update_flows(flows, iterate)
        gap, undecided = complementarity(iterate, flows)

        if imbalance + gap < best:
            best, best_at = imbalance + gap, iteration
        if not imbalance + gap + change < np.inf or iteration > best_at + pace.patience or smoothing < LEAST_SMOOTHING:
            break
        settled = settled and max(imbalance, undecided, largest_shift(flows.log_mass, previous)) < ACCURACY
        if settled and not stands and smoothing < last_smoothing / 2:
            stands = largest_bias(flows, system.balls, iterate) < ACCURACY
        stands = stands and settled
        if stands and overshoot(system.balls.tableaus.coordinate) < MOST_OVERSHOOT:
            return iteration

        stride = max(pace.stride, min(change, 2 * stride if imbalance < hoped_for else stride / 4))
        margin, last_smoothing = next_margin(pace, undecided), smoothing
        if not settled:
            smoothing = next_smoothing(pace, smoothing, margin, length, gap, imbalance)
        elif not stands:
            smoothing, best_at = pace.shrink * smoothing, iteration
    return STALLED


@in_place
def _has_dead_end(flows: Flows, bundles: Bundles) -> bool:
    for s in range(len(flows.reached) - 1):
        stuck = flows.reached[s]
        for a in range(bundles.actions):
            stuck &= flows.log_target[bundles.first_slot[s] + a] == -np.inf
        if stuck:
            return True
    return False
