"""Lemma 1: the radius β and the confidence ellipsoid C_{k,h}."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, log, sqrt

import numpy as np

from reference.arrays import Features, Matrix, Vector
from reference.errors import InvalidInput
from reference.violations import ROUNDING


def information_gain(gram: Matrix, ridge: float) -> float:
    """Lemma 1: ln(det M / λ^d)."""
    return float(np.linalg.slogdet(gram / ridge).logabsdet)  # det M itself overflows for large d


def confidence_radius(gram: Matrix, *, ridge: float, norm_bound: float, delta: float, horizon: int) -> float:
    """Lemma 1: β = B√λ + √(2 ln(H/δ) + ln(det M / λ^d))."""
    return norm_bound * sqrt(ridge) + sqrt(2 * log(horizon / delta) + information_gain(gram, ridge))


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """Lemma 1: C = {θ : ‖θ − center‖_M ≤ β}."""

    center: Vector
    gram: Matrix
    radius: float

    def distance(self, theta: Vector) -> float:
        """‖θ − center‖_M."""
        offset = theta - self.center
        return sqrt(offset @ self.gram @ offset)

    def contains(self, theta: Vector) -> bool:
        return self.distance(theta) <= self.radius

    def explains(self, phi: Matrix, probabilities: Vector, tolerance: float) -> bool:
        """Eq. (3): whether some θ ∈ C gives ⟨φ_j, θ⟩ = probabilities_j for every row φ_j, to within `tolerance`."""
        # With θ = center + β L⁻ᵀw and M = LLᵀ, the ellipsoid is ‖w‖ ≤ 1: try the shortest w that fits.
        axes = self.radius * np.linalg.solve(np.linalg.cholesky(self.gram), phi.T).T
        missing = probabilities - phi @ self.center
        left, lengths, _ = np.linalg.svd(axes, full_matrices=False)
        damped = lengths / (lengths**2 + tolerance**2 + np.finfo(float).tiny)  # an axis below the tolerance is idle
        shortest = damped * (left.T @ missing)
        nearest = shortest / max(1.0, float(np.linalg.norm(shortest)))
        return bool(abs(left @ (lengths * nearest) - missing).max() <= tolerance)


def require_gram(name: str, gram: Matrix, dimension: int) -> None:
    """Raise `InvalidInput` unless `gram` is a symmetric, positive definite d × d matrix."""
    if gram.shape != (dimension, dimension):
        raise InvalidInput(f"{name} must be {dimension} × {dimension}, but has the shape {gram.shape}")
    if not np.isfinite(gram).all():
        raise InvalidInput(f"{name} must be finite")
    if abs(gram - gram.T).max() > ROUNDING * abs(gram).max():
        raise InvalidInput(f"{name} must be symmetric")
    try:
        np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        raise InvalidInput(f"{name} must be positive definite") from None


def require_ellipsoids(ellipsoids: Sequence[Ellipsoid], features: Features) -> None:
    """Raise `InvalidInput` unless each layer has one ellipsoid in ℝ^d."""
    if len(ellipsoids) != len(features):
        raise InvalidInput(f"ellipsoids has {len(ellipsoids)} layers, but features has {len(features)}")
    dimension = features[0].shape[-1]
    for h, ellipsoid in enumerate(ellipsoids):
        if ellipsoid.center.shape != (dimension,) or not np.isfinite(ellipsoid.center).all():
            raise InvalidInput(f"ellipsoids[{h}].center must hold d = {dimension} finite numbers")
        require_gram(f"ellipsoids[{h}].gram", ellipsoid.gram, dimension)
        if not (isfinite(ellipsoid.radius) and ellipsoid.radius >= 0):
            raise InvalidInput(f"ellipsoids[{h}].radius must be finite and not negative, not {ellipsoid.radius}")
