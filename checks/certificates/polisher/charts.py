"""What the polisher asks of a row's set, once the successors that can get no mass are gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from flint import arb_mat, fmpq

from checks.certificates.rows import Row
from reference.arrays import Matrix, Vector
from reference.witness_types import RowWitness


@dataclass(frozen=True, eq=False)
class Face:
    """sign · (p[successor] − bound) ≥ 0."""

    successor: int
    sign: int
    bound: fmpq


@dataclass(frozen=True, eq=False)
class Chart:
    """The set in exact coordinates: p = origin + basis @ x, within the faces and, if there is a ball, xᵀ ball x ≤ 1.

    No inequality is tight at `inside`, so the set has as many dimensions as x.
    """

    origin: Vector
    basis: Matrix
    inside: Vector
    faces: Sequence[Face] = ()
    ball: arb_mat | None = None

    def distribution(self, x: Vector) -> Vector:
        return np.asarray(self.origin + self.basis @ x)


class Presolved(Protocol):
    """`row` is what `exclusions` leave of a row. If its support is empty, no method may be called."""

    @property
    def row(self) -> Row: ...

    @property
    def exclusions(self) -> Sequence[Vector]: ...

    def chart(self) -> Chart: ...

    def theta(self, distribution: Vector) -> Vector | None:
        """The θ that gives a member of the set."""

    def maximise(self, values: Vector, tolerance: fmpq) -> RowWitness:
        """A member and multipliers whose bounds on max p·values are about `tolerance` apart."""
