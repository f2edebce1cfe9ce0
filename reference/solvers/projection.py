"""The relative-entropy projection onto the flows that the rows' sets allow, by a primal-dual interior-point method."""

from math import exp, log1p

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import compiled, in_place, inner
from reference.solvers.dense import add_multiple, dot, norm
from reference.solvers.flows import Flows, new_flows, update_flows
from reference.solvers.newton import Direction, Multipliers, find_direction, importance, new_direction
from reference.solvers.reachability import keep_reachable
from reference.solvers.row_sets import RowSets
from reference.solvers.tableau import Tableaus, new_tableaus

ACCURACY = 1e-9
DRAG = 1e-10


@compiled
def solve(sets: RowSets, log_target: Array, P: Array) -> tuple[int, Array, Array, Array]:
    alive = np.zeros(len(log_target), np.bool_)
    for r in range(len(alive)):
        alive[r] = log_target[r] > -np.inf
    flows = new_flows(sets, log_target, alive, keep_reachable(sets, alive))
    tableaus, step = new_tableaus(sets), new_direction(sets)
    imbalance = update_flows(flows, sets, tableaus)
    smoothing = min(max(P[0] * imbalance, 1e-6), P[1])
    duals = _centred_multipliers(sets, tableaus, flows, smoothing)
    length = 0.0
    for iteration in range(int(P[2])):
        gap, ambiguity = _complementarity(sets, tableaus, duals, flows)
        spread = 1.0
        for potential in flows.potential:
            spread = max(spread, abs(potential))
        shrink = max(P[3], (1 - length) ** 2) if iteration else P[4]
        smoothing = max(shrink * gap, min(smoothing, P[5] * imbalance), 1e-22)
        find_direction(step, sets, tableaus, duals, flows, smoothing, DRAG * spread)
        change, boundary = 0.0, 0.0
        for r in range(len(alive)):
            if alive[r]:
                change = np.maximum(change, abs(step.log_mass[r]))
                boundary = max(boundary, _steepest_fall(step, sets, r))
        length = min(1.0, P[6] / max(boundary, 1e-300), P[7] / max(change, 1e-300))
        common = min(1.0, P[7] / max(change, 1e-300), max(length, P[8] * length))
        add_multiple(flows.potential, common, step.potential, len(flows.potential))
        for r in range(len(alive)):
            if alive[r] and sets.size[r] > 0:
                _move_row(
                    step, sets, tableaus, duals, r, min(common, P[6] / max(_steepest_fall(step, sets, r), 1e-300))
                )
        length = common
        imbalance = update_flows(flows, sets, tableaus)
        if P[9]:
            print(
                iteration, "tau", smoothing, "gap", gap, "amb", ambiguity, "dx", change, "len", length, "imb", imbalance
            )
        if not imbalance < np.inf:
            break
        if change < ACCURACY and ambiguity < ACCURACY and imbalance < ACCURACY and length > 0.5:
            return iteration + 1, flows.log_mass, flows.probability, flows.potential
    return -1, flows.log_mass, flows.probability, flows.potential


@inner
def _centred_multipliers(sets: RowSets, tableaus: Tableaus, flows: Flows, smoothing: float) -> Multipliers:
    rows = len(sets.faces)
    duals = Multipliers(np.zeros(sets.offset.shape), np.zeros(rows), np.zeros(rows), np.zeros(rows))
    for r in range(rows):
        for f in range(sets.faces[r]):
            duals.face[r, f] = smoothing / importance(flows, tableaus, r, f)
            duals.reach[r] = min(1.0, max(duals.reach[r], norm(sets.normal[r, f], sets.size[r])))
        duals.room[r] = (1 - dot(sets.inside[r], sets.inside[r], sets.size[r])) / 2
        duals.ball[r] = smoothing * duals.reach[r] / duals.room[r]
    return duals


@in_place
def _complementarity(sets: RowSets, tableaus: Tableaus, duals: Multipliers, flows: Flows) -> tuple[float, float]:
    total, count, ambiguity = 0.0, 0, 0.0
    for r in range(len(sets.faces)):
        if flows.alive[r] and sets.size[r] > 0:
            for f in range(sets.faces[r]):
                slack = importance(flows, tableaus, r, f)
                total += slack * duals.face[r, f]
                ambiguity = max(ambiguity, min(slack, duals.face[r, f]))
            total += duals.room[r] * duals.ball[r] / duals.reach[r]
            ambiguity = max(ambiguity, min(duals.room[r], duals.ball[r] / duals.reach[r]))
            count += sets.faces[r] + 1
    return total / max(count, 1), ambiguity


@in_place
def _steepest_fall(step: Direction, sets: RowSets, row: int) -> float:
    fall = max(-step.ball[row], -step.room[row])
    for f in range(sets.faces[row]):
        fall = max(fall, -step.quantity[row, f], -step.face[row, f])
    return fall  # type: ignore[no-any-return]


@in_place
def _move_row(step: Direction, sets: RowSets, tableaus: Tableaus, duals: Multipliers, row: int, length: float) -> None:
    faces = sets.faces[row]
    for f in range(faces):
        tableaus.log_magnitude[row, f] += log1p(length * step.quantity[row, f])
        tableaus.value[row, f] = exp(tableaus.log_magnitude[row, f])
        duals.face[row, f] *= 1 + length * step.face[row, f]
    add_multiple(tableaus.value[row, faces:], length, step.quantity[row, faces:], sets.size[row])
    duals.ball[row] *= 1 + length * step.ball[row]
    duals.room[row] *= 1 + length * step.room[row]
