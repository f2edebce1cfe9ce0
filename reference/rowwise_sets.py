"""The convex readings of Eq. (3), which constrain each row P(·|s,a) by itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reference.arrays import Array, Features, Kernel, Layered, LogOccupancy, Policy, Vector
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet
from reference.layered_mdp import kernel_violations
from reference.solvers import boxes, polytopes
from reference.transition_set import Projection, Reach, Sense
from reference.upper_occupancy import comp_uob
from reference.violations import ROUNDING


class RowwiseSet(ABC):
    """A product of convex sets, one for each row. Comp-UOB is exact on it, and Δ(𝒫) is convex."""

    rows: polytopes.RowSets

    @abstractmethod
    def best_rows(self, layer: int, values: Vector) -> Array:
        """For each (s,a) of a layer, the p in its row's set that maximises Σ_{s'} p(s') values(s')."""

    def extreme_reach(self, policy: Policy, layer: int, state: int, sense: Sense) -> Reach:
        return comp_uob(policy, layer, state, self.best_rows, sense)

    def project(self, log_target: LogOccupancy) -> Projection:
        """Minimise D_F(q, q̃) over q and P, where each P(·|s,a) lies in its row's set and q ∈ Δ(P)."""
        return Projection(*polytopes.project(self.rows, log_target))


class RectangularSet(RowwiseSet):
    """Eq. (3) with one θ per row: each P(·|s,a) is a distribution, and is Φ_{s,a}ᵀθ for its own θ ∈ C_h."""

    def __init__(self, features: Features, ellipsoids: Sequence[Ellipsoid]) -> None:
        self.features, self.ellipsoids = features, ellipsoids
        self.rows = polytopes.ellipsoid_rows(features, [(c.center, c.gram, c.radius) for c in ellipsoids])

    def best_rows(self, layer: int, values: Vector) -> Array:
        return polytopes.best_rows(self.rows, layer, values)

    def contains(self, kernel: Kernel, tolerance: float = ROUNDING) -> bool:
        return not kernel_violations(kernel, tolerance) and all(
            ellipsoid.explains(phi[pair], transition[pair], tolerance)
            for phi, ellipsoid, transition in zip(self.features, self.ellipsoids, kernel, strict=True)
            for pair in np.ndindex(transition.shape[:2])
        )


class BoxSet(RowwiseSet):
    """The transition functions with lower ≤ P ≤ upper, entry by entry. On Fractions, Comp-UOB is exact."""

    def __init__(self, lower: Layered, upper: Layered) -> None:
        self.lower = [np.maximum(layer, 0) for layer in lower]
        self.upper = [np.minimum(layer, 1) for layer in upper]
        for h, (low, high) in enumerate(zip(self.lower, self.upper, strict=True)):
            if (pair := boxes.first_empty_row(low, high)) is not None:
                raise EmptyConfidenceSet(h, *pair)

    @cached_property
    def rows(self) -> polytopes.RowSets:  # type: ignore[override]
        return polytopes.box_rows(self.lower, self.upper)

    def best_rows(self, layer: int, values: Vector) -> Array:
        return boxes.best_rows(self.lower[layer], self.upper[layer], values)

    def contains(self, kernel: Kernel, tolerance: float = ROUNDING) -> bool:
        return not kernel_violations(kernel, tolerance) and all(
            (low - transition <= tolerance).all() and (transition - high <= tolerance).all()
            for low, transition, high in zip(self.lower, kernel, self.upper, strict=True)
        )


def interval_set(features: Features, ellipsoids: Sequence[Ellipsoid]) -> BoxSet:
    """Eq. (3) with one θ per entry: |P(s'|s,a) − ⟨φ, θ̂⟩| ≤ β‖φ‖_{M⁻¹}, and each row is a distribution."""
    centers = [phi @ c.center for phi, c in zip(features, ellipsoids, strict=True)]
    widths = [c.radius * polytopes.inverse_norms(phi, c.gram) for phi, c in zip(features, ellipsoids, strict=True)]
    return BoxSet(
        lower=[center - width for center, width in zip(centers, widths, strict=True)],
        upper=[center + width for center, width in zip(centers, widths, strict=True)],
    )


def all_kernels(features: Features) -> BoxSet:
    """Line 2: 𝒫_1, the set of all transition functions."""
    return BoxSet([np.zeros(phi.shape[:3]) for phi in features], [np.ones(phi.shape[:3]) for phi in features])
