"""The masses that given potentials and rows produce, and how far they are from conserving flow. All in logarithms."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.bundles import Bundles, new_packs
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.iterate import FAINT, Iterate, caps_of, log_slack
from reference.solvers.packs import LANES, Pack, Packs, lanes_of, larger, largest, packed, total, where

# An inflow above this share of the heaviest row has lost nothing that matters to underflow.
REPRESENTABLE = 1e-200


class Flows(NamedTuple):
    log_target: Array  # [slot]: −∞ for a row that carries no mass
    reached: Array  # [s]
    probability: Packs  # [b, f]
    log_mass: Array  # [slot] = log_target + the potential of the row's state − probability · potential
    log_out: Array  # [s]
    log_in: Array  # [s]
    out_share: Array  # [slot]: the row's share of its state's outflow
    in_share: Packs  # [b, f]: its share of a successor's inflow
    slack_share: Packs  # [b, f]: the part of that which is slack
    scaled_mass: Array  # [slot]: relative to the heaviest row
    scaled_inflow: Array  # [s]: likewise, or −∞ if a faint slack is part of it


@inner
def new_flows(iterate: Iterate, log_target: Array) -> Flows:
    (count, faces), states = iterate.fixed.shape, len(iterate.potential)
    flows = Flows(
        np.full(count * LANES, -np.inf),
        np.zeros(states, np.bool_),
        probability=new_packs(count, faces, 0.0),
        log_mass=np.zeros(count * LANES),
        log_out=np.zeros(states),
        log_in=np.zeros(states),
        out_share=np.zeros(count * LANES),
        in_share=new_packs(count, faces, 0.0),
        slack_share=new_packs(count, faces, 0.0),
        scaled_mass=np.zeros(count * LANES),
        scaled_inflow=np.zeros(states),
    )
    _follow_mass(flows, iterate, log_target)
    return flows


@in_place
def _follow_mass(flows: Flows, iterate: Iterate, log_target: Array) -> None:
    """Find the states that are reached, and freeze the rows that carry no mass."""
    bundles = iterate.bundles
    flows.reached[0] = True
    for b in range(len(bundles.faces)):
        for lane in range(bundles.rows[b]):
            if flows.reached[bundles.state[b * LANES + lane]]:
                flows.log_target[b * LANES + lane] = log_target[bundles.first_row[b] + lane]
        carries = packed(flows.log_target)[b] > -np.inf
        for f in range(bundles.faces[b]):
            flows.reached[bundles.feeds[b, f]] |= total(carries * (iterate.fixed[b, f] + iterate.free[b, f])) > 0
            iterate.fixed[b, f] += (1 - carries) * iterate.free[b, f] * iterate.slack[b, f]
            iterate.free[b, f] *= carries
        for c in range(caps_of(iterate, b)):
            iterate.capped[b, c] *= carries
        if total(carries) == 0:
            iterate.freedom[b] = 0


@inlined
def importance(iterate: Iterate, flows: Flows, b: int, f: int) -> Pack:
    """What a slack amounts to, for its own row or for the state that it feeds.

    A plain barrier leaves a slack of about `smoothing` on an active face, and so floods any state lighter than that.
    """
    return iterate.slack[b, f] / iterate.span[b, f] + flows.slack_share[b, f]


@in_place
def set_descents(descent: Array, potential: Array, probability: Packs, bundles: Bundles) -> None:
    """For each slot: the potential of its state − probability · potential."""
    for slot in range(len(descent)):
        descent[slot] = potential[bundles.state[slot]]
    for b in range(len(bundles.faces)):
        remainder = packed(descent)[b]
        for f in range(bundles.faces[b]):
            remainder -= probability[b, f] * potential[bundles.feeds[b, f]]
        packed(descent)[b] = remainder


@in_place
def update_flows(flows: Flows, iterate: Iterate) -> float:
    """Recompute everything from the potentials and the slacks. Returns the largest |ln(out / in)|, or NaN."""
    bundles, heaviest = iterate.bundles, -np.inf
    for b in range(len(bundles.faces)):
        for f in range(bundles.faces[b]):
            flows.probability[b, f] = iterate.fixed[b, f] + iterate.free[b, f] * iterate.slack[b, f]
    set_descents(flows.log_mass, iterate.potential, flows.probability, bundles)
    for b in range(len(bundles.faces)):
        packed(flows.log_mass)[b] += packed(flows.log_target)[b]
        heaviest = larger(packed(flows.log_mass)[b], heaviest)
    log_scale, imbalance = largest(heaviest), 0.0
    _update_outflows(flows, bundles, log_scale)
    _update_inflows(flows, iterate, log_scale)
    for s in range(len(bundles.first_slot)):
        if flows.reached[s]:
            imbalance = np.maximum(imbalance, abs(flows.log_out[s] - flows.log_in[s]))
    return imbalance


@in_place
def _update_outflows(flows: Flows, bundles: Bundles, log_scale: float) -> None:
    for s in range(len(bundles.first_slot)):
        if flows.reached[s]:
            slots = range(bundles.first_slot[s], bundles.first_slot[s] + bundles.actions)
            heaviest, outflow = -np.inf, 0.0
            for slot in slots:
                heaviest = max(heaviest, flows.log_mass[slot])
            for slot in slots:
                flows.out_share[slot] = exp(flows.log_mass[slot] - heaviest)
                outflow += flows.out_share[slot]
            flows.log_out[s], scale = heaviest + log(outflow), exp(heaviest - log_scale)
            for slot in slots:
                flows.scaled_mass[slot] = flows.out_share[slot] * scale
                flows.out_share[slot] /= outflow


@in_place
def _update_inflows(flows: Flows, iterate: Iterate, log_scale: float) -> None:
    bundles, mass, inflow = iterate.bundles, packed(flows.scaled_mass), flows.scaled_inflow
    for s in range(len(inflow)):
        inflow[s] = 0
    for b in range(len(bundles.faces)):
        for f in range(bundles.faces[b]):
            terms = where(iterate.slack[b, f] < FAINT, -np.inf, mass[b] * flows.probability[b, f])
            inflow[bundles.feeds[b, f]] += total(terms)
    for b in range(len(bundles.faces)):
        for f in range(bundles.faces[b]):
            weight = mass[b] * (1 / max(inflow[bundles.feeds[b, f]], REPRESENTABLE))
            flows.in_share[b, f] = weight * flows.probability[b, f]
            flows.slack_share[b, f] = weight * iterate.free[b, f] * iterate.slack[b, f]
    for s in range(1, len(inflow) - 1):
        if flows.reached[s]:
            faint = inflow[s] < REPRESENTABLE
            flows.log_in[s] = _share_faint_inflow(flows, iterate, s) if faint else log_scale + log(inflow[s])


@in_place
def _share_faint_inflow(flows: Flows, iterate: Iterate, state: int) -> float:
    """Form the terms of an inflow from their logarithms, and return its own."""
    bundles, in_share, slack_share = iterate.bundles, lanes_of(flows.in_share), lanes_of(flows.slack_share)
    log_inflow = -np.inf
    for summed in (False, True):
        for b in range(len(bundles.faces)):
            for f in range(bundles.faces[b]):
                for lane in range(LANES if bundles.feeds[b, f] == state else 0):
                    log_mass, is_free = flows.log_mass[b * LANES + lane], lanes_of(iterate.free)[b, f, lane]
                    through_slack = log_mass + log_slack(iterate, b, f, lane) if is_free else -np.inf
                    term = np.logaddexp(log_mass + log(lanes_of(iterate.fixed)[b, f, lane]), through_slack)
                    if summed:
                        in_share[b, f, lane] = exp(term - log_inflow)
                        slack_share[b, f, lane] = exp(through_slack - log_inflow)
                    else:
                        log_inflow = np.logaddexp(log_inflow, term)
    return log_inflow
