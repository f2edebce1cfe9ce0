"""What proves an answer of Comp-UOB or of the mirror step. The numbers are floats or exact rationals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from reference.arrays import Layered, LogOccupancy, Vector

Pair: TypeAlias = tuple[int, int]  # (s, a)


@dataclass(frozen=True, eq=False)
class RowWitness:
    """Both sides of max p·f, over the distributions p in a row's region K, an ellipsoid or a box.

    The maximum is at least `distribution`·f, and at most max_j (f − y)_j + max_{x ∈ K} x·y for y = `multipliers`.
    Each of the `exclusions` is a y for f = 0, meant to show that some successors, or all, can get no mass.
    """

    distribution: Vector
    theta: Vector | None  # the member of the ellipsoid that gives the distribution; a box needs none
    multipliers: Vector
    exclusions: Sequence[Vector] = ()


LayerWitness: TypeAlias = Mapping[Pair, RowWitness]


@dataclass(frozen=True, eq=False)
class ProjectionWitness:
    """The claimed ln q, the potentials v[h][s] for h = 0..H, and each row's witness for f = −v[h+1]."""

    log_q: LogOccupancy
    potentials: Layered
    rows: Sequence[LayerWitness]
