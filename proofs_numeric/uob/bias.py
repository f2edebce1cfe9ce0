"""Line 13's estimator does not overestimate a loss in expectation."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import sympy
import z3

from proofs_numeric.context import Context
from proofs_numeric.inequalities import z3_proof
from proofs_numeric.occupancy.identities import paths_from
from proofs_numeric.outcome import Outcome
from proofs_numeric.symbolic import on_every_shape, symbolic_kernel, symbolic_policy, symbolic_tables
from reference.arrays import Array, Loss, Number
from reference.layered_mdp import Shape
from reference.loss_estimator import estimate_loss
from reference.occupancy import occupancy_measure
from reference.trajectory import Trajectory

Estimator: TypeAlias = Callable[[Shape, Trajectory, Sequence[Number], Number], Loss]


def subtracting_gamma(shape: Shape, trajectory: Trajectory, upper_bounds: Sequence[Number], gamma: Number) -> Loss:
    return estimate_loss(shape, trajectory, upper_bounds, -gamma)


def halving_the_bound(shape: Shape, trajectory: Trajectory, upper_bounds: Sequence[Number], gamma: Number) -> Loss:
    return estimate_loss(shape, trajectory, [u / 2 for u in upper_bounds], gamma)


def check_mean(context: Context, estimator: Estimator = estimate_loss) -> Outcome:
    """u is written as w − γ for a free w, which loses nothing and keeps the denominators short."""
    gamma = sympy.Symbol("gamma", positive=True)

    def differences(shape: Shape) -> list[Array]:
        kernel, policy = symbolic_kernel("P", shape), symbolic_policy("pi", shape)
        loss, weights = symbolic_tables("l", shape), symbolic_tables("w", shape)
        unexplained = [q * x / w for q, x, w in zip(occupancy_measure(kernel, policy), loss, weights, strict=True)]
        for action in range(shape.actions):
            for path, chance in paths_from(kernel, policy, 0, (0, action)):
                states, actions = zip(*path, strict=True)
                trajectory = Trajectory((*states, 0), actions, tuple(loss[h][pair] for h, pair in enumerate(path)))
                estimate = estimator(
                    shape, trajectory, [weights[h][pair] - gamma for h, pair in enumerate(path)], gamma
                )
                for layer, entries in zip(unexplained, estimate, strict=True):
                    layer -= policy[0][0, action] * chance * entries
        return unexplained

    return on_every_shape(differences, "The expectation enumerates all trajectories.")


def check_optimism(context: Context, estimator: Estimator = estimate_loss) -> Outcome:
    loss, q, u, gamma = z3.Reals("loss q u gamma")
    (table,) = estimator(Shape((1, 1), 1), Trajectory((0, 0), (0,), (loss,)), [u], gamma)
    mean = q * table[0, 0]
    given = [loss >= 0, q >= 0, q <= u, gamma > 0]
    return z3_proof(given, z3.And(mean >= 0, mean <= loss), "For all real ℓ ≥ 0, 0 ≤ q ≤ u and γ > 0, by z3.")
