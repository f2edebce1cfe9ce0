"""Certificates of the float solvers' own answers, from their own witnesses, for a program with one named slack.

`ellipsoids=None` stands for 𝒫_1, the set of all kernels.
"""

from collections.abc import Sequence
from functools import partial
from typing import cast

from flint import ctx

from checks.certificates.exact import CertificateError
from checks.certificates.programs import confidence_rows, exact_log_target, require_policy, require_step
from checks.certificates.projection import StepCertificate, certify_projection
from checks.certificates.reach import UpperOccupancyCertificate, enclose_upper_occupancy
from reference.arrays import Features, LogOccupancy, Loss, Policy
from reference.ellipsoid import Ellipsoid
from reference.mirror_descent import unconstrained_step
from reference.readings import READINGS
from reference.rowwise_sets import BoxSet, RectangularSet, all_kernels
from reference.transition_set import Projection
from reference.witnesses import Witnesses, emptiness_witness

# Each probability may be this far from one that the ellipsoid gives: a float witness is feasible only up to its
# rounding, and an enclosure widens by a few slacks in each layer.
FLOAT_SLACK = 1e-12
# The checker's own rounding must vanish beside the slack.
CHECKER_BITS = 128


def float_set(features: Features, ellipsoids: Sequence[Ellipsoid] | None, set_name: str) -> RectangularSet | BoxSet:
    transitions = all_kernels(features) if ellipsoids is None else READINGS[set_name](features, ellipsoids)
    return cast(RectangularSet | BoxSet, transitions)


def certify_float_upper_occupancy(
    features: Features,
    ellipsoids: Sequence[Ellipsoid] | None,
    set_name: str,
    policy: Policy,
    slack: float = FLOAT_SLACK,
) -> UpperOccupancyCertificate:
    """Line 12: enclosures of u for every pair, from the kernels that Comp-UOB found."""
    require_policy(policy, features)
    rows = confidence_rows(features, ellipsoids, set_name, slack)
    witnesses = Witnesses(float_set(features, ellipsoids, set_name))
    with ctx.workprec(CHECKER_BITS):
        return enclose_upper_occupancy(rows, policy, partial(witnesses.of_reach, policy))


def certify_float_mirror_step(
    features: Features,
    ellipsoids: Sequence[Ellipsoid] | None,
    set_name: str,
    log_q: LogOccupancy,
    loss_estimate: Loss,
    eta: float,
    projection: Projection,
    slack: float = FLOAT_SLACK,
) -> StepCertificate:
    """Eq. (4): how far `projection` is from the minimiser. A wrong one gets a large `distance`, or raises."""
    require_step(log_q, loss_estimate, eta, features)
    rows = confidence_rows(features, ellipsoids, set_name, slack)
    witnesses = Witnesses(float_set(features, ellipsoids, set_name))
    witness = witnesses.of_projection(unconstrained_step(log_q, loss_estimate, eta), projection)
    with ctx.workprec(CHECKER_BITS):
        return certify_projection(rows, exact_log_target(log_q, loss_estimate, eta), witness)


def certify_float_emptiness(
    features: Features, ellipsoids: Sequence[Ellipsoid], set_name: str, place: tuple[int, int, int]
) -> None:
    """Raise `CertificateError` unless the row (h, s, a) is proved to hold no distribution."""
    h, s, a = place
    row = confidence_rows(features, ellipsoids, set_name)[h][s, a]
    with ctx.workprec(CHECKER_BITS):
        if row.narrowed(emptiness_witness(features[h][s, a], ellipsoids[h])).support:
            raise CertificateError(f"{row.place}: the witness does not prove that the set is empty")
