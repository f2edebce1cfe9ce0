"""Section 4.2: the optimistically biased loss estimator."""

from collections.abc import Sequence

import numpy as np

from reference.arrays import Array, Number
from reference.layered_mdp import Shape
from reference.trajectory import Trajectory


def estimate_loss(shape: Shape, trajectory: Trajectory, upper_bounds: Sequence[Number], gamma: Number) -> list[Array]:
    """Line 13: ℓ̂(s,a) = ℓ(s,a) / (u(s,a) + γ) · 1{(s,a) was visited}. `upper_bounds` holds u at the visited pairs."""
    estimate = []
    for table, pair, loss, u in zip(shape.tables, trajectory.pairs, trajectory.losses, upper_bounds, strict=True):
        visited = loss / (u + gamma)
        estimate.append(np.zeros(table, dtype=float if isinstance(visited, float) else object))
        estimate[-1][pair] = visited
    return estimate
