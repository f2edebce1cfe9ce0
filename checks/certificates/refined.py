"""Comp-UOB and the mirror step to any precision: the polisher finds witnesses, and the checker certifies them.

Every input number is read exactly and the witnesses are exactly feasible, so no slack enters. `ellipsoids=None`
stands for 𝒫_1, the set of all kernels. An empty set raises `EmptyConfidenceSet`, which is then proved.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import ceil, log, log2

import numpy as np
from flint import arb, ctx, fmpq

from checks.certificates.exact import CertificateError
from checks.certificates.floats import float_set
from checks.certificates.polisher.path import working_bits
from checks.certificates.polisher.witnesses import presolve_all, projection_witness, reach_witnesses
from checks.certificates.programs import confidence_rows, exact_log_target, require_policy, require_step
from checks.certificates.projection import LogTarget, StepCertificate, certify_projection
from checks.certificates.reach import UpperOccupancyCertificate, enclose_upper_occupancy
from checks.certificates.rows import LayerRows
from reference.arrays import Features, LogOccupancy, Loss, Policy
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet, InvalidInput, LsuobError
from reference.mirror_descent import mirror_step
from reference.transition_set import Projection

DIGITS = 20
# The rows' errors add up over the layers and over their inequalities.
SPARE_BITS = 24
# Where the central path is joined: close to a float solution, and far out if there is none or it does not help.
NEAR, FAR = 16, -12
STATS = []


def certified_upper_occupancy(
    features: Features, ellipsoids: Sequence[Ellipsoid] | None, set_name: str, policy: Policy, digits: int = DIGITS
) -> UpperOccupancyCertificate:
    """Line 12: u for every pair, in enclosures no wider than 10^−`digits`."""
    require_policy(policy, features)
    rows, goal = confidence_rows(features, ellipsoids, set_name), _bits(digits) + SPARE_BITS
    with ctx.workprec(working_bits(goal)):
        witnesses = partial(reach_witnesses, presolve_all(rows), policy, fmpq(2) ** -goal)
        certificate = enclose_upper_occupancy(rows, policy, witnesses)
    if not all(2 * ball.rad() < arb(10) ** -digits for layer in certificate.enclosures for ball in layer.flat):
        raise CertificateError(f"u could be enclosed only to a width of {certificate.width:.3g}")
    return certificate


def refined_mirror_step(
    features: Features,
    ellipsoids: Sequence[Ellipsoid] | None,
    set_name: str,
    log_q: LogOccupancy,
    loss_estimate: Loss,
    eta: float,
    digits: int = DIGITS,
) -> StepCertificate:
    """Eq. (4), with Σ|q − q*| and every |ln q − ln q*| below 10^−`digits`, and each zero of q proved.

    The float solver only suggests where to start. If it is wrong or raises, the answer is the same or there is none.
    """
    require_step(log_q, loss_estimate, eta, features)
    rows, target = confidence_rows(features, ellipsoids, set_name), exact_log_target(log_q, loss_estimate, eta)
    starts = [(_blank_start(features), FAR)]
    with suppress(LsuobError):
        solution = mirror_step(log_q, loss_estimate, eta, float_set(features, ellipsoids, set_name))
        starts[:0] = [(solution, NEAR), (solution, 0)]
    for start, depth in starts[:-1]:
        with suppress(CertificateError):
            return refine_projection(rows, target, start, depth, digits)
        STATS.append(depth)
    return refine_projection(rows, target, *starts[-1], digits)


def refine_projection(
    rows: Sequence[LayerRows], target: LogTarget, start: Projection, depth: int, digits: int
) -> StepCertificate:
    """The gap must lie twice `digits` below the least entry, which a first pass finds if `start` misjudges it."""
    log_q = start.log_q
    for _ in range(2):
        least = min(float(layer[layer > -np.inf].min(initial=0)) for layer in log_q)
        goal = 2 * _bits(digits) + ceil(-least / log(2)) + SPARE_BITS
        with ctx.workprec(working_bits(goal)):
            certificate = certify_projection(rows, target, projection_witness(rows, target, start, depth, goal))
        if certificate.log_error.max(certificate.distance) < arb(10) ** -digits:
            return certificate
        log_q = certificate.log_q
    raise CertificateError(f"the mirror step could be certified only to {certificate.log_error.str(3, radius=False)}")


def prove_empty(features: Features, ellipsoids: Sequence[Ellipsoid], set_name: str) -> tuple[int, ...] | None:
    """(h, s, a) of the first row that is proved to hold no distribution, or None if every row has one."""
    try:
        with ctx.workprec(working_bits(0)):
            presolve_all(confidence_rows(features, ellipsoids, set_name))
    except EmptyConfidenceSet as empty:
        return empty.layer, empty.state, empty.action
    return None


def _blank_start(features: Features) -> Projection:
    sizes = [phi.shape[:3] for phi in features]
    potentials = [np.zeros(1), *(np.zeros(size[2]) for size in sizes)]
    return Projection([np.zeros(size[:2]) for size in sizes], [np.zeros(size) for size in sizes], potentials)


def _bits(digits: int) -> int:
    if digits < 1:
        raise InvalidInput(f"digits must be at least 1, not {digits}")
    return ceil(digits * log2(10))
