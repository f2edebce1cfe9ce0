"""Misreadings of the closed forms of Algorithm 1: Eq. (2), the regression, β, η and the loss estimator."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log, sqrt

import numpy as np

from checks.misreadings.misreading import Misreading, Version
from checks.protocol.formulas import ridge_regression
from reference.arrays import Loss, Matrix, Vector
from reference.ellipsoid import information_gain
from reference.layered_mdp import Shape
from reference.loss_estimator import estimate_loss
from reference.parameters import learning_rate
from reference.regression import imaginary_next_state, uncertainty
from reference.trajectory import Trajectory


def _metric(wrong_gram: Callable[[Matrix], Matrix]) -> Version:
    return Version(imaginary_next_state=lambda candidates, gram: imaginary_next_state(candidates, wrong_gram(gram)))


def _reported_gram(wrong_gram: Callable[[Matrix, float], Matrix]) -> Version:
    def regression(regressors: Matrix, targets: Vector, ridge: float) -> tuple[Matrix, Vector]:
        gram, center = ridge_regression(regressors, targets, ridge)
        return wrong_gram(gram, ridge), center

    return Version(regression=regression)


def _radius(
    bias: Callable[[float, float], float] = lambda norm_bound, ridge: norm_bound * sqrt(ridge),
    confidence: Callable[[int, float], float] = lambda horizon, delta: 2 * log(horizon / delta),
    gain: Callable[[Matrix, float], float] = information_gain,
    root: Callable[[float], float] = lambda x: sqrt(max(x, 0)),
) -> Version:
    """β = bias + root(confidence + gain), with any of its terms replaced."""

    def radius(gram: Matrix, *, ridge: float, norm_bound: float, delta: float, horizon: int) -> float:
        with np.errstate(all="ignore"):
            return bias(norm_bound, ridge) + root(confidence(horizon, delta) + gain(gram, ridge))

    return Version(radius=radius)


def _determinant_ratio(gram: Matrix, ridge: float) -> float:
    return float(np.linalg.det(gram) / np.float64(ridge) ** len(gram))


def _rate(more_states: int = 0, more_steps: int = 0, steps_in_log: bool = True) -> Version:
    def rate(shape: Shape, episodes: int, delta: float) -> float:
        horizon, pairs = shape.horizon + more_steps, (shape.states + more_states) * shape.actions
        return sqrt(horizon * log((horizon if steps_in_log else 1) * pairs / delta) / (episodes * pairs))

    return Version(learning_rate=rate)


def _denominator(wrong: Callable[[float, float], float]) -> Version:
    """ℓ̂ = ℓ / wrong(u, γ)."""
    return Version(
        loss_estimate=lambda shape, seen, u, gamma: estimate_loss(shape, seen, [wrong(x, gamma) for x in u], 0.0)
    )


def _estimate_counting_from_one(shape: Shape, seen: Trajectory, u: Sequence[float], gamma: float) -> Loss:
    shifted = replace(seen, states=tuple(s - 1 for s in seen.states), actions=tuple(a - 1 for a in seen.actions))
    return estimate_loss(shape, shifted, u, gamma)


# fmt: off
MISREADINGS = [
    Misreading("euclidean-norm", "line 6 maximises ‖φ‖₂ and ignores M", _metric(lambda gram: np.eye(len(gram)))),
    Misreading("norm-in-gram", "line 6 takes the norm in M, not in M⁻¹", _metric(np.linalg.inv)),
    Misreading("norm-of-solution", "line 6 maximises ‖M⁻¹φ‖₂", _metric(lambda gram: gram @ gram)),
    Misreading("diagonal-norm", "line 6 uses only the diagonal of M", _metric(lambda gram: np.diag(gram.diagonal()))),
    Misreading("least-uncertain", "line 6 takes the argmin",
               Version(imaginary_next_state=lambda phi, gram: int(uncertainty(phi, gram).argmin()))),
    Misreading("state-from-one", "the imaginary state is counted from 1, but indices start at 0",
               Version(imaginary_next_state=lambda phi, gram: imaginary_next_state(phi, gram) + 1)),
    Misreading("unit-ridge", "λ is always 1", Version(regression=lambda x, y, ridge: ridge_regression(x, y, 1.0))),
    Misreading("ridge-per-sample", "λ is added once for each sample",
               Version(regression=lambda x, y, ridge: ridge_regression(x, y, ridge * len(y)))),
    Misreading("inverse-reported", "`gram` is M⁻¹, not M", _reported_gram(lambda gram, _: np.linalg.inv(gram))),
    Misreading("ridge-not-reported", "`gram` lacks λI",
               _reported_gram(lambda gram, ridge: gram - ridge * np.eye(len(gram)))),
    Misreading("constant-radius", "β is hard-coded as 1", _radius(bias=lambda *_: 1.0, root=lambda _: 0.0)),
    Misreading("no-norm-bound", "β lacks the term B√λ", _radius(bias=lambda *_: 0.0)),
    Misreading("unit-norm-bound", "β takes B as 1", _radius(bias=lambda _, ridge: sqrt(ridge))),
    Misreading("ridge-without-root", "β has Bλ for B√λ", _radius(bias=lambda norm_bound, ridge: norm_bound * ridge)),
    Misreading("no-union-bound", "β has ln(1/δ) for ln(H/δ)", _radius(confidence=lambda _, delta: -2 * log(delta))),
    Misreading("no-factor-two", "β has ln(H/δ) for 2 ln(H/δ)", _radius(confidence=lambda h, delta: log(h / delta))),
    Misreading("no-root", "β lacks the square root", _radius(root=lambda x: x)),
    Misreading("no-log-det", "β lacks the log-determinant", _radius(gain=lambda *_: 0.0)),
    Misreading("det-for-log-det", "β has det M / λ^d without its logarithm", _radius(gain=_determinant_ratio)),
    Misreading("ridge-not-to-the-d", "β has ln(det M / λ), without the power d",
               _radius(gain=lambda gram, ridge: information_gain(gram, 1) - log(ridge))),
    Misreading("det-overflows", "det M and λ^d are computed before the logarithm, and leave the range of a float",
               _radius(gain=lambda gram, ridge: float(np.log(_determinant_ratio(gram, ridge))))),
    Misreading("terminal-not-counted", "S leaves out the terminal state", _rate(more_states=-1)),
    Misreading("horizon-counts-layers", "H is the number of layers, one too many", _rate(more_steps=1)),
    Misreading("no-horizon-in-log", "η has ln(SA/δ) for ln(HSA/δ)", _rate(steps_in_log=False)),
    Misreading("clipped-rate", "η is capped at 1",
               Version(learning_rate=lambda shape, episodes, delta: min(1.0, learning_rate(shape, episodes, delta)))),
    Misreading("no-gamma", "ℓ̂ = ℓ / u, without γ", _denominator(lambda u, gamma: u or gamma)),
    Misreading("gamma-as-floor", "ℓ̂ = ℓ / max(u, γ)", _denominator(max)),
    Misreading("clipped-estimate", "ℓ̂ is capped at 1",
               Version(loss_estimate=lambda *given: [layer.clip(max=1) for layer in estimate_loss(*given)])),
    Misreading("indices-from-one", "states and actions are read as counted from 1, but indices start at 0",
               Version(loss_estimate=_estimate_counting_from_one)),
]
# fmt: on
