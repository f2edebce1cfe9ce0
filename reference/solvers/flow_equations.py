"""The linearised ln out − ln in = 0 of every state: a block-tridiagonal system in the changes of the potentials."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.bundles import Bundles, most_of, new_packs
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.dense import add_multiple, aligned_zeros, clear, dot, padded
from reference.solvers.flows import Flows
from reference.solvers.pack_systems import whole_blocks
from reference.solvers.packs import LANES, Packs, lanes_of, packed, total
from reference.solvers.row_sets import Layout, horizon_of

# A state's equation concerns three layers.
BEFORE, OWN, AFTER = range(3)


class Equations(NamedTuple):
    layout: Layout
    place: Array  # [s]: the state's index within its layer
    jacobian: Array  # [s, BEFORE or OWN or AFTER, place]
    right_side: Array  # [s]
    solution: Array  # [h, place]
    inflow: Packs  # [f, column]: how ln in changes with a unit fall of each face's potential, and with none


@inner
def new_equations(layout: Layout, bundles: Bundles) -> Equations:
    first, horizon = layout.first_state, horizon_of(layout)
    place = np.zeros(first[-1], np.uint32)
    for h in range(horizon):
        for s in range(first[h], first[h + 1]):
            place[s] = s - first[h]
    width, faces = padded(most_of(place) + 1), most_of(bundles.faces)
    inflow = new_packs(faces, whole_blocks(faces + 1), 0.0)
    jacobian, solution = aligned_zeros(3 * len(place), width).reshape(-1, 3, width), aligned_zeros(horizon + 1, width)
    return Equations(layout, place, jacobian, np.zeros(len(place)), solution, inflow)


@in_place
def begin_equations(equations: Equations, flows: Flows, bundles: Bundles) -> None:
    """All but how the inflows depend on their own layer's potentials.

    A row is optimal for the potentials, so its own change moves its mass only to second order.
    """
    place, jacobian = equations.place, equations.jacobian
    for s in range(len(place)):
        for block in range(3):
            clear(packed(jacobian)[s, block], jacobian.shape[2])
        jacobian[s, OWN, place[s]] = 1
        equations.right_side[s] = flows.log_in[s] - flows.log_out[s] if flows.reached[s] else 0.0
    for b in range(len(bundles.faces)):
        probability, in_share = lanes_of(flows.probability)[b], lanes_of(flows.in_share)[b]
        for lane in range(bundles.rows[b]):
            s, out_share = bundles.state[b * LANES + lane], flows.out_share[b * LANES + lane]
            for f in range(bundles.faces[b] if flows.reached[s] else 0):
                successor = bundles.feeds[b, f]
                jacobian[s, AFTER, place[successor]] -= out_share * probability[f, lane]
                jacobian[successor, BEFORE, place[s]] -= in_share[f, lane]


@inlined
def add_mass_response(inflow: Packs, flows: Flows, bundles: Bundles, b: int) -> None:
    """Add to `inflow` what a bundle's masses contribute."""
    for f in range(bundles.faces[b]):
        for g in range(bundles.faces[b]):
            inflow[f, g] += flows.in_share[b, f] * flows.probability[b, g]


@inlined
def settle_inflow(equations: Equations, bundles: Bundles, b: int) -> None:
    """Empty `inflow` into the equations. Summing lanes is slow, so bundles with the same faces share this."""
    faces, inflow, first = bundles.faces[b], equations.inflow, bundles.first_successor[b]
    for f in range(faces):
        equation = equations.jacobian[bundles.feeds[b, f], OWN]
        for g in range(faces):
            equation[bundles.feeds[b, g] - first] += total(inflow[f, g])
        equations.right_side[bundles.feeds[b, f]] += total(inflow[f, faces])
        for column in range(inflow.shape[1]):
            inflow[f, column] = 0


@in_place
def solve_equations(change: Array, equations: Equations, reached: Array) -> None:
    """Gaussian elimination. The matrix is close to a scaled definite one, so it needs no pivoting.

    The potentials of the terminal state and of those that are not reached stay as they are.
    """
    (first, _), place, jacobian, right_side, solution, _ = equations
    horizon, vectors, solved = horizon_of(equations.layout), packed(jacobian), packed(solution)
    for h in range(horizon):
        own, after = first[h + 1] - first[h], first[h + 2] - first[h + 1]
        for s in range(first[h], first[h + 1]):
            for t in range(s + 1, first[min(h + 2, horizon)] if reached[s] else 0):
                block = OWN if t < first[h + 1] else BEFORE
                if jacobian[t, block, place[s]] != 0:
                    factor = jacobian[t, block, place[s]] / jacobian[s, OWN, place[s]]
                    add_multiple(vectors[t, block], -factor, vectors[s, OWN], own)
                    add_multiple(vectors[t, block + 1], -factor, vectors[s, AFTER], after)
                    right_side[t] -= factor * right_side[s]
    for h in range(horizon - 1, -1, -1):
        own, after = first[h + 1] - first[h], first[h + 2] - first[h + 1]
        clear(solved[h], own)
        for s in range(first[h + 1] - 1, first[h] - 1, -1):
            if reached[s]:
                known = dot(vectors[s, OWN], solved[h], own) + dot(vectors[s, AFTER], solved[h + 1], after)
                change[s] = solution[h, place[s]] = (right_side[s] - known) / jacobian[s, OWN, place[s]]
