"""Section 3.1: occupancy measures, their two constraints, and the policy that one induces."""

import sys

import numpy as np

from reference.arrays import Array, Kernel, LogOccupancy, Occupancy, Policy
from reference.violations import ROUNDING, Violation, violations_of


def inflow(q: Array, transition: Array) -> Array:
    """Section 3.1, for one layer: Σ_{s,a} q(s,a) P(s'|s,a), the mass that arrives at each s'."""
    return np.asarray(q.ravel() @ transition.reshape(q.size, -1))


def occupancy_measure(kernel: Kernel, policy: Policy) -> list[Array]:
    """Section 3.1: q^{P,π}(s,a) = Pr[(s_h, a_h) = (s,a) | P, π]."""
    q = []
    reach = np.ones(1, dtype=kernel[0].dtype)
    for transition, pi in zip(kernel, policy, strict=True):
        q.append(reach[:, None] * pi)
        reach = inflow(q[-1], transition)
    return q


def mass_residuals(q: Occupancy) -> list[Array]:
    """Section 3.1, first constraint: Σ_{(s,a) ∈ S_h × A} q(s,a) − 1, which is 0 for h = 0..H-1."""
    return [layer.sum() - 1 for layer in q]


def flow_residuals(q: Occupancy, kernel: Kernel) -> list[Array]:
    """Section 3.1, second constraint: Σ_{s',a'} q(s',a') P(s|s',a') − Σ_a q(s,a), which is 0 for h = 1..H-1."""
    return [inflow(q[h - 1], kernel[h - 1]) - q[h].sum(axis=1) for h in range(1, len(q))]


def occupancy_violations(q: Occupancy, kernel: Kernel, tolerance: float = ROUNDING) -> list[Violation]:
    """Section 3.1: every way in which q falls outside Δ(P)."""
    found = []
    for h, (layer, residual) in enumerate(zip(q, mass_residuals(q), strict=True)):
        found += violations_of("q(s,a) must not be negative", h, -layer, tolerance)
        found += violations_of("q must sum to 1 over a layer", h, abs(residual), tolerance)
    for h, residual in enumerate(flow_residuals(q, kernel), start=1):
        found += violations_of("the flow out of a state must equal the flow into it", h, abs(residual), tolerance)
    return found


def induced_policy(q: Occupancy) -> list[Array]:
    """Section 3.1: π^q(a|s) = q(s,a) / q(s). Where q(s) = 0 the paper is silent, and this is uniform."""
    policy = []
    for layer in q:
        mass = layer.sum(axis=1, keepdims=True)
        if mass.all():
            policy.append(layer / mass)
        else:
            policy += induced_policy([np.where(mass == 0, layer + 1, layer)])
    return policy


def induced_policy_from_log(log_q: LogOccupancy) -> list[Array]:
    """π^q from ln q. Scaling a state's entries leaves π^q as it is, so each state's largest is scaled to 1."""
    finite = -sys.float_info.max  # keeps −∞ − (−∞) from arising where q(s) = 0
    return induced_policy([np.exp(layer - layer.max(axis=1, keepdims=True, initial=finite)) for layer in log_q])


def log_occupancy(q: Occupancy) -> list[Array]:
    """ln q, with −∞ where q is 0."""
    with np.errstate(divide="ignore"):
        return [np.log(layer) for layer in q]
