"""Definition 1: the B-bounded linear mixture MDP."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite, sqrt

import numpy as np

from reference.arrays import Array, Features, Layered, Number
from reference.errors import InvalidInput
from reference.layered_mdp import Shape, kernel_violations, shape_of
from reference.violations import ROUNDING, Violation, place_name, require_valid, violations_of


def transition_kernel(features: Features, theta: Layered) -> list[Array]:
    """Definition 1: P_h(s'|s,a) = ⟨φ(s'|s,a), θ_h⟩."""
    return [phi @ theta_h for phi, theta_h in zip(features, theta, strict=True)]


def definition1_violations(
    features: Features, theta: Layered, norm_bound: Number, tolerance: float = ROUNDING
) -> list[Violation]:
    """Definition 1: ‖φ(s'|s,a)‖₂ ≤ 1, ‖θ_h‖₂ ≤ B, and ⟨φ, θ_h⟩ is a transition function."""
    found = []
    for h, (phi, theta_h) in enumerate(zip(features, theta, strict=True)):
        found += violations_of("‖φ(s'|s,a)‖ must be at most 1", h, _norm_excess(phi, 1), tolerance)
        found += violations_of("‖θ‖ must be at most B", h, _norm_excess(theta_h, norm_bound), tolerance * norm_bound)
    return found + kernel_violations(transition_kernel(features, theta), tolerance)


def shape_of_features(features: Features) -> Shape:
    """The layers and actions of a feature map, whose arrays must fit each other and be finite."""
    shape = shape_of(features, "features", ("s", "a", "s'", "i"))
    for h, phi in enumerate(features):
        if phi.dtype != object and not np.isfinite(phi).all():
            raise InvalidInput(f"features must be finite: {place_name(h, np.argwhere(~np.isfinite(phi))[0].tolist())}")
    return shape


def require_theta(theta: Layered, features: Features) -> None:
    """Raise `InvalidInput` unless there is one θ_h ∈ ℝ^d for each layer."""
    if len(theta) != len(features):
        raise InvalidInput(f"theta has {len(theta)} layers, but features has {len(features)}")
    for h, (phi, theta_h) in enumerate(zip(features, theta, strict=True)):
        if theta_h.shape != phi.shape[-1:]:
            raise InvalidInput(f"theta[{h}] has the shape {theta_h.shape}, but the features have d = {phi.shape[-1]}")


@dataclass(frozen=True, eq=False)
class LinearMixtureMDP:
    """Definition 1, without the losses. Building one that breaks the definition raises `InvalidInput`."""

    features: Features
    theta: Layered
    norm_bound: Number

    def __post_init__(self) -> None:
        shape_of_features(self.features)
        require_theta(self.theta, self.features)
        if not (isfinite(self.norm_bound) and self.norm_bound > 0):
            raise InvalidInput(f"B must be positive and finite, not {self.norm_bound}")
        require_valid("linear mixture MDP", definition1_violations(self.features, self.theta, self.norm_bound))

    @cached_property
    def shape(self) -> Shape:
        return shape_of_features(self.features)

    @cached_property
    def kernel(self) -> list[Array]:
        return transition_kernel(self.features, self.theta)

    @property
    def dimension(self) -> int:
        return len(self.theta[0])


def least_norm_bound(theta: Layered) -> float:
    """The smallest B that Definition 1 allows: max_h ‖θ_h‖₂."""
    return max(sqrt(theta_h @ theta_h) for theta_h in theta)


def _norm_excess(vectors: Array, bound: Number) -> Array:
    """‖x‖ − bound along the last axis, written so that its sign is exact for exact numbers."""
    squared = np.asarray((vectors * vectors).sum(axis=-1))
    return np.asarray(np.asarray(squared - bound**2, dtype=float) / (np.sqrt(squared.astype(float)) + float(bound)))
