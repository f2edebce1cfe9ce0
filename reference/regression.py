"""Section 4.1: the imaginary next state, and the ridge regression that estimates θ*_h from it."""

from dataclasses import dataclass

import numpy as np

from reference.arrays import Array, Matrix, Number, Vector
from reference.solvers.small_systems import solve


def uncertainty(candidates: Matrix, gram: Matrix) -> Array:
    """‖φ‖_{M⁻¹} = √(φᵀ M⁻¹ φ), for each row φ of `candidates`."""
    return np.asarray(np.sqrt(np.vecdot(candidates, solve(gram, candidates.T).T)))


def imaginary_next_state(candidates: Matrix, gram: Matrix) -> int:
    """Eq. (2) and line 6: s' ∈ argmax_s ‖φ(s|s_h, a_h)‖_{M⁻¹}. A tie goes to the first state."""
    return int(uncertainty(candidates, gram).argmax())


@dataclass(frozen=True, eq=False)
class Regression:
    """Section 4.1: one layer's M = λI + Σ_i φ_i φ_iᵀ and b = Σ_i φ_i y_i."""

    gram: Matrix
    moment: Vector

    @classmethod
    def without_data(cls, dimension: int, ridge: float) -> "Regression":
        """Line 2: M_0 = λI. The paper leaves b_0 open; its closed form needs b_0 = 0."""
        return cls(ridge * np.eye(dimension), np.zeros(dimension))

    def with_sample(self, regressor: Vector, target: Number) -> "Regression":
        """Lines 8 and 9: M ← M + φφᵀ and b ← b + φy."""
        return Regression(self.gram + regressor[:, None] * regressor, self.moment + regressor * target)

    def estimate(self) -> Vector:
        """Line 10: θ = M⁻¹b."""
        return solve(self.gram, self.moment)


def regress_on_imaginary_state(
    regression: Regression, candidates: Matrix, imaginary: int, next_state: int
) -> Regression:
    """Lines 8 and 9: the regressor is φ(s'|s,a) at the imaginary s', and the target says whether s' came true."""
    return regression.with_sample(candidates[imaginary], int(next_state == imaginary))


def regression_objective(theta: Vector, regressors: Matrix, targets: Vector, ridge: Number) -> Number:
    """Section 4.1: Σ_i (⟨φ_i, θ⟩ − y_i)² + λ‖θ‖², which line 10 minimises."""
    errors = regressors @ theta - targets
    return errors @ errors + ridge * (theta @ theta)
