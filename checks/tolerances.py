"""How far an answer may be from the true one. `conform` and `audit` judge by these figures and no others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Array
from reference.errors import InvalidInput

CLOSED_FORM = 1e-9  # float64 rounding, magnified by a Gram matrix and a long sum
UPPER_BOUND = 1e-6  # conic solvers stop at about 1e-8 in the objective, and u is an objective value
MIRROR_STEP = 5e-4  # q is a minimiser, whose error goes as the square root of the objective's
SHARED = 1e-4  # global solvers close the gap of a non-convex program to about 1e-5
STRICT = 1e-7  # relative, on every entry however small
FLOAT32 = 1e-3  # float32 rounds at 6e-8, and a default case's Gram matrix magnifies that up to 1e3 times
ZERO = 1e-12  # nothing is relative to 0, and solvers return the likes of −1e-13 for it
UNKNOWN_TINY = 1e-8  # a conic solver cannot tell a smaller entry of q from 0, so it stands for any tiny number


@dataclass(frozen=True)
class Tolerance:
    """An entry passes if it is within the relative or the absolute bound."""

    relative: float
    absolute: float

    def allowed(self, expected: ArrayLike) -> Array:
        """The largest error that passes, for each entry."""
        size = np.abs(expected)
        return np.asarray(np.maximum(np.where(size == 0, ZERO, self.relative * size), self.absolute))

    def accepts(self, yours: ArrayLike, expected: ArrayLike) -> bool:
        return bool((abs(np.subtract(yours, expected)) <= self.allowed(expected)).all())

    def at_least(self, bound: float) -> "Tolerance":
        return Tolerance(max(self.relative, bound), max(self.absolute, bound))


@dataclass(frozen=True)
class Tolerances:
    """One tolerance for each kind of quantity. Build it with `choose_tolerances`."""

    closed_form: Tolerance
    signed_sum: Tolerance  # closed forms whose terms can cancel: a kernel, M, θ, regret
    upper_bound: Tolerance
    mirror_step: Tolerance
    strict: bool = False
    loosened_to: float = 0.0

    def for_set(self, name: str) -> "Tolerances":
        """The tolerances that apply under a reading of Eq. (3)."""
        if name != "shared":
            return self
        upper_bound, mirror_step = self.upper_bound.at_least(SHARED), Tolerance(0, SHARED).at_least(self.loosened_to)
        return Tolerances(self.closed_form, self.signed_sum, upper_bound, mirror_step, self.strict, self.loosened_to)

    def __str__(self) -> str:
        loosened = f", loosened to {self.loosened_to:g}" if self.loosened_to else ""
        return ("strict" if self.strict else "default") + loosened


def choose_tolerances(*, strict: bool = False, tolerance: float | None = None, float32: bool = False) -> Tolerances:
    """The meaning of --strict, --tolerance and --float32. The last two only ever loosen."""
    if tolerance is not None and not 0 <= tolerance < 1:
        raise InvalidInput(f"the tolerance must be at least 0 and below 1, not {tolerance}")
    floor = max(tolerance or 0.0, FLOAT32 if float32 else 0.0)
    if strict:
        closed_form = upper_bound = mirror_step = Tolerance(STRICT, 0)
        signed_sum = Tolerance(STRICT, ZERO)
    else:
        closed_form = signed_sum = Tolerance(CLOSED_FORM, CLOSED_FORM)
        upper_bound, mirror_step = Tolerance(0, UPPER_BOUND), Tolerance(0, MIRROR_STEP)
    return Tolerances(
        closed_form.at_least(floor),
        signed_sum.at_least(floor),
        upper_bound.at_least(floor),
        mirror_step.at_least(floor),
        strict,
        floor,
    )


DEFAULT = choose_tolerances()
