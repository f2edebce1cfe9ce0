"""What the witnesses share: Lemma 1's ellipsoid in exact arithmetic, and the verdict of an erratum."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import sympy

from proofs_numeric.outcome import Outcome, Verdict
from reference.arrays import Array, Number, Vector
from reference.regression import Regression

DELTA = sympy.Rational(1, 10)


def exact(floats: Array) -> Array:
    """The same numbers as sympy rationals."""
    return np.asarray(np.frompyfunc(sympy.Rational, 1, 1)(floats))


@dataclass(frozen=True, eq=False)
class ExactEllipsoid:
    """Lemma 1's C for a regression on rationals, with B = λ = 1, H = 2 and δ = 0.1, as in all of these witnesses."""

    regression: Regression

    @property
    def center(self) -> Vector:
        return np.array(sympy.Matrix(self.regression.gram).solve(sympy.Matrix(self.regression.moment))).ravel()

    @property
    def radius(self) -> Number:
        return 1 + sympy.sqrt(2 * sympy.log(2 / DELTA) + sympy.log(sympy.Matrix(self.regression.gram).det()))

    def squared_distance(self, theta: Vector) -> Number:
        offset = theta - self.center
        return offset @ self.regression.gram @ offset

    def contains(self, theta: Vector) -> bool:
        return bool(self.squared_distance(theta) <= self.radius**2)


def no_data(dimension: int) -> Regression:
    empty = Regression.without_data(dimension, ridge=1.0)
    return Regression(exact(empty.gram), exact(empty.moment))


def refuted_if(confirmed: object, witness: str, detail: str, figures: Mapping[str, Number] | None = None) -> Outcome:
    """A witness that does not hold up proves nothing either way."""
    if not confirmed:
        return Outcome(Verdict.INCONCLUSIVE, f"The witness was not confirmed: {witness}")
    numbers = {name: float(value) for name, value in (figures or {}).items()}
    return Outcome(Verdict.REFUTED, detail, witness=witness, figures=numbers)
