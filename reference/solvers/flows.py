"""The masses that given potentials and rows produce, and how far they are from conserving flow. All in logarithms."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.dense import assign, dot
from reference.solvers.reachability import find_reachable
from reference.solvers.row_sets import FEEDS_NOTHING, RowSets, horizon_of, rows_of, states_in
from reference.solvers.tableau import Tableaus


class Flows(NamedTuple):
    log_target: Array  # [r]
    alive: Array  # [r]: whether the row carries mass
    reached: Array  # [s]
    potential: Array  # [s]
    probability: Array  # [r, successor]
    log_mass: Array  # [r] = log_target + potential of the row's state − probability · potential
    log_out: Array  # [s]
    log_in: Array  # [s]
    share: Array  # [r, successor]: the row's share of the successor's inflow
    face_share: Array  # [r, face]: the part of that which is the face's slack


@inner
def new_flows(sets: RowSets, log_target: Array) -> Flows:
    rows, states = len(log_target), sets.first_state[-1]
    alive, reached = find_reachable(sets, log_target)
    return Flows(
        log_target,
        alive,
        reached,
        np.zeros(states),
        np.zeros(sets.fixed.shape),
        np.zeros(rows),
        np.zeros(states),
        np.zeros(states),
        np.zeros(sets.fixed.shape),
        np.zeros(sets.offset.shape),
    )


@in_place
def update_flows(flows: Flows, sets: RowSets, tableaus: Tableaus) -> float:
    """Recompute everything from the potentials and the slacks. Returns the largest |ln(out / in)|."""
    for h in range(horizon_of(sets)):
        for r in rows_of(sets, h):
            flows.log_mass[r] = _log_mass(flows, sets, tableaus, h, r)
        _sum_inflows(flows, sets, tableaus, h)
    imbalance = 0.0
    for s in range(len(flows.reached) - 1):
        if flows.reached[s]:
            flows.log_out[s] = _log_sum(flows.log_mass[s * sets.actions : (s + 1) * sets.actions])
            imbalance = np.maximum(imbalance, abs(flows.log_out[s] - flows.log_in[s]))
    return imbalance


@in_place
def _log_mass(flows: Flows, sets: RowSets, tableaus: Tableaus, layer: int, row: int) -> float:
    successors, probability = states_in(sets, layer + 1), flows.probability[row]
    assign(probability, 1.0, sets.fixed[row], successors)
    for f in range(sets.faces[row]):
        if sets.feeds[row, f] != FEEDS_NOTHING:
            probability[sets.feeds[row, f]] += tableaus.value[row, f]
    if not flows.alive[row]:
        return -np.inf
    ahead = dot(probability, flows.potential[sets.first_state[layer + 1] :], successors)
    return flows.log_target[row] + flows.potential[row // sets.actions] - ahead  # type: ignore[no-any-return]


@in_place
def _sum_inflows(flows: Flows, sets: RowSets, tableaus: Tableaus, layer: int) -> None:
    """Each successor's inflow from a layer, as a sum scaled by its largest term, and each row's share of it."""
    successors, first = states_in(sets, layer + 1), sets.first_state[layer + 1]
    largest, total = flows.log_in[first:], flows.log_out[first:]  # the latter is not needed until later
    for j in range(successors):
        largest[j], total[j] = -np.inf, 0.0
    for r in rows_of(sets, layer):
        if flows.alive[r]:
            for j in range(successors):
                if sets.fixed[r, j] > 0:
                    largest[j] = max(largest[j], flows.log_mass[r])
            for f in range(sets.faces[r]):
                j = sets.feeds[r, f]
                if j != FEEDS_NOTHING:
                    largest[j] = max(largest[j], flows.log_mass[r] + tableaus.log_magnitude[r, f])
    for r in rows_of(sets, layer):
        if flows.alive[r]:
            for j in range(successors):
                fixed = sets.fixed[r, j]
                flows.share[r, j] = fixed * exp(flows.log_mass[r] - largest[j]) if fixed > 0 else 0.0
            for f in range(sets.faces[r]):
                j = sets.feeds[r, f]
                if j != FEEDS_NOTHING:
                    flows.face_share[r, f] = exp(flows.log_mass[r] + tableaus.log_magnitude[r, f] - largest[j])
                    flows.share[r, j] += flows.face_share[r, f]
            for j in range(successors):
                total[j] += flows.share[r, j]
    for j in range(successors):
        if total[j] > 0:
            largest[j] += log(total[j])
            total[j] = 1 / total[j]
    for r in rows_of(sets, layer):
        if flows.alive[r]:
            for j in range(successors):
                flows.share[r, j] *= total[j]
            for f in range(sets.faces[r]):
                j = sets.feeds[r, f]
                if j != FEEDS_NOTHING:
                    flows.face_share[r, f] *= total[j]


@in_place
def _log_sum(logs: Array) -> float:
    largest, total = -np.inf, 0.0
    for term in logs:
        largest = max(largest, term)
    for term in logs:
        total += exp(term - largest)
    return largest + log(total)
