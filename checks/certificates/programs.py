"""The programs that certificates are about, with every input number read exactly."""

from collections.abc import Sequence
from math import inf

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from checks.certificates.exact import CertificateError, column_of, matrix_of, rational, rationals
from checks.certificates.rows import BoxRow, EllipsoidRow, ExactEllipsoid, LayerRows, Row
from reference.arrays import Array, Features, Layered, LogOccupancy, Loss, Policy
from reference.ellipsoid import Ellipsoid, require_ellipsoids
from reference.errors import InvalidInput
from reference.layered_mdp import policy_violations, require_tables
from reference.linear_mixture import shape_of_features
from reference.violations import place_name, require_valid
from reference.witness_types import Pair

CERTIFIED_SETS = ("rectangular", "interval")
# Elimination on balls loses about the condition number's bits, and a few more in each step.
DEFINITENESS_BITS = 512


def confidence_rows(
    features: Features, ellipsoids: Sequence[Ellipsoid] | None, set_name: str, slack: float = 0
) -> list[LayerRows]:
    """The rows of the `rectangular` or the `interval` set or, without ellipsoids, of the set of all kernels."""
    if set_name not in CERTIFIED_SETS:
        raise InvalidInput(f"certificates exist for the sets {' and '.join(CERTIFIED_SETS)}, not for {set_name!r}")
    shape_of_features(features)
    if ellipsoids is None:
        return box_rows([np.zeros(phi.shape[:3]) for phi in features], [np.ones(phi.shape[:3]) for phi in features])
    require_ellipsoids(ellipsoids, features)
    return [_layer_rows(h, phi, ellipsoids[h], set_name, _exact_slack(slack)) for h, phi in enumerate(features)]


def box_rows(lower: Layered, upper: Layered, slack: float = 0) -> list[LayerRows]:
    """The rows of the transition functions with lower ≤ P ≤ upper."""
    layers: list[LayerRows] = []
    for h, (low, high) in enumerate(zip(map(rationals, lower), map(rationals, upper), strict=True)):
        if (low > high).any():
            raise InvalidInput(f"lower[{h}] must not exceed upper[{h}]")
        layer: LayerRows = {}
        for s, a in np.ndindex(low.shape[:2]):
            center, squares = column_of((low[s, a] + high[s, a]) / 2), (high[s, a] - low[s, a]) ** 2 / 4
            layer[s, a] = BoxRow(place_name(h, (s, a)), _where(high[s, a] > 0), _exact_slack(slack), center, squares)
        layers.append(layer)
    return layers


def require_policy(policy: Policy, features: Features) -> None:
    require_tables("policy", policy, shape_of_features(features))
    require_valid("policy", policy_violations(policy))
    if any(layer.min() < 0 for layer in policy):
        raise InvalidInput("policy is read exactly, so it must not be negative even by rounding")


def require_step(log_q: LogOccupancy, loss_estimate: Loss, eta: float, features: Features) -> None:
    shape = shape_of_features(features)
    require_tables("log_q", log_q, shape)
    require_tables("loss_estimate", loss_estimate, shape)
    if not all((layer < inf).all() for layer in log_q):
        raise InvalidInput("log_q must be finite or −∞")
    if not (abs(eta) < inf and all((abs(layer) < inf).all() for layer in loss_estimate)):
        raise InvalidInput("eta and loss_estimate must be finite")


def exact_log_target(log_q: LogOccupancy, loss_estimate: Loss, eta: float) -> list[dict[Pair, fmpq]]:
    """ln q̃ = ln q − ηℓ̂ without rounding, for the pairs where q is not 0."""
    return [
        {pair: value - rational(eta) * rational(loss.item(pair)) for pair, value in finite_entries(layer).items()}
        for layer, loss in zip(log_q, loss_estimate, strict=True)
    ]


def finite_entries(log_q: Array) -> dict[Pair, fmpq]:
    """One layer of ln q, without the pairs where it is −∞."""
    return {(s, a): rational(x) for s, state in enumerate(log_q.tolist()) for a, x in enumerate(state) if x != -inf}


def _layer_rows(layer: int, features: Array, ellipsoid: Ellipsoid, set_name: str, slack: fmpq) -> LayerRows:
    gram = matrix_of(ellipsoid.gram)
    gram = (gram + gram.transpose()) / 2  # the same quadratic form, should rounding have broken the symmetry
    _require_definite(layer, gram)
    exact = ExactEllipsoid(column_of(ellipsoid.center), gram, rational(ellipsoid.radius))

    def row(pair: Pair) -> Row:
        phi = matrix_of(features[pair])
        support = _where((features[pair] != 0).any(axis=1))
        common = place_name(layer, pair), support, slack, phi * exact.center
        if set_name == "interval":
            return BoxRow(*common, np.array([exact.spread(fmpq_mat([line]))[0, 0] for line in phi.tolist()]))
        return EllipsoidRow(*common, exact, phi)

    return {(s, a): row((s, a)) for s, a in np.ndindex(features.shape[:2])}


def _require_definite(layer: int, gram: fmpq_mat) -> None:
    """All pivots of the elimination must be positive, or C is no ellipsoid."""
    with ctx.workprec(DEFINITENESS_BITS):
        rest = np.array(arb_mat(gram).tolist(), dtype=object)
        while len(rest):
            if not rest[0, 0] > arb(0):
                raise CertificateError(f"ellipsoids[{layer}].gram, read exactly, is not shown to be positive definite")
            rest = rest[1:, 1:] - np.outer(rest[1:, 0] / rest[0, 0], rest[0, 1:])


def _exact_slack(slack: float) -> fmpq:
    if not 0 <= slack < inf:
        raise InvalidInput(f"slack must be finite and not negative, not {slack}")
    return rational(slack)


def _where(mask: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(mask).tolist())
