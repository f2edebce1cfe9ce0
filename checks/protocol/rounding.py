"""Undo the rounding of an MDP that was saved as float32, or with seven digits.

A confidence set keeps only exact distributions. So a row that misses 1 by 1e-7 can empty it, many episodes later.
"""

import numpy as np

from reference.arrays import Array, Features, Layered, Vector
from reference.linear_mixture import LinearMixtureMDP, definition1_violations, least_norm_bound

FILE_ROUNDING = 1e-6  # eight units in the last place of a float32 near 1
FLOAT64_ROUNDING = 1e-13  # what the solvers take in their stride. An MDP that is this exact is kept bit for bit


def without_rounding(features: Features, theta: Layered, norm_bound: float) -> LinearMixtureMDP:
    """An MDP that meets Definition 1, close to one that meets it within FILE_ROUNDING."""
    if not definition1_violations(features, theta, norm_bound, FLOAT64_ROUNDING):
        return LinearMixtureMDP(features, theta, norm_bound)
    layers = [_repaired_layer(phi, theta_h) for phi, theta_h in zip(features, theta, strict=True)]
    features, theta = zip(*layers, strict=True)
    return LinearMixtureMDP(list(features), list(theta), max(norm_bound, least_norm_bound(theta)))


def _repaired_layer(phi: Array, theta: Vector) -> tuple[Array, Vector]:
    """Scaling, rather than adding, keeps zeros zero and proportional features proportional."""
    phi = _with_agreeing_sums(phi, theta)
    phi = phi - np.minimum(phi @ theta, 0)[..., None] * theta / (theta @ theta)  # no probability is negative
    phi = phi / (phi @ theta).sum(axis=2)[:, :, None, None]  # each row sums to 1
    longest = max(1.0, float(np.linalg.norm(phi, axis=-1).max()))
    return phi / longest, theta * longest


def _with_agreeing_sums(phi: Array, theta: Vector) -> Array:
    """Restore the rank of the sums Σ_{s'} φ(s'|s,a).

    Each row asks ⟨Σφ, θ⟩ = 1. In a mixture of kernels these are all one equation. Rounding makes d equations of it,
    and the `shared` set, which asks them all of one θ, would shrink to θ* alone.
    """
    sums = phi.sum(axis=2).reshape(-1, len(theta))
    _, lengths, directions = np.linalg.svd(sums, full_matrices=False)
    noise = directions[lengths < FILE_ROUNDING * lengths[0]]
    excess = (sums @ noise.T @ noise).reshape(*phi.shape[:2], 1, -1)
    if abs(excess).max() <= FLOAT64_ROUNDING * lengths[0] or abs(excess @ theta).max() > FILE_ROUNDING:
        return phi  # there is no noise, or what looks like it is a short feature with a long θ
    shares = np.where(phi.any(axis=2, keepdims=True), abs(phi), abs(phi @ theta)[..., None])
    return np.asarray(phi - excess * shares / shares.sum(axis=2, keepdims=True))
