"""The masses that given potentials and rows produce, and how far they are from conserving flow. All in logarithms."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.iterate import Iterate, layer_of
from reference.solvers.layers import Layer, add_product, add_scaled, feeding, horizon_of, rows_in, set_scaled

# An inflow above this share of the heaviest row has lost nothing that matters to underflow.
REPRESENTABLE = 1e-200


class Flows(NamedTuple):
    log_target: Array  # [r]: −∞ for a row that carries no mass
    reached: Array  # [s]
    probability: Array  # [j, r]
    log_mass: Array  # [r] = log_target + the potential of the row's state − probability · potential
    log_out: Array  # [s]
    log_in: Array  # [s]
    out_share: Array  # [r]: the row's share of its state's outflow
    in_share: Array  # [j, r]: its share of a successor's inflow
    slack_share: Array  # [j, r]: the part of that which is slack
    scaled_mass: Array  # [r]


@inner
def new_flows(iterate: Iterate, log_target: Array) -> Flows:
    """Finds the states that are reached and the rows that feed them, and freezes the rows that carry no mass."""
    each, rows, states = iterate.fixed.shape, len(log_target), len(iterate.potential)
    flows = Flows(
        log_target.copy(),
        np.zeros(states, np.bool_),
        probability=np.zeros(each),
        log_mass=np.zeros(rows),
        log_out=np.zeros(states),
        log_in=np.zeros(states),
        out_share=np.zeros(rows),
        in_share=np.zeros(each),
        slack_share=np.zeros(each),
        scaled_mass=np.zeros(rows),
    )
    flows.reached[0] = True
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        for r in rows_in(layer):
            if not flows.reached[np.int64(r) // iterate.layout.actions]:
                flows.log_target[r] = -np.inf
            for j in range(layer.successors):
                s = layer.first_successor + j
                if iterate.fixed[j, r] + iterate.free[j, r] > 0:
                    flows.reached[s] |= flows.log_target[r] > -np.inf
                    iterate.feeders[s, 0] = r if iterate.feeders[s, 1] == 0 else iterate.feeders[s, 0]
                    iterate.feeders[s, 1] = r + np.uint64(1)
                if flows.log_target[r] == -np.inf:
                    iterate.fixed[j, r] += iterate.free[j, r] * iterate.slack[j, r]
                    iterate.free[j, r] = iterate.capped[min(j, layer.caps - 1), r] = 0
    return flows


@in_place
def importance(iterate: Iterate, flows: Flows, j: int, r: int) -> float:
    """What a slack amounts to, for its own row or for the state that it feeds.

    A plain barrier leaves a slack of about `smoothing` on an active face, and so floods any state lighter than that.
    """
    return iterate.slack[j, r] / iterate.span[j, r] + flows.slack_share[j, r]  # type: ignore[no-any-return]


@in_place
def update_flows(flows: Flows, iterate: Iterate) -> float:
    """Recompute everything from the potentials and the slacks. Returns the largest |ln(out / in)|."""
    imbalance = 0.0
    for h in range(horizon_of(iterate.layout)):
        layer = layer_of(iterate, h)
        _update_masses(flows, iterate, layer)
        _update_inflows(flows, iterate, layer)
        for s in range(layer.first_state, layer.first_successor):
            if flows.reached[s]:
                _update_outflow(flows, s, iterate.layout.actions)
                imbalance = np.maximum(imbalance, abs(flows.log_out[s] - flows.log_in[s]))
    return imbalance


@in_place
def _update_masses(flows: Flows, iterate: Iterate, layer: Layer) -> None:
    actions = iterate.layout.actions
    for s in range(layer.first_state, layer.first_successor):
        for r in range(s * actions, (s + 1) * actions):
            flows.log_mass[r] = flows.log_target[r] + iterate.potential[s]
    for j in range(layer.successors):
        fed = feeding(iterate.feeders, layer, j)
        set_scaled(flows.probability[j], 1.0, iterate.fixed[j], fed)
        add_product(flows.probability[j], iterate.free[j], iterate.slack[j], fed)
        add_scaled(flows.log_mass, -iterate.potential[layer.first_successor + j], flows.probability[j], fed)


@in_place
def _update_outflow(flows: Flows, state: int, actions: int) -> None:
    rows, heaviest, total = range(state * actions, (state + 1) * actions), -np.inf, 0.0
    for r in rows:
        heaviest = max(heaviest, flows.log_mass[r])
    for r in rows:
        flows.out_share[r] = exp(flows.log_mass[r] - heaviest)
        total += flows.out_share[r]
    for r in rows:
        flows.out_share[r] /= total
    flows.log_out[state] = heaviest + log(total)


@in_place
def _update_inflows(flows: Flows, iterate: Iterate, layer: Layer) -> None:
    heaviest = -np.inf
    for r in rows_in(layer):
        heaviest = max(heaviest, flows.log_mass[r])
    for r in rows_in(layer):
        flows.scaled_mass[r] = exp(flows.log_mass[r] - heaviest)
    for j in range(layer.successors):
        if flows.reached[layer.first_successor + j]:
            fed = feeding(iterate.feeders, layer, j)
            for r in rows_in(fed):
                flows.slack_share[j, r] = flows.scaled_mass[r] * iterate.free[j, r] * iterate.slack[j, r]
                flows.in_share[j, r] = flows.scaled_mass[r] * flows.probability[j, r]
            log_scale, total = heaviest, _sum(flows.in_share[j], fed)
            if total < REPRESENTABLE:
                log_scale = _rescale_faint_inflow(flows, iterate, fed, j)
                total = _sum(flows.in_share[j], fed)
            flows.log_in[layer.first_successor + j] = log_scale + log(total)
            reciprocal = 1 / total
            for r in rows_in(fed):
                flows.slack_share[j, r] *= reciprocal
                flows.in_share[j, r] *= reciprocal


@in_place
def _rescale_faint_inflow(flows: Flows, iterate: Iterate, layer: Layer, j: int) -> float:
    """Form the terms of an inflow from their logarithms, relative to the largest, whose logarithm is returned."""
    largest = -np.inf
    for r in rows_in(layer):
        flows.in_share[j, r] = flows.log_mass[r] + log(iterate.fixed[j, r])
        flows.slack_share[j, r] = flows.log_mass[r] + iterate.log_slack[j, r] if iterate.free[j, r] else -np.inf
        largest = max(largest, flows.in_share[j, r], flows.slack_share[j, r])
    for r in rows_in(layer):
        flows.slack_share[j, r] = exp(flows.slack_share[j, r] - largest)
        flows.in_share[j, r] = exp(flows.in_share[j, r] - largest) + flows.slack_share[j, r]
    return largest


@in_place
def _sum(values: Array, layer: Layer) -> float:
    total = 0.0
    for r in rows_in(layer):
        total += values[r]
    return total
