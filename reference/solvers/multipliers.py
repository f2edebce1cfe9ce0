"""Recover the multipliers of one row's program, max p·values over the distributions in a ball's image or in a box.

Any multipliers give a valid bound, so an error here can loosen a certificate but never falsify it. `allowed` marks
the entries of p that may be positive. The image of a ball is center + axes @ w with ‖w‖ ≤ 1. Where a
parameter is an `Array`, its leading axes may run over many rows, which share `values`.
"""

import numpy as np
from scipy.optimize import nnls

from reference.arrays import Array, Matrix, Vector

# From an axis as short as rounding to one of length 1, times the error that p may have along it.
DAMPINGS = np.logspace(-32, -8, 25)
# Among fits that differ by rounding, the most damped has not strayed along an axis that is itself only rounding.
EQUALLY_NEAR = 1e-15
# A multiplier costs its size times the certificate's slack, so one that only feeds on rounding must not be chosen.
MULTIPLIER_COST = 1e-12


def ball_points(decomposed_axes: tuple[Array, Array, Array], offsets: Array) -> Array:
    """A w in the unit ball with axes @ w as near to `offsets` as damped least squares brings it, from the axes' SVD."""
    left, lengths, right = decomposed_axes
    lengths, offsets = lengths[..., None, :], offsets[..., None, :]
    candidates = lengths / (lengths**2 + DAMPINGS[:, None]) * (offsets @ left)
    candidates /= np.maximum(1, np.sqrt(np.vecdot(candidates, candidates)))[..., None]
    errors = abs((candidates * lengths) @ left.mT - offsets).max(axis=-1)
    near = errors <= errors.min(axis=-1, keepdims=True) + EQUALLY_NEAR
    most_damped = (near * DAMPINGS).argmax(axis=-1)
    return np.asarray(np.take_along_axis(candidates, most_damped[..., None, None], axis=-2) @ right)[..., 0, :]


def ball_multipliers(axes: Array, allowed: Array, values: Vector, best: Array, w: Array) -> Array:
    """y = values + μ + ν1 with axesᵀy = ρw, μ·best = 0 and ρ(1 − ‖w‖) = 0, for μ, ρ ≥ 0, by least squares."""
    normals, bounds = _constraints(allowed)
    centred = np.where(allowed, values - (best @ values)[..., None], 0)
    length = np.linalg.norm(w, axis=-1, keepdims=True)
    stationarity = np.concatenate([(normals @ axes).mT, -w[..., None]], axis=-1)
    slacks = np.concatenate([np.vecdot(normals, best[..., None, :]) - bounds, (1 - length) * length], axis=-1)
    complementarity = (abs(slacks) + MULTIPLIER_COST)[..., None] * np.eye(slacks.shape[-1])
    systems = np.concatenate([stationarity, complementarity], axis=-2)
    aims = np.concatenate([-np.vecdot(axes.mT, centred[..., None, :]), np.zeros_like(slacks)], axis=-1)
    weights = np.empty_like(slacks)
    for row in np.ndindex(slacks.shape[:-1]):
        weights[row], _ = nnls(systems[row], aims[row])
    return np.asarray(centred + np.vecdot(normals.mT, weights[..., None, :-1]))


def ball_exclusions(center: Vector, axes: Matrix, allowed: Array) -> list[Vector]:
    """Farkas multipliers, from the least ‖w‖ that gives a distribution (Lawson and Hanson's least distance method)."""
    normals, bounds = _constraints(allowed)
    system = np.column_stack([normals @ axes, bounds - normals @ center]).T
    weights, _ = nnls(system, np.eye(len(system))[-1])
    return [weights @ normals]


def box_multipliers(lower: Array, upper: Array, values: Vector) -> Array:
    """y = values − the value of the entry that the greedy filling ends on. `lower` ≥ 0; exact numbers work too."""
    order = (-values).argsort(kind="stable")
    filled = lower.sum(axis=-1, keepdims=True) + np.cumsum((upper - lower)[..., order], axis=-1)
    y = values - values[order[(filled[..., :-1] < 1).sum(axis=-1, keepdims=True)]]
    return np.asarray(np.where((lower > 0) | ((y > 0) & (upper > 0)), y, 0))  # p ≥ 0 alone holds the others down


def box_exclusions(lower: Vector, upper: Vector, allowed: Array) -> list[Vector]:
    """Multipliers for each way in which bounds can squeeze out an entry or all distributions."""
    units = np.eye(len(allowed))
    return [*units[upper <= 0], *-units[~allowed & (lower > 0)], -1.0 * (lower > 0), 1.0 * (allowed & (upper > 0))]


def _constraints(allowed: Array) -> tuple[Array, Vector]:
    """The distributions as normals @ p ≥ bounds, with each equality as two inequalities.

    Rows have the same number of constraints: where only others bar an entry, the normal is 0.
    """
    units, ones = np.eye(allowed.shape[-1]), np.ones((1, allowed.shape[-1]))
    ever_barred = ~allowed.reshape(-1, len(units)).all(axis=0)
    normals = np.vstack([units, -units[ever_barred], ones, -ones]) * np.ones_like(allowed)[..., None, :]
    normals[..., len(units) : -2, :] *= ~allowed[..., None, :]
    return normals, np.append(np.zeros(normals.shape[-2] - 2), [1, -1])
