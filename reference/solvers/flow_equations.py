"""The linearised ln out − ln in = 0 of every state: a block-tridiagonal system in the changes of the potentials."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.bundles import Bundles, most_of
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.flows import Flows
from reference.solvers.pack_systems import BLOCK
from reference.solvers.packs import LANES, Packs, lanes_of, packed, total
from reference.solvers.row_sets import Layout, horizon_of


class Equations(NamedTuple):
    """Equation s concerns the states from origin[s] to end[s]: its own layer and the two beside it."""

    origin: Array  # [s]
    end: Array  # [s]
    jacobian: Array  # [s, t − origin[s]]
    right_side: Array  # [s]
    inflow: Packs  # how ln in of the face in hand changes: with a unit fall of each face's potential, and with none


@inner
def new_equations(layout: Layout, bundles: Bundles) -> Equations:
    first, horizon = layout.first_state, horizon_of(layout)
    origin, end, width = np.zeros(first[-1], np.uint32), np.zeros(first[-1], np.uint32), 0
    for h in range(horizon + 1):
        for s in range(first[h], first[h + 1]):
            origin[s], end[s] = first[max(h - 1, 0)], first[min(h + 2, horizon)]
        width = max(width, first[min(h + 2, horizon + 1)] - first[max(h - 1, 0)])
    inflow = packed(np.zeros((most_of(bundles.faces) + BLOCK) * LANES))
    return Equations(origin, end, np.zeros((first[-1], width)), np.zeros(first[-1]), inflow)


@in_place
def begin_equations(equations: Equations, flows: Flows, bundles: Bundles) -> None:
    """All but how the inflows depend on their own layer's potentials.

    A row is optimal for the potentials, so its own change moves its mass only to second order.
    """
    origin, jacobian = equations.origin, equations.jacobian
    for s in range(len(origin)):
        for t in range(jacobian.shape[1]):
            jacobian[s, t] = 0
        jacobian[s, s - origin[s]] = 1
        equations.right_side[s] = flows.log_in[s] - flows.log_out[s] if flows.reached[s] else 0.0
    for b in range(len(bundles.faces)):
        probability, in_share = lanes_of(flows.probability)[b], lanes_of(flows.in_share)[b]
        for lane in range(bundles.rows[b]):
            s, share = bundles.state[b * LANES + lane], flows.out_share[b * LANES + lane]
            own_origin, next_origin = origin[s], origin[bundles.first_successor[b]]
            for f in range(bundles.faces[b] if flows.reached[s] else 0):
                successor = bundles.feeds[b, f]
                jacobian[s, successor - own_origin] -= share * probability[f, lane]
                jacobian[successor, s - next_origin] -= in_share[f, lane]


@inlined
def begin_inflow(equations: Equations, flows: Flows, bundles: Bundles, b: int, f: int) -> None:
    """What the masses contribute to `inflow`."""
    share = flows.in_share[b, f]
    for g in range(bundles.faces[b]):
        equations.inflow[g] = share * flows.probability[b, g]
    equations.inflow[bundles.faces[b]] = 0


@inlined
def add_inflow(equations: Equations, bundles: Bundles, b: int, f: int) -> None:
    successor = bundles.feeds[b, f]
    equation, origin = equations.jacobian[successor], equations.origin[successor]
    for g in range(bundles.faces[b]):
        equation[bundles.feeds[b, g] - origin] += total(equations.inflow[g])
    equations.right_side[successor] += total(equations.inflow[bundles.faces[b]])


@in_place
def solve_equations(change: Array, equations: Equations, reached: Array) -> None:
    """Gaussian elimination. The matrix is close to a scaled definite one, so it needs no pivoting."""
    origin, end, jacobian, right_side, _ = equations
    for s in range(len(change) - 1):  # the last state's potential stays 0
        if reached[s]:
            pivot = jacobian[s, s - origin[s] : end[s] - origin[s]]
            for t in range(s + 1, end[s]):
                equation = jacobian[t, s - origin[t] :]
                if equation[0] != 0:
                    factor = equation[0] / pivot[0]
                    for i in range(len(pivot)):
                        equation[i] -= factor * pivot[i]
                    right_side[t] -= factor * right_side[s]
    for s in range(len(change) - 2, -1, -1):
        if reached[s]:
            pivot, later, remainder = jacobian[s, s - origin[s] : end[s] - origin[s]], change[s:], right_side[s]
            for i in range(len(pivot) - 1, 0, -1):
                remainder -= pivot[i] * later[i]
            change[s] = remainder / pivot[0]
