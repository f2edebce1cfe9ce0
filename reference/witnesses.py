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
            self.possible = [phi.any(axis=-1) for phi in transitions.features]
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
            usable = log_target[h] > -np.inf
            layers.insert(0, layer := {})
            for pair, row in self.rows[h].items():
                allowed = self.possible[h][pair] & alive
                layer[pair] = row.witness(projection.kernel[h][pair], -potentials[h + 1], allowed)
                if (allowed != self.possible[h][pair]).any():
                    layer[pair] = replace(layer[pair], exclusions=row.exclusions(allowed))
                    usable[pair] &= not projection.kernel[h][pair][~alive].any()
            alive = usable.any(axis=1)
            idle = alive & (projection.log_q[h].max(axis=1) == -np.inf)
            for pair in layer:
                if idle[pair[0]]:
                    layer[pair] = replace(layer[pair], multipliers=np.zeros(len(potentials[h + 1])))
            potentials[h][idle] = potentials[h + 1].min() - log_target[h][idle].max(axis=1) - NEGLIGIBLE
        return ProjectionWitness(projection.log_q, potentials, layers)


def emptiness_witness(phi: Matrix, ellipsoid: Ellipsoid) -> list[Vector]:
    """Multipliers, of which one shows that a row holds no distribution, in the `rectangular` or the `interval` set."""
    row, possible = EllipsoidRow(phi, ellipsoid), phi.any(axis=-1)
    widths = np.linalg.norm(row.axes, axis=1)
    return row.exclusions(possible) + BoxRow(row.center - widths, row.center + widths).exclusions(possible)
