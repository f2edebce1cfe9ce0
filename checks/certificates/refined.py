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
# Time grows faster than the precision. From near a float solution, this much serves ln q down to −20,000. From
# further out each bit takes steps of its own, so the limit is ln q = −1,900, still beyond the floats' e⁻⁷⁴⁵.
MOST_BITS, MOST_BITS_FROM_AFAR = 30_000, 3_000
MOST_DIGITS = 1000


def certified_upper_occupancy(
    features: Features, ellipsoids: Sequence[Ellipsoid] | None, set_name: str, policy: Policy, digits: int = DIGITS
) -> UpperOccupancyCertificate:
    """Line 12: u for every pair, in enclosures no wider than 10^−`digits`."""
    require_policy(policy, features)
    rows, goal = confidence_rows(features, ellipsoids, set_name), _bits(digits) + SPARE_BITS
    with ctx.workprec(working_bits(goal)):
        witnesses = partial(reach_witnesses, presolve_all(rows), policy, fmpq(2) ** -goal)
        return enclose_upper_occupancy(rows, policy, witnesses).require(arb(10) ** -digits)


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
    failures = []
    for start, depth in starts:
        try:
            return refine_projection(rows, target, start, depth, digits)
        except CertificateError as failure:
            failures.append(failure)
    raise failures[0]


def refine_projection(
    rows: Sequence[LayerRows], target: LogTarget, start: Projection, depth: int, digits: int
) -> StepCertificate:
    """The gap must lie twice `digits` below the least entry. If `start` misjudges that, a second pass goes deeper."""
    least, most_bits = _least_entry(start.log_q), MOST_BITS if depth >= NEAR else MOST_BITS_FROM_AFAR
    for _ in range(2):
        goal = 2 * _bits(digits) + ceil(-least / log(2)) + SPARE_BITS
        if goal > most_bits:
            raise CertificateError(f"ln q = {least:.3g} would take more than {most_bits} bits to certify")
        with ctx.workprec(working_bits(goal)):
            certificate = certify_projection(rows, target, projection_witness(rows, target, start, depth, goal))
        if certificate.log_error.max(certificate.distance) < arb(10) ** -digits:
            return certificate
        least = min(_least_entry(certificate.log_q), *(float(x) for layer in target for x in layer.values()))
    raise CertificateError(f"the mirror step could be certified only to {certificate.log_error.str(3, radius=False)}")


def prove_empty(features: Features, ellipsoids: Sequence[Ellipsoid], set_name: str) -> tuple[int | None, ...] | None:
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


def _least_entry(log_q: LogOccupancy) -> float:
    return min(float(layer[layer > -np.inf].min(initial=0)) for layer in log_q)


def _bits(digits: int) -> int:
    if not 1 <= digits <= MOST_DIGITS:
        raise InvalidInput(f"digits must lie between 1 and {MOST_DIGITS}, not {digits}")
    return ceil(digits * log2(10))
