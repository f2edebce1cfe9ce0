"""An ellipsoid's image K, cut by equalities, and its best point with p ≥ 0. Vectors are columns.

With S = β²ΦM⁻¹Φᵀ, K holds the points center + Sz with zᵀSz ≤ 1, and θ = θ̂ + β²M⁻¹Φᵀz gives each. Such a z
is also, up to its length, the multiplier y for which that point maximises x·y over K.
"""

from dataclasses import dataclass
from typing import Generic

from flint import arb, arb_mat, fmpq, fmpq_mat

from checks.certificates.exact import below, dot
from checks.certificates.polisher.complementarity import Infeasible, Numbers, least_push, positive, reaction

# A pull is found in one try for each change of the active faces, or by bisection of its exponent.
MOST_PULLS = 200


@dataclass(frozen=True, eq=False)
class Slice(Generic[Numbers]):
    """The points center + spread · u with uᵀ spread u ≤ room, whose z is origin + lift · u."""

    center: Numbers
    spread: Numbers
    room: fmpq
    origin: Numbers
    lift: Numbers

    def z(self, u: Numbers) -> Numbers:
        return self.origin + self.lift * u

    def best(self, values: Numbers, tolerance: fmpq) -> tuple[Numbers, fmpq] | None:
        """Pull the centre along `values`, and push it back into p ≥ 0, until the gap (room − ‖u‖²) / pull is small.

        Gives u and the pull, whose multipliers are z / pull, or None if the search does not end. Needs room > 0.
        """
        drift = self.spread * values
        pull, weak, strong = _pull_to_fill(self.room, dot(values, drift), tolerance), fmpq(0), None
        active: list[int] = []
        for _ in range(MOST_PULLS):
            push = least_push(self.spread, self.center + drift * pull, active)
            u, active = values * pull + push, positive(push)
            left = self.room - dot(u, self.spread * u)
            if 0 <= left <= tolerance * pull:
                return u, pull
            weak, strong = (weak, pull) if left < 0 else (pull, strong)
            free = values + reaction(self.spread, active, drift)
            growth = dot(free, drift)  # while the same faces hold, ‖u‖² = constant + growth · pull²
            pull = _pull_to_fill(left + growth * pull**2, growth, tolerance)
            if strong is not None and not weak < pull < strong:
                pull = below(arb(max(weak, tolerance * strong) * strong).sqrt())
        return None


def cut(plane: Slice[fmpq_mat], normal: fmpq_mat, level: int) -> Slice[fmpq_mat]:
    """The part with normal·p = level. Raises `Infeasible`, with a z, if the plane runs alongside."""
    motion, missing, z = plane.spread * normal, level - dot(normal, plane.center), plane.lift * normal
    if (variance := dot(normal, motion)) == 0:
        if missing != 0:
            raise Infeasible(z * missing)
        return plane
    step, share = missing / variance, motion.transpose() / variance
    return Slice(
        plane.center + motion * step,
        plane.spread - motion * share,
        plane.room - step * missing,
        plane.origin + z * step,
        plane.lift - z * share,
    )


def rounded(plane: Slice[fmpq_mat]) -> Slice[arb_mat]:
    return Slice(arb_mat(plane.center), arb_mat(plane.spread), plane.room, arb_mat(plane.origin), arb_mat(plane.lift))


def _pull_to_fill(room: fmpq | arb, growth: fmpq | arb, tolerance: fmpq) -> fmpq:
    """The t with room − growth·t² = ½ tolerance·t, or 0 if there is no room."""
    if not room > 0:
        return fmpq(0)
    half = arb(tolerance) / 2
    return below(2 * room / (half + (half**2 + 4 * arb(growth) * room).sqrt()))
