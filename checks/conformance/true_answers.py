"""The answers that cases are judged against: exact rationals, ball arithmetic, or a solve with a certificate.

Each comes with a bound on its own error, which includes the rounding to float64.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from sys import float_info
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, ctx

from checks.certificates.refined import certified_upper_occupancy, refined_mirror_step
from checks.protocol.answers import Record, ellipsoids_of
from checks.protocol.formulas import REFERENCE
from checks.protocol.ops import OPS
from reference.arrays import Features, Loss, Matrix, Occupancy, Policy, Vector
from reference.occupancy import log_occupancy

Certified: TypeAlias = tuple[Record, float | None]

_BITS = 256  # leaves a ball far narrower than float64's rounding, at any condition number that a case has
_RATIONAL_OPS = ("transition", "occupancy", "induced_policy", "expected_loss", "regret", "loss_estimate")


def true_answer(op: str, given: Record) -> Certified:
    """Raises what the op should. A replay has no one right answer, so it gets the reference's, with no bound."""
    floats = OPS[op].answer(given)
    if op == "replay":
        return floats, None
    arguments = OPS[op].arguments(given)
    if op in _RATIONAL_OPS:
        exact = OPS[op].function(REFERENCE, **{name: _rational(value) for name, value in arguments.items()})
        return _rounded(exact, 0.0)
    with ctx.workprec(_BITS):
        return _SOLVED[op](**arguments)


def _rational(value: Any) -> Any:
    if isinstance(value, list):
        return [_rational(entry) for entry in value]
    return np.frompyfunc(Fraction, 1, 1)(value) if isinstance(value, float | np.ndarray) else value


def _rounded(output: Record, error: float) -> Certified:
    floats = {
        name: [np.asarray(layer, dtype=float) for layer in value] if isinstance(value, list) else np.float64(value)
        for name, value in output.items()
    }
    largest = max(float(np.abs(part).max()) for value in floats.values() for part in _parts(value))
    return floats, float(f"{1.1 * (error + float_info.epsilon * largest):.1e}")  # two digits, rounded up


def _parts(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _midpoints(**balls: Any) -> Certified:
    widest = max(float(ball.rad()) for value in balls.values() for ball in np.array(value, dtype=object).flat)
    return _rounded(balls, widest)


def _imaginary_next_state(candidates: Matrix, gram: Matrix) -> Certified:
    rows = arb_mat(candidates.tolist())
    products = rows * arb_mat(gram.tolist()).solve(rows.transpose())
    return {"state": max(range(len(candidates)), key=lambda s: products[s, s].mid())}, 0.0


def _regression(regressors: Matrix, targets: Vector, ridge: float) -> Certified:
    rows = arb_mat(regressors.tolist())
    gram = rows.transpose() * rows + arb_mat((ridge * np.eye(rows.ncols())).tolist())
    center = gram.solve(rows.transpose() * arb_mat(targets[:, None].tolist()))
    return _midpoints(gram=gram.tolist(), center=center.entries())


def _radius(gram: Matrix, ridge: float, B: float, delta: float, H: int) -> Certified:
    gain = (arb_mat(gram.tolist()).det() / arb(ridge) ** len(gram)).log()
    return _midpoints(radius=B * arb(ridge).sqrt() + (2 * (H / arb(delta)).log() + gain).sqrt())


def _learning_rate(layers: Sequence[int], A: int, K: int, delta: float) -> Certified:
    horizon, pairs = len(layers) - 1, sum(layers) * A
    return _midpoints(eta=(horizon * (horizon * pairs / arb(delta)).log() / (K * pairs)).sqrt())


def _upper_occupancy(features: Features, ellipsoids: Sequence[Record], set: str, policy: Policy) -> Certified:
    bounds = certified_upper_occupancy(features, ellipsoids_of(ellipsoids, features), set, policy)
    # The middle of a ball around 0 is dust, which --strict would hold an answer to. The whole ball is allowed for.
    u = [np.array([[0 if ball.contains(0) else ball for ball in row] for row in layer]) for layer in bounds.enclosures]
    return _rounded({"u": u}, bounds.error + bounds.width)


def _mirror_step(
    features: Features, ellipsoids: Sequence[Record], set: str, q: Occupancy, loss_estimate: Loss, eta: float
) -> Certified:
    log_q = log_occupancy(q)
    step = refined_mirror_step(features, ellipsoids_of(ellipsoids, features), set, log_q, loss_estimate, eta)
    # The solve starts from ln q in float64. A change of ε in ln q̃ moves its projection by at most ε a layer, in ℓ₁.
    rounding = float_info.epsilon * max(float(abs(layer[layer > -np.inf]).max()) for layer in log_q)
    return _rounded({"q": list(step.q)}, float(step.distance) + 2 * len(q) * rounding)


_SOLVED: dict[str, Callable[..., Certified]] = {
    "imaginary_next_state": _imaginary_next_state,
    "regression": _regression,
    "radius": _radius,
    "learning_rate": _learning_rate,
    "upper_occupancy": _upper_occupancy,
    "mirror_step": _mirror_step,
}
