"""The witnesses of Comp-UOB, of the mirror step and of an empty set, for `checks.certificates` to verify.

The solvers return the attaining kernels and the potentials. Each row's θ and multipliers are recovered here.
"""

from dataclasses import dataclass, replace

import numpy as np

from reference.arrays import Array, LogOccupancy, Matrix, Policy, Vector
from reference.ellipsoid import Ellipsoid
from reference.errors import InvalidInput
from reference.rowwise_sets import BoxSet, RectangularSet
from reference.solvers import multipliers
from reference.solvers.tolerances import DUST
from reference.solvers.whitening import whiten
from reference.transition_set import LARGEST, Projection, Sense
from reference.upper_occupancy import comp_uob
from reference.witness_types import LayerWitness, Pair, ProjectionWitness, RowWitness

# A state without mass gets a potential that leaves each of its terms of the dual below exp(−NEGLIGIBLE), or 1e-15.
NEGLIGIBLE = 35.0


@dataclass(frozen=True, eq=False)
class BoxRow:
    lower: Vector
    upper: Vector

    def witness(self, best: Vector, values: Vector, allowed: Array) -> RowWitness:
        return RowWitness(best, None, multipliers.box_multipliers(self.lower, self.upper * allowed, values))

    def exclusions(self, allowed: Array) -> list[Vector]:
        return multipliers.box_exclusions(self.lower, self.upper, allowed)

    def largest(self, y: Vector) -> float:
        return float(np.maximum(y * self.lower, y * self.upper).sum())


class EllipsoidRow:
    """With θ = θ̂ + βL⁻ᵀw and M = LLᵀ, the row is center + axes @ w for ‖w‖ ≤ 1."""

    def __init__(self, phi: Matrix, ellipsoid: Ellipsoid) -> None:
        gram, size = np.array(ellipsoid.gram, dtype=float), len(ellipsoid.center)
        whitened = ellipsoid.radius * whiten(np.vstack([np.eye(size), phi.astype(float)]), gram)
        self.estimate, self.center = ellipsoid.center, phi @ ellipsoid.center
        self.theta_axes, self.axes = whitened[:size], whitened[size:]

    def witness(self, best: Vector, values: Vector, allowed: Array) -> RowWitness:
        w = multipliers.ball_point(self.center, self.axes, best)
        y = multipliers.ball_multipliers(self.axes, allowed, values, best, w)
        return RowWitness(best, self.estimate + self.theta_axes @ w, y)

    def exclusions(self, allowed: Array) -> list[Vector]:
        return multipliers.ball_exclusions(self.center, self.axes, allowed)

    def largest(self, y: Vector) -> float:
        return float(y @ self.center + np.linalg.norm(y @ self.axes))


class Witnesses:
    """The witnesses of a convex set's answers."""

    def __init__(self, transitions: RectangularSet | BoxSet) -> None:
        self.transitions = transitions
        self.rows: list[dict[Pair, BoxRow | EllipsoidRow]]
        if isinstance(transitions, BoxSet):
            self.possible = [upper > 0 for upper in transitions.upper]
            self.rows = [
                {(s, a): BoxRow(lower[s, a], upper[s, a]) for s, a in np.ndindex(lower.shape[:2])}
                for lower, upper in zip(transitions.lower, transitions.upper, strict=True)
            ]
        else:
            self.possible = [_possible(phi) for phi in transitions.features]
            self.rows = [
                {(s, a): EllipsoidRow(phi[s, a], ellipsoid) for s, a in np.ndindex(phi.shape[:2])}
                for phi, ellipsoid in zip(transitions.features, transitions.ellipsoids, strict=True)
            ]

    def of_reach(self, policy: Policy, layer: int, state: int, sense: Sense = LARGEST) -> list[LayerWitness]:
        """Comp-UOB for one state: the witnesses of the layers before it."""
        witnesses: list[LayerWitness] = []

        def best_rows(h: int, values: Vector) -> Array:
            best, possible = self.transitions.best_rows(h, values), self.possible[h]
            witnesses.insert(0, {at: row.witness(best[at], values, possible[at]) for at, row in self.rows[h].items()})
            return best

        comp_uob(policy, layer, state, best_rows, sense)
        return witnesses

    def of_projection(self, log_target: LogOccupancy, projection: Projection) -> ProjectionWitness:
        """A state without mass is a dead end, which rows must avoid, or out of reach, whatever its potential is."""
        if projection.potentials is None:
            raise InvalidInput("only a projection onto a convex set has potentials")
        potentials = [np.array(layer, dtype=float) for layer in projection.potentials]
        layers: list[LayerWitness] = []
        alive = np.ones(1, dtype=bool)
        for h in reversed(range(len(self.rows))):
            # A row without mass says nothing about q, so any member will do for it.
            values, has_mass = -potentials[h + 1], projection.log_q[h] > -np.inf
            kernel = np.where(has_mass[..., None], projection.kernel[h], self.transitions.best_rows(h, values))
            allowed, usable = self.possible[h] & alive, log_target[h] > -np.inf
            layer = {}
            for pair, row in self.rows[h].items():
                layer[pair] = row.witness(kernel[pair], values, allowed[pair])
                if not has_mass[pair]:
                    proofs = _proofs_of_emptiness(row, allowed[pair])
                    layer[pair] = replace(layer[pair], multipliers=0 * values, exclusions=proofs)
                    usable[pair] &= allowed[pair].any() and not proofs
            layers.insert(0, layer)
            alive = np.asarray(usable.any(axis=1))
            idle = alive & ~has_mass.any(axis=1)
            potentials[h][idle] = -values.max() - log_target[h][idle].max(axis=1) - NEGLIGIBLE
        return ProjectionWitness(projection.log_q, potentials, layers)


def emptiness_witness(phi: Matrix, ellipsoid: Ellipsoid) -> list[Vector]:
    """Multipliers that show a row to hold no distribution, in the `rectangular` set or even in the `interval` set."""
    row, possible = EllipsoidRow(phi, ellipsoid), _possible(phi)
    widths = np.linalg.norm(row.axes, axis=1)
    box = BoxRow(row.center - widths, row.center + widths)
    return _proofs_of_emptiness(box, possible) or _proofs_of_emptiness(row, possible)


def _possible(features: Array) -> Array:
    """Which successors have a feature other than 0."""
    return np.asarray(features.any(axis=-1))


def _proofs_of_emptiness(row: BoxRow | EllipsoidRow, allowed: Array) -> list[Vector]:
    """Each y for which every distribution over the allowed successors has a larger p·y than the region permits."""
    return [y for y in row.exclusions(allowed) if y[allowed].min(initial=np.inf) - row.largest(y) > DUST * abs(y).sum()]
