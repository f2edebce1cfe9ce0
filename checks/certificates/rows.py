"""The checker for one row: its set is the distributions in a region K, and weak duality bounds p·f over it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from checks.certificates.exact import CertificateError, column_of, dot, root_above
from reference.arrays import Vector
from reference.witness_types import Pair, RowWitness


@dataclass(frozen=True, eq=False)
class Row(ABC):
    """The distributions over the successors in `support` that are within `slack` of K in every entry.

    Vectors are flint's columns, whose arithmetic is exact and takes one call.
    """

    place: str
    support: tuple[int, ...]
    slack: fmpq
    center: fmpq_mat

    @abstractmethod
    def extent(self, direction: fmpq_mat) -> fmpq:
        """max_{x ∈ K} (x − center)·direction, rounded up."""

    @abstractmethod
    def admits(self, offset: fmpq_mat, theta: Vector | None) -> bool:
        """Whether center + offset is shown to be within the slack of K."""

    def member(self, witness: RowWitness) -> fmpq_mat:
        """The witness's distribution, scaled to sum to exactly 1. Raises unless that is in the row's set."""
        weights, _ = self._read(witness.distribution).numer_denom()
        held = {j: weight for j, weight in enumerate(weights.entries()) if weight}
        if not held or min(held.values()) < 0 or not set(held) <= set(self.support):
            raise CertificateError(f"{self.place}: the witness is no distribution over the possible successors")
        distribution = fmpq_mat(weights) / sum(held.values())
        if not self.admits(distribution - self.center, witness.theta):
            raise CertificateError(f"{self.place}: the witness lies outside the confidence set")
        return distribution

    def ceiling(self, values: fmpq_mat, multipliers: Vector) -> fmpq:
        """Weak duality: p·f = p·(f − y) + p·y ≤ max_j (f − y)_j + max_{x ∈ K} x·y, whatever y is."""
        y = self._read(multipliers)
        rest, denominator = (values - y).numer_denom()
        return fmpq(max(rest[j, 0] for j in self.support), denominator) + self._largest_product(y)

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
            if all(y[j, 0] >= bound for j in row.support):
                row = row.avoiding([j for j in row.support if y[j, 0] > bound])
        return row

    def _read(self, vector: Vector) -> fmpq_mat:
        if vector.shape != (self.center.nrows(),):
            raise CertificateError(f"{self.place}: the witness needs one number for each successor")
        return column_of(vector)

    def _largest_product(self, y: fmpq_mat) -> fmpq:
        return dot(y, self.center) + self.extent(y) + self.slack * _norm(y, sum)


LayerRows: TypeAlias = dict[Pair, Row]


@dataclass(frozen=True, eq=False)
class BoxRow(Row):
    """K = {x : (x_j − center_j)² ≤ squared_widths_j}."""

    squared_widths: Vector

    def extent(self, direction: fmpq_mat) -> fmpq:
        terms = zip(direction.entries(), self.squared_widths, strict=True)
        return sum((abs(y) * root_above(square) for y, square in terms if y), fmpq(0))

    def admits(self, offset: fmpq_mat, theta: Vector | None) -> bool:
        excesses = (abs(x) - self.slack for x in offset.entries())
        return all(x <= 0 or x**2 <= square for x, square in zip(excesses, self.squared_widths, strict=True))


@dataclass(frozen=True, eq=False)
class ExactEllipsoid:
    """C = {θ : (θ − center)ᵀ gram (θ − center) ≤ radius²}."""

    center: fmpq_mat
    gram: fmpq_mat
    radius: fmpq

    def spread(self, features: fmpq_mat) -> fmpq_mat:
        """β²ΦM⁻¹Φᵀ, for any Φ."""
        numerators, denominator = self.covariance
        return features * numerators * features.transpose() / denominator

    @cached_property
    def covariance(self) -> tuple[fmpz_mat, fmpz]:
        """β²M⁻¹ over one denominator, which is long, so that a product is reduced only once."""
        return (self.gram.inv() * self.radius**2).numer_denom()


@dataclass(frozen=True, eq=False)
class EllipsoidRow(Row):
    """K = {Φθ : θ ∈ C}, where Φ has a row for each successor."""

    ellipsoid: ExactEllipsoid
    features: fmpq_mat

    def extent(self, direction: fmpq_mat) -> fmpq:
        return root_above(self.ellipsoid.spread(direction.transpose() * self.features)[0, 0])

    def admits(self, offset: fmpq_mat, theta: Vector | None) -> bool:
        if theta is None or theta.shape != (self.features.ncols(),):
            return False
        step = column_of(theta) - self.ellipsoid.center
        squared_distance = dot(step, self.ellipsoid.gram * step)
        if squared_distance > self.ellipsoid.radius**2:  # rounding may have pushed θ out, so pull it back in
            step *= self.ellipsoid.radius / root_above(squared_distance)
        return _norm(offset - self.features * step, max) <= self.slack


def _norm(vector: fmpq_mat, combined: Callable[[Iterable[fmpz]], fmpz | int]) -> fmpq:
    """The `sum` or the `max` of the entries' sizes."""
    numerators, denominator = vector.numer_denom()
    return fmpq(combined(map(abs, numerators.entries())), denominator)
