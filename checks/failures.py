"""What `conform` and `audit` report when an answer is wrong, and the comparisons that find it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from checks.tolerances import Tolerance
from reference.arrays import Layered, Matrix
from reference.regression import uncertainty

PAIR_AXES = ("state", "action")


@dataclass(frozen=True)
class Quantity:
    """Something that an implementation computes, and where the paper defines it."""

    name: str  # its field in a reply or a trace
    title: str
    line: str


IMAGINARY = Quantity("imaginary", "imaginary next state", "line 6")
GRAM = Quantity("gram", "Gram matrix", "line 8")
CENTER = Quantity("center", "regression estimate", "line 10")
UPPER_BOUND = Quantity("u", "upper occupancy bound", "line 12")
RADIUS = Quantity("radius", "confidence radius", "line 14")
NEXT_Q = Quantity("next_q", "mirror step", "line 15")
POLICY = Quantity("policy", "induced policy", "line 16")


@dataclass(frozen=True)
class Failure:
    """One wrong answer. `place` maps axes to indices, such as {"episode": 12, "layer": 2, "state": 1}."""

    quantity: str
    title: str
    line: str
    place: Mapping[str, int]
    problem: str
    yours: float | None = None
    reference: float | None = None
    allowed: float | None = None
    misreadings: Mapping[str, str] = field(default_factory=dict)  # name ↦ summary, of each that gives this answer
    case: str | None = None
    stderr: Sequence[str] = ()
    reproduce: str | None = None

    @classmethod
    def of(cls, quantity: Quantity, problem: str, place: Mapping[str, int] | None = None) -> "Failure":
        """A failure that is not a matter of one number."""
        return cls(quantity.name, quantity.title, quantity.line, place or {}, problem)

    def __str__(self) -> str:
        where = [f"{axis} {index}" for axis, index in self.place.items() if axis != "episode"]
        when = [f"episode {self.place['episode']}"] if "episode" in self.place else []
        details = [self.problem]
        details += [f"your value matches a known misreading: {text} ({key})" for key, text in self.misreadings.items()]
        details += [f"stderr: {line}" for line in self.stderr]
        details += [f"reproduce: {self.reproduce}"] if self.reproduce else []
        return "\n  ".join([", ".join([*when, f"{self.line} ({self.title})", *where]), *details])


@dataclass
class Findings:
    """The failures that a series of comparisons found, and the largest errors that it saw, by quantity."""

    failures: list[Failure] = field(default_factory=list)
    errors: dict[str, float] = field(default_factory=dict)

    def compare(
        self,
        quantity: Quantity,
        yours: ArrayLike,
        expected: ArrayLike,
        tolerance: Tolerance,
        axes: Sequence[str] = (),
        place: Mapping[str, int] | None = None,
    ) -> bool:
        """Whether two arrays of one shape agree. If not, the entry furthest beyond its tolerance is recorded."""
        yours, expected = np.asarray(yours, dtype=float), np.asarray(expected, dtype=float)
        error, allowed = abs(yours - expected), tolerance.allowed(expected)
        self.errors[quantity.name] = max(self.errors.get(quantity.name, 0.0), float(error.max()))
        if (error <= allowed).all():
            return True
        with np.errstate(over="ignore", divide="ignore"):
            worst = np.unravel_index(np.where(error <= allowed, 0, error / allowed).argmax(), error.shape)
        given, true, bound = float(yours[worst]), float(expected[worst]), float(allowed[worst])
        where = {**(place or {}), **{axis: int(index) for axis, index in zip(axes, worst, strict=True)}}
        problem = f"yours {given:.12g}, reference {true:.12g}, off by {error[worst]:.2g}, allowed {bound:.2g}"
        self.failures.append(Failure(quantity.name, quantity.title, quantity.line, where, problem, given, true, bound))
        return False

    def compare_layers(
        self,
        quantity: Quantity,
        yours: Layered,
        expected: Layered,
        tolerance: Tolerance,
        axes: Sequence[str] = PAIR_AXES,
        place: Mapping[str, int] | None = None,
    ) -> bool:
        """`compare`, layer by layer, up to the first layer that is wrong."""
        return all(
            self.compare(quantity, given, true, tolerance, axes, {**(place or {}), "layer": h})
            for h, (given, true) in enumerate(zip(yours, expected, strict=True))
        )

    def compare_imaginary(
        self, state: int, candidates: Matrix, gram: Matrix, tolerance: Tolerance, place: Mapping[str, int] | None = None
    ) -> bool:
        """Whether `state` maximises ‖φ‖_{M⁻¹}. Every state that is within the tolerance of the maximum does."""
        norms = uncertainty(candidates, gram)
        best = int(norms.argmax())
        if not 0 <= state < len(norms):
            problem = f"yours is state {state}, but indices count from 0 and the last candidate is {len(norms) - 1}"
        elif norms[best] - norms[state] > tolerance.allowed(norms[best]):
            problem = f"yours is state {state} with ‖φ‖ = {norms[state]:.12g} in M⁻¹, but {best} has {norms[best]:.12g}"
        else:
            return True
        self.failures.append(
            Failure(IMAGINARY.name, IMAGINARY.title, IMAGINARY.line, place or {}, problem, state, best)
        )
        return False
