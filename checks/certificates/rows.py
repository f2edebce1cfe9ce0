"""The checker for one row: its set is the distributions in a region K, and weak duality bounds p·f over it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from flint import fmpq, fmpq_mat

from checks.certificates.exact import CertificateError, array_of, matrix_of, rationals, root_above
from reference.arrays import Matrix, Vector
from reference.witness_types import Pair, RowWitness


@dataclass(frozen=True, eq=False)
class Row(ABC):
    """The distributions over the successors in `support` that are within `slack` of K in every entry."""

    place: str
    support: tuple[int, ...]
    slack: fmpq
    center: Vector

    @abstractmethod
    def extent(self, direction: Vector) -> fmpq:
        """max_{x ∈ K} (x − center)·direction, rounded up."""

    @abstractmethod
    def admits(self, offset: Vector, theta: Vector | None) -> bool:
        """Whether center + offset is shown to be within the slack of K."""

    def member(self, witness: RowWitness) -> Vector:
        """The witness's distribution, scaled to sum to exactly 1. Raises unless that is in the row's set."""
        weights = self._read(witness.distribution)
        held = [j for j, weight in enumerate(weights) if weight != 0]
        if not held or weights.min() < 0 or not set(held) <= set(self.support):
            raise CertificateError(f"{self.place}: the witness is no distribution over the possible successors")
        distribution: Vector = weights / weights.sum()
        if not self.admits(distribution - self.center, witness.theta):
            raise CertificateError(f"{self.place}: the witness lies outside the confidence set")
        return distribution

    def ceiling(self, values: Vector, multipliers: Vector) -> fmpq:
        """Weak duality: p·f = p·(f − y) + p·y ≤ max_j (f − y)_j + max_{x ∈ K} x·y, whatever y is."""
        y = self._read(multipliers)
        largest: fmpq = max(values[j] - y[j] for j in self.support)
        return largest + self._largest_product(y)

    def avoiding(self, successors: Collection[int]) -> Self:
        """The members that give these successors no mass."""
        return replace(self, support=tuple(j for j in self.support if j not in successors))

    def narrowed(self, exclusions: Iterable[Vector]) -> Self:
        """The same set, less the successors that are shown to get no mass. With none left, the set is empty.

        Let p·y ≤ b on the set. If y_j ≥ b for every successor, p cannot afford mass on one with y_j > b.
        """
        row = self
        for y in map(self._read, exclusions):
            bound = self._largest_product(y)
            if all(y[j] >= bound for j in row.support):
                row = row.avoiding([j for j in row.support if y[j] > bound])
        return row

    def _read(self, vector: Vector) -> Vector:
        if vector.shape != self.center.shape:
            raise CertificateError(f"{self.place}: the witness needs one number for each successor")
        return rationals(vector)

    def _largest_product(self, y: Vector) -> fmpq:
        product: fmpq = y @ self.center + self.extent(y) + self.slack * abs(y).sum()
        return product


LayerRows: TypeAlias = dict[Pair, Row]


@dataclass(frozen=True, eq=False)
class BoxRow(Row):
    """K = {x : (x_j − center_j)² ≤ squared_widths_j}."""

    squared_widths: Vector

    def extent(self, direction: Vector) -> fmpq:
        terms = (abs(y) * root_above(square) for y, square in zip(direction, self.squared_widths, strict=True))
        return sum(terms, fmpq(0))

    def admits(self, offset: Vector, theta: Vector | None) -> bool:
        excesses = (abs(x) - self.slack for x in offset)
        return all(x <= 0 or x**2 <= square for x, square in zip(excesses, self.squared_widths, strict=True))


@dataclass(frozen=True, eq=False)
class ExactEllipsoid:
    """C = {θ : (θ − center)ᵀ gram (θ − center) ≤ radius²}, with `center` as a column."""

    center: fmpq_mat
    gram: fmpq_mat
    radius: fmpq


@dataclass(frozen=True, eq=False)
class EllipsoidRow(Row):
    """K = {Φθ : θ ∈ C}, where Φ has a row for each successor. `axes` is β²M⁻¹Φᵀ and `spread` is β²ΦM⁻¹Φᵀ."""

    ellipsoid: ExactEllipsoid
    features: fmpq_mat
    axes: fmpq_mat
    spread: Matrix

    def extent(self, direction: Vector) -> fmpq:
        return root_above(direction @ self.spread @ direction)

    def admits(self, offset: Vector, theta: Vector | None) -> bool:
        if theta is None or theta.shape != (self.features.ncols(),):
            return False
        step = matrix_of(theta[:, None]) - self.ellipsoid.center
        squared_distance = (step.transpose() * self.ellipsoid.gram * step)[0, 0]
        if squared_distance > self.ellipsoid.radius**2:  # rounding may have pushed θ out, so pull it back in
            step *= self.ellipsoid.radius / root_above(squared_distance)
        return bool(abs(offset - array_of(self.features * step)[:, 0]).max() <= self.slack)
