"""Eq. (3) as printed: one θ ∈ C_h gives every row of layer h. Neither u_k nor Eq. (4) is then a convex program."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from scipy.special import xlogy

from reference.arrays import Array, Features, Kernel, Layered, LogOccupancy, Number, Occupancy, Policy, inner_product
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet, InvalidInput
from reference.layered_mdp import kernel_violations
from reference.occupancy import flow_residuals, mass_residuals, occupancy_measure
from reference.rowwise_sets import BoxSet, RectangularSet
from reference.solvers.branch_and_bound import Program
from reference.solvers.global_search import NODE_LIMIT, Enclosure, minimise_globally
from reference.solvers.slices import Slice, slice_ellipsoid
from reference.transition_set import Projection, Reach, Sense
from reference.values import policy_values
from reference.violations import ROUNDING

LARGEST_FEATURES = 100_000  # descent works on dense matrices; this is far beyond what branch and bound can take
# q ln q is infinitely steep at 0, so no minimiser starves a state. Nor may rounding, since a zero would stay.
LEAST_ENTRY = 1e-15
STRAY_ENTRY = 1e-7  # what SCIP's tolerance may leave of an entry that has to be 0
STEEP = 1e3  # stands for the infinite cost of flow into a state where q̃ is 0; no float has a logarithm this large


@dataclass(frozen=True, eq=False, kw_only=True)
class EnclosedReach(Reach):
    enclosure: Enclosure  # of the extreme probability


@dataclass(frozen=True, eq=False, kw_only=True)
class EnclosedProjection(Projection):
    enclosure: Enclosure  # of the least D_F(q, q̃)


class SharedSet:
    """Eq. (3): P_h = ⟨φ, θ⟩ for one θ ∈ C_h, and each row is a distribution.

    An answer is a global optimum, up to its enclosure. If the search cannot close that, it raises `OpenGap`.
    """

    def __init__(self, features: Features, ellipsoids: Sequence[Ellipsoid], node_limit: int = NODE_LIMIT) -> None:
        if (size := sum(phi.size for phi in features)) > LARGEST_FEATURES:
            raise InvalidInput(f"the shared set takes features of up to {LARGEST_FEATURES:,} numbers, not {size:,}")
        self.features, self.ellipsoids, self.node_limit = features, ellipsoids, node_limit
        self.relaxation = RectangularSet(features, ellipsoids)
        self.layers: list[Slice] = []
        for h, (phi, ellipsoid) in enumerate(zip(features, ellipsoids, strict=True)):
            if (layer := slice_ellipsoid(phi, ellipsoid.center, ellipsoid.gram, ellipsoid.radius)) is None:
                raise EmptyConfidenceSet(h)
            self.layers.append(layer)

    def contains(self, kernel: Kernel, tolerance: float = ROUNDING) -> bool:
        return not kernel_violations(kernel, tolerance) and all(
            ellipsoid.explains(phi.reshape(transition.size, -1), transition.ravel(), tolerance)
            for phi, ellipsoid, transition in zip(self.features, self.ellipsoids, kernel, strict=True)
        )

    def extreme_reach(self, policy: Policy, layer: int, state: int, sense: Sense) -> EnclosedReach:
        relaxed = self.relaxation.extreme_reach(policy, layer, state, sense)
        problem = _Reaching(policy[: layer + 1], state, sense, -sense * relaxed.probability)
        tables, found = minimise_globally(problem, self.layers[:layer], self.node_limit)
        probability, bound = abs(found.upper), -sense * found.lower
        enclosure = Enclosure(min(probability, bound), max(probability, bound), found.nodes)
        enclosure.require_closed(f"the extreme probability of reaching layer {layer}, state {state}")
        return EnclosedReach(probability, [_distributions(rows) for rows in tables], enclosure=enclosure)

    def project(self, log_target: LogOccupancy) -> EnclosedProjection:
        problem = _Projecting(log_target, self.relaxation.project(log_target).log_q)
        tables, enclosure = minimise_globally(problem, self.layers[:-1], self.node_limit)
        if enclosure.lower == inf:
            raise InvalidInput("q is 0 at a state to which every member of the confidence set sends mass")
        enclosure.require_closed("the least divergence in Eq. (4)")
        kernel = problem.kernel_from(tables)
        return EnclosedProjection(problem.under(kernel).log_q, kernel, enclosure=enclosure)


@dataclass(frozen=True, eq=False)
class _Reaching:
    """Section 4.2: minimise ∓q(s) over θ_0..θ_{h-1} and q = q^{P_θ,π}. The last layer of `policy` holds s."""

    policy: Policy
    state: int
    sense: Sense
    bound: float

    @property
    def loss(self) -> list[Array]:
        """The loss whose expectation is ∓q(s)."""
        loss = [np.zeros(pi.shape) for pi in self.policy]
        loss[-1][self.state] = -self.sense
        return loss

    def cost(self, tables: Layered) -> tuple[float, list[Array]]:
        kernel = [*tables, _ending(self.policy[-1])]
        _, values = policy_values(kernel, self.policy, self.loss)
        return float(values[0][0]), _gradient(occupancy_measure(kernel, self.policy), values)

    def formulate(self, program: Program, tables: Layered, incumbent: float) -> Number:
        q = [program.variables(np.zeros((len(pi), 1)), 1) * pi for pi in self.policy]
        _require_occupancy(program, q, tables)
        return inner_product(q, self.loss)


class _Projecting:
    """Eq. (4): minimise D_F(q, q̃) over θ_0..θ_{H-2} and q ∈ Δ(P_θ). `relaxed` is the rectangular set's ln q."""

    def __init__(self, log_target: LogOccupancy, relaxed: LogOccupancy) -> None:
        self.log_target, self.relaxed = log_target, [np.exp(layer) for layer in relaxed]
        self.support = [np.isfinite(layer) for layer in relaxed]  # no member of a smaller set has mass elsewhere
        self.bound = self._divergence(self.relaxed, [xlogy(q, q) for q in self.relaxed])

    def kernel_from(self, tables: Layered) -> list[Array]:
        """The kernel that the tables stand for, with rounding settled in favour of `support`."""
        kernel = []
        for rows, support in zip(tables, self.support[1:], strict=True):
            fed = np.where(rows == 0, 0, np.maximum(rows, LEAST_ENTRY))
            kernel.append(_distributions(np.where(support.any(axis=1), fed, rows * (rows > STRAY_ENTRY))))
        return [*kernel, _ending(self.log_target[-1])]

    def under(self, kernel: Kernel) -> Projection:
        """The minimiser over Δ(P) for one kernel, which is a convex program."""
        return BoxSet(kernel, kernel).project(self.log_target)

    def cost(self, tables: Layered) -> tuple[float, list[Array]]:
        try:
            best = self.under(self.kernel_from(tables))
        except InvalidInput:  # this kernel forces mass on a zero of q̃
            return inf, [np.zeros(rows.shape) for rows in tables]
        q = [np.exp(layer) for layer in best.log_q]
        reached = [np.isfinite(layer).any(axis=1) for layer in best.log_q]
        potentials = [np.where(alive, v, STEEP) for alive, v in zip(reached, best.potentials or (), strict=False)]
        return self._divergence(q, [xlogy(layer, layer) for layer in q]), _gradient(q, potentials)

    def formulate(self, program: Program, tables: Layered, incumbent: float) -> Number:
        # The relaxation is convex, so a better q has D_F(q, relaxed) ≤ incumbent − bound. Apply Pinsker's inequality.
        room = sqrt((incumbent - self.bound) / 2)
        q = [
            program.variables(np.maximum(near - room, 0), np.minimum(near + room, support))
            for near, support in zip(self.relaxed, self.support, strict=True)
        ]
        _require_occupancy(program, q, tables)
        return self._divergence(q, [program.x_log_x(layer) for layer in q])

    def _divergence(self, q: Occupancy, q_log_q: Layered) -> Number:
        """D_F(q, q̃) = Σ q ln q − q ln q̃ − q + q̃, without forming a q̃ that would underflow inside the logarithm."""
        return sum(
            (x_log_x[kept] - x[kept] * (target[kept] + 1)).sum() + np.exp(target).sum()
            for x, x_log_x, target, kept in zip(q, q_log_q, self.log_target, self.support, strict=True)
        )


def _require_occupancy(program: Program, q: Occupancy, kernel: Kernel) -> None:
    """Section 3.1: q ∈ Δ(P)."""
    masses = mass_residuals(q)
    program.require_zero([*masses, *flow_residuals(q, kernel)])
    # These products are implied, and they tighten the linear relaxations.
    program.require_zero(x * mass for w, mass in zip(program.points, masses, strict=False) for x in w)


def _gradient(q: Occupancy, values: Layered) -> list[Array]:
    """∂ cost / ∂P(s'|s,a) = q(s,a) v(s'), where v(s') is the cost of one more unit of mass at s'."""
    return [layer[:, :, None] * values[h + 1] for h, layer in enumerate(q[:-1])]


def _ending(table: Array) -> Array:
    """The transition from the layer of `table` into a single state."""
    return np.ones((*table.shape, 1))


def _distributions(rows: Array) -> Array:
    """Rows without the rounding that made an entry negative or moved a sum off 1."""
    kept = np.maximum(rows, 0)
    return np.asarray(kept / kept.sum(axis=-1, keepdims=True))
