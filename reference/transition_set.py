"""What Algorithm 1 asks of a confidence set of transition functions, however Eq. (3) is read."""

from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from reference.arrays import Kernel, Layered, LogOccupancy, Number, Policy
from reference.violations import ROUNDING

Sense: TypeAlias = Literal[1, -1]
LARGEST: Sense = 1
SMALLEST: Sense = -1


@dataclass(frozen=True, eq=False)
class Reach:
    """An extreme probability of visiting a state, and the transitions into its layer, P_0..P_{h-1}, that attain it."""

    probability: Number
    kernel: Kernel


@dataclass(frozen=True, eq=False)
class Projection:
    """The minimiser of D_F(·, q̃) over Δ(𝒫), with a member of 𝒫 under which it is an occupancy measure.

    For a convex set, `potentials` holds the multipliers v[h][s] of the flow constraints, for h = 0..H:
    ln q(s,a) = ln q̃(s,a) + v(s) − P(·|s,a)·v, and P(·|s,a) minimises P(·|s,a)·v over its row's set.
    """

    log_q: LogOccupancy
    kernel: Kernel
    potentials: Layered | None = None


class TransitionSet(Protocol):
    """A set 𝒫 of transition functions. Building an empty one raises `EmptyConfidenceSet`."""

    def contains(self, kernel: Kernel, tolerance: float = ROUNDING) -> bool:
        """Whether P ∈ 𝒫."""

    def extreme_reach(self, policy: Policy, layer: int, state: int, sense: Sense) -> Reach:
        """The largest or smallest q^{P,π}(s) over P ∈ 𝒫."""

    def project(self, log_target: LogOccupancy) -> Projection:
        """argmin_{q ∈ Δ(𝒫)} D_F(q, q̃), given ln q̃."""
