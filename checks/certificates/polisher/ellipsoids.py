"""The distributions in an ellipsoid's image: their forced zeros, an interior point, a chart and their maxima."""

from contextlib import suppress
from functools import cached_property

import numpy as np
from flint import arb_mat, fmpq, fmpq_mat

from checks.certificates.exact import CertificateError, array_of, column_of, dot
from checks.certificates.polisher.charts import Chart, Face
from checks.certificates.polisher.complementarity import Infeasible, block, least_push, positive
from checks.certificates.polisher.equations import identity, row_basis, solutions
from checks.certificates.polisher.slices import Slice, cut, rounded
from checks.certificates.rows import EllipsoidRow
from reference.arrays import Vector
from reference.witness_types import RowWitness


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
                self._exclude(_vector(proof.ray))

    def chart(self) -> Chart:
        """The coordinates are entries of p − center that determine the others."""
        pivots, basis, inverse, plane = *self._coordinates, self.slice
        faces = [Face(j, 1, fmpq(0)) for j in self.row.support if any(basis[j])]
        inside = _vector(plane.spread * self.inside)[pivots]
        return Chart(_vector(plane.center), basis, inside, faces, arb_mat(inverse) / (plane.room or 1))

    def theta(self, distribution: Vector) -> Vector:
        pivots, _, inverse = self._coordinates
        u = inverse * block(column_of(distribution) - self.slice.center, pivots, [0])
        return _vector(self._theta_of(self.slice.origin + block(self.slice.lift, range(len(distribution)), pivots) * u))

    def maximise(self, values: Vector, tolerance: fmpq) -> RowWitness:
        """Rationals grow with every face that binds, so they serve only where the working precision does not."""
        f = column_of(values)
        return self._rounded_maximum(f, tolerance) or self._exact_maximum(f, tolerance)

    def _rounded_maximum(self, values: fmpq_mat, tolerance: fmpq) -> RowWitness | None:
        """Search in balls, retreat into the interior by more than rounding, and restore the equalities exactly."""
        plane, inside, axes = self._balls
        with suppress(CertificateError, Infeasible, ZeroDivisionError, ValueError):  # the balls grew too wide
            if plane.room > 0 and (found := plane.best(arb_mat(values), tolerance / 2)):
                u, pull = found
                share = tolerance / 4 / (1 + sum(map(abs, values.entries())))
                step = axes * plane.z(u + (inside - u) * share)
                offset, projector = self._onto_equalities
                theta = offset + projector * (self.row.ellipsoid.center + column_of(_midpoints(step)))
                witness = self._witness(theta, _midpoints(plane.z(u) / pull))
                if self.row.ceiling(values, witness.multipliers) - dot(self.row.member(witness), values) <= tolerance:
                    return witness
        return None

    def _exact_maximum(self, values: fmpq_mat, tolerance: fmpq) -> RowWitness:
        plane = self.slice
        if plane.room == 0:
            pull = tolerance / (1 + dot(values, plane.spread * values))
            return self._witness(self._theta_of(plane.origin), _vector(plane.z(values * pull) / pull))
        if not (found := plane.best(values, tolerance)):
            raise CertificateError(f"{self.row.place}: the search for the best member did not end")
        u, pull = found
        return self._witness(self._theta_of(plane.z(u)), _vector(plane.z(u) / pull))

    def _witness(self, theta: fmpq_mat, multipliers: Vector) -> RowWitness:
        return RowWitness(_vector(self.row.features * theta), _vector(theta), multipliers, self.exclusions)

    def _find_inside(self) -> fmpq_mat:
        """A u at which no inequality is tight. Raises `Infeasible` with a z that narrows the row, if there is one."""
        plane = self.slice
        try:
            nearest = least_push(plane.spread, plane.center)
        except Infeasible as proof:
            raise Infeasible(plane.lift * proof.ray) from None
        motion = plane.spread * nearest
        point, left = plane.center + motion, plane.room - dot(nearest, motion)
        if left < 0 or (left == 0 and positive(nearest)):
            raise Infeasible(plane.z(nearest))
        tight = [j for j in self.row.support if point[j, 0] == 0]
        if left == 0 or not tight:
            return nearest
        units = block(identity(point.nrows()), range(point.nrows()), tight)
        try:
            away = units * least_push(block(plane.spread, tight, tight), fmpq_mat([[-1] for _ in tight]))
        except Infeasible as proof:
            raise Infeasible(plane.lift * units * proof.ray) from None
        while not self._is_inside(nearest + away):
            away /= 4
        return nearest + away

    def _is_inside(self, u: fmpq_mat) -> bool:
        motion = self.slice.spread * u
        return dot(u, motion) < self.slice.room and tuple(positive(self.slice.center + motion)) == self.row.support

    def _exclude(self, z: Vector) -> None:
        narrowed = self.row.narrowed([z])
        if narrowed.support == self.row.support:
            raise CertificateError(f"{self.row.place}: the working precision cannot tell whether the set is empty")
        self.row = narrowed
        self.exclusions.append(z)

    @cached_property
    def _onto_equalities(self) -> tuple[fmpq_mat, fmpq_mat]:
        """A map of θ that depends on Φ alone, so that its rationals are short."""
        normals, levels = zip(*_equalities(self.row), strict=True)
        return solutions(fmpq_mat([normal.entries() for normal in normals]) * self.row.features, levels)

    @cached_property
    def _balls(self) -> tuple[Slice[arb_mat], arb_mat, arb_mat]:
        """The slice, `inside` and β²M⁻¹Φᵀ, rounded to the working precision."""
        numerators, denominator = self.row.ellipsoid.covariance
        axes = arb_mat(numerators * self.row.features.transpose()) / denominator
        return rounded(self.slice), arb_mat(self.inside), axes

    @cached_property
    def _coordinates(self) -> tuple[list[int], Vector, fmpq_mat]:
        """The entries that determine the others, how they do, and the inverse of their block of the spread."""
        _, projector = self._onto_equalities
        is_a_point = self.slice.room == 0 or self.row.ellipsoid.radius == 0
        motions = self.row.features * (projector * 0 if is_a_point else projector)
        pivots, basis = row_basis(motions.transpose())
        return pivots, array_of(basis.transpose()), block(self.slice.spread, pivots, pivots).inv()

    def _theta_of(self, z: fmpq_mat) -> fmpq_mat:
        numerators, denominator = self.row.ellipsoid.covariance
        return self.row.ellipsoid.center + numerators * (self.row.features.transpose() * z) / denominator


def _equalities(row: EllipsoidRow) -> list[tuple[fmpq_mat, int]]:
    """Σp = 1, and p = 0 outside the support, each as a normal and a level."""
    units = np.eye(row.center.nrows(), dtype=int)
    zeros = [(column_of(unit), 0) for j, unit in enumerate(units) if j not in row.support]
    return [(column_of(units.sum(axis=0)), 1), *zeros]


def _distributions_plane(row: EllipsoidRow) -> Slice[fmpq_mat]:
    plane = Slice(row.center, row.ellipsoid.spread(row.features), fmpq(1), row.center * 0, identity(row.center.nrows()))
    for normal, level in _equalities(row):
        plane = cut(plane, normal, level)
    return plane


def _vector(column: fmpq_mat) -> Vector:
    return np.array(column.entries(), dtype=object)


def _midpoints(column: arb_mat) -> Vector:
    return np.array([entry.fmpq() for entry in column.mid().entries()], dtype=object)
