"""The distributions in an ellipsoid's image, in rationals.

With S the row's spread, K holds the points center + Sz with zᵀSz ≤ 1, and θ = θ̂ + β²M⁻¹Φᵀz gives each. Such a z
is also, up to its length, the multiplier y for which that point maximises x·y over K.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from checks.certificates.exact import CertificateError, array_of, below, matrix_of, rationals
from checks.certificates.polisher.charts import Chart, Face
from checks.certificates.polisher.complementarity import Infeasible, holding, least_push
from checks.certificates.rows import EllipsoidRow
from reference.arrays import Matrix, Vector
from reference.witness_types import RowWitness

# A pull is found in one try for each change of the active faces, or by bisection of its exponent.
MOST_PULLS = 200


@dataclass(frozen=True, eq=False)
class Slice:
    """K, cut by equalities: the points center + spread @ u with uᵀ spread u ≤ room, whose z is origin + lift @ u."""

    center: Vector
    spread: Matrix
    room: fmpq
    origin: Vector
    lift: Matrix

    def cut(self, normal: Vector, level: int) -> "Slice":
        """The part with normal·p = level. Raises `Infeasible`, with a z, if the plane runs alongside."""
        motion, missing, z = self.spread @ normal, level - normal @ self.center, self.lift @ normal
        if (variance := normal @ motion) == 0:
            if missing != 0:
                raise Infeasible(z * missing)
            return self
        step, share = missing / variance, motion / variance
        return Slice(
            self.center + step * motion,
            self.spread - np.outer(motion, share),
            self.room - step * missing,
            self.origin + step * z,
            self.lift - np.outer(z, share),
        )

    def push(self, start: Vector) -> Vector:
        """`least_push`, with a z in place of the ray."""
        try:
            return least_push(self.spread, start)
        except Infeasible as proof:
            raise Infeasible(self.lift @ proof.ray) from None


class PresolvedEllipsoid:
    def __init__(self, row: EllipsoidRow) -> None:
        self.row = row
        self.exclusions: list[Vector] = []
        while self.row.support:
            try:
                self.slice = _distributions_plane(self.row)
                self.inside = self._find_inside()
                return
            except Infeasible as proof:
                self._exclude(proof.ray)

    def chart(self) -> Chart:
        """The coordinates are entries of p − center that determine the others."""
        pivots, inverse, plane = *self._coordinates, self.slice
        basis = plane.spread[:, pivots] @ inverse
        faces = [Face(j, 1, fmpq(0)) for j in self.row.support if (basis[j] != 0).any()]
        return Chart(plane.center, basis, (plane.spread @ self.inside)[pivots], faces, inverse / (plane.room or 1))

    def theta(self, distribution: Vector) -> Vector:
        pivots, inverse = self._coordinates
        u = inverse @ (distribution - self.slice.center)[pivots]
        return self._theta_of(self.slice.origin + self.slice.lift[:, pivots] @ u)

    def maximise(self, values: Vector, tolerance: fmpq) -> RowWitness:
        """Pull the centre along `values`, and push it back into p ≥ 0. Then the gap is (room − ‖u‖²) / pull."""
        plane = self.slice
        drift = plane.spread @ values
        if plane.room == 0:
            z = plane.origin + (pull := tolerance / (1 + values @ drift)) * (plane.lift @ values)
            return RowWitness(plane.center, self._theta_of(plane.origin), z / pull, self.exclusions)
        pull, weak, strong = _pull_to_fill(plane.room, values @ drift, tolerance), fmpq(0), None
        for _ in range(MOST_PULLS):
            push = plane.push(plane.center + pull * drift)
            u = pull * values + push
            motion = plane.spread @ u
            left = plane.room - u @ motion
            if 0 <= left <= tolerance * pull:
                z = plane.origin + plane.lift @ u
                return RowWitness(plane.center + motion, self._theta_of(z), z / pull, self.exclusions)
            weak, strong = (weak, pull) if left < 0 else (pull, strong)
            free = holding(plane.spread, np.flatnonzero(push > 0).tolist(), values)
            growth = free @ drift  # while the same faces hold, ‖u‖² = constant + growth · pull²
            pull = _pull_to_fill(left + growth * pull**2, growth, tolerance)
            if strong is not None and not weak < pull < strong:
                pull = below(arb(max(weak, tolerance * strong) * strong).sqrt())
        raise CertificateError(f"{self.row.place}: the search for the best member did not end")

    def _find_inside(self) -> Vector:
        """A u at which no inequality is tight. Raises `Infeasible` with a z that narrows the row, if there is one."""
        plane = self.slice
        nearest = plane.push(plane.center)
        point = plane.center + plane.spread @ nearest
        left = plane.room - nearest @ plane.spread @ nearest
        if left < 0 or (left == 0 and (nearest > 0).any()):
            raise Infeasible(plane.origin + plane.lift @ nearest)
        tight = [j for j in self.row.support if point[j] == 0]
        if left == 0 or not tight:
            return nearest
        away = np.full(len(point), fmpq(0))
        try:
            away[tight] = least_push(plane.spread[np.ix_(tight, tight)], np.full(len(tight), fmpq(-1)))
        except Infeasible as proof:
            away[tight] = proof.ray
            raise Infeasible(plane.lift @ away) from None
        while not self._is_inside(nearest + away):
            away /= 4
        return np.asarray(nearest + away)

    def _is_inside(self, u: Vector) -> bool:
        motion = self.slice.spread @ u
        return bool(u @ motion < self.slice.room and (self.slice.center + motion)[list(self.row.support)].min() > 0)

    def _exclude(self, z: Vector) -> None:
        narrowed = self.row.narrowed([z])
        if narrowed.support == self.row.support:
            raise CertificateError(f"{self.row.place}: the working precision cannot tell whether the set is empty")
        self.row = narrowed
        self.exclusions.append(z)

    @cached_property
    def _coordinates(self) -> tuple[list[int], Matrix]:
        """Entries whose rows of the spread are a basis, and the inverse of their block."""
        echelon, rank = matrix_of(self.slice.spread).rref()
        pivots = (array_of(echelon)[:rank] != 0).argmax(axis=1).tolist() if self.slice.room > 0 else []
        return pivots, array_of(matrix_of(self.slice.spread[np.ix_(pivots, pivots)]).inv())

    def _theta_of(self, z: Vector) -> Vector:
        return array_of(self.row.ellipsoid.center + self.row.axes * matrix_of(z[:, None]))[:, 0]


def _distributions_plane(row: EllipsoidRow) -> Slice:
    """K, cut by Σp = 1 and by p = 0 outside the support."""
    units = rationals(np.eye(len(row.center)))
    plane = Slice(row.center, row.spread, fmpq(1), 0 * units[0], units).cut(units.sum(axis=0), 1)
    for j in sorted(set(range(len(units))) - set(row.support)):
        plane = plane.cut(units[j], 0)
    return plane


def _pull_to_fill(room: fmpq, growth: fmpq, tolerance: fmpq) -> fmpq:
    """The t with room − growth·t² = ½ tolerance·t, or 0 if there is no room."""
    if room <= 0:
        return fmpq(0)
    half = arb(tolerance) / 2
    return below(2 * room / (half + (half**2 + 4 * arb(growth) * room).sqrt()))
