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
