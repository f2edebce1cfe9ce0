"""The witnesses of Comp-UOB, of the mirror step and of an empty set, for `checks.certificates` to verify.

The solvers return the attaining kernels and the potentials. Each row's θ and multipliers are recovered here.
"""

from collections.abc import Sequence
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
class BoxLayer:
    """The bounds of a layer's rows, as [s, a, s']."""

    lower: Array
    upper: Array

    def witnesses(self, best: Array, values: Vector, allowed: Array) -> dict[Pair, RowWitness]:
        y = multipliers.box_multipliers(self.lower, self.upper * allowed, values)
        return {(s, a): RowWitness(best[s, a], None, y[s, a]) for s, a in np.ndindex(best.shape[:2])}

    def exclusions(self, pair: Pair, allowed: Array) -> list[Vector]:
        return multipliers.box_exclusions(self.lower[pair], self.upper[pair], allowed)

    def largest(self, pair: Pair, y: Vector) -> float:
        return float(np.maximum(y * self.lower[pair], y * self.upper[pair]).sum())


class EllipsoidLayer:
    """With θ = θ̂ + βL⁻ᵀw and M = LLᵀ, row (s,a) is center[s, a] + axes[s, a] @ w for ‖w‖ ≤ 1."""

    def __init__(self, phi: Array, ellipsoid: Ellipsoid) -> None:
        gram, size = np.array(ellipsoid.gram, dtype=float), len(ellipsoid.center)
        whitened = ellipsoid.radius * whiten(np.vstack([np.eye(size), phi.reshape(-1, size).astype(float)]), gram)
        self.estimate, self.center = ellipsoid.center, phi @ ellipsoid.center
        self.theta_axes, self.axes = whitened[:size], whitened[size:].reshape(phi.shape)
        self.decomposed_axes = np.linalg.svd(self.axes, full_matrices=False)

    def witnesses(self, best: Array, values: Vector, allowed: Array) -> dict[Pair, RowWitness]:
        w = multipliers.ball_points(self.decomposed_axes, best - self.center)
        y = multipliers.ball_multipliers(self.axes, allowed, values, best, w)
        theta = self.estimate + w @ self.theta_axes.T
        return {(s, a): RowWitness(best[s, a], theta[s, a], y[s, a]) for s, a in np.ndindex(best.shape[:2])}

    def exclusions(self, pair: Pair, allowed: Array) -> list[Vector]:
        return multipliers.ball_exclusions(self.center[pair], self.axes[pair], allowed)

    def largest(self, pair: Pair, y: Vector) -> float:
        return float(y @ self.center[pair] + np.linalg.norm(y @ self.axes[pair]))


class Witnesses:
    """The witnesses of a convex set's answers."""

    def __init__(self, transitions: RectangularSet | BoxSet) -> None:
        self.transitions = transitions
        self.layers: Sequence[BoxLayer | EllipsoidLayer]
        if isinstance(transitions, BoxSet):
            self.possible = [upper > 0 for upper in transitions.upper]
            self.layers = list(map(BoxLayer, transitions.lower, transitions.upper))
        else:
            self.possible = [_possible(phi) for phi in transitions.features]
            self.layers = list(map(EllipsoidLayer, transitions.features, transitions.ellipsoids))

    def of_reach(self, policy: Policy, layer: int, state: int, sense: Sense = LARGEST) -> list[LayerWitness]:
        """Comp-UOB for one state: the witnesses of the layers before it."""
        witnesses: list[LayerWitness] = []

        def best_rows(h: int, values: Vector) -> Array:
            best = self.transitions.best_rows(h, values)
            witnesses.insert(0, self.layers[h].witnesses(best, values, self.possible[h]))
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
        for h in reversed(range(len(self.layers))):
            # A row without mass says nothing about q, so any member will do for it.
            values, has_mass = -potentials[h + 1], projection.log_q[h] > -np.inf
            kernel = np.where(has_mass[..., None], projection.kernel[h], self.transitions.best_rows(h, values))
            allowed, usable = self.possible[h] & alive, log_target[h] > -np.inf
            layer = self.layers[h].witnesses(kernel, values, allowed)
            for pair, witness in layer.items():
                if not has_mass[pair]:
                    proofs = _proofs_of_emptiness(self.layers[h], pair, allowed[pair])
                    layer[pair] = replace(witness, multipliers=0 * values, exclusions=proofs)
                    usable[pair] &= allowed[pair].any() and not proofs
            layers.insert(0, layer)
            alive = np.asarray(usable.any(axis=1))
            idle = alive & ~has_mass.any(axis=1)
            potentials[h][idle] = -values.max() - log_target[h][idle].max(axis=1) - NEGLIGIBLE
        return ProjectionWitness(projection.log_q, potentials, layers)


def emptiness_witness(phi: Matrix, ellipsoid: Ellipsoid) -> list[Vector]:
    """Multipliers that show a row to hold no distribution, in the `rectangular` set or even in the `interval` set."""
    ball, possible = EllipsoidLayer(phi[None, None], ellipsoid), _possible(phi)
    widths = np.linalg.norm(ball.axes, axis=-1)
    box = BoxLayer(ball.center - widths, ball.center + widths)
    return _proofs_of_emptiness(box, (0, 0), possible) or _proofs_of_emptiness(ball, (0, 0), possible)


def _possible(features: Array) -> Array:
    """Which successors have a feature other than 0."""
    return np.asarray(features.any(axis=-1))


def _proofs_of_emptiness(layer: BoxLayer | EllipsoidLayer, pair: Pair, allowed: Array) -> list[Vector]:
    """Each y for which every distribution over the allowed successors has a larger p·y than the region permits."""
    return [
        y
        for y in layer.exclusions(pair, allowed)
        if y[allowed].min(initial=np.inf) - layer.largest(pair, y) > DUST * abs(y).sum()
    ]
