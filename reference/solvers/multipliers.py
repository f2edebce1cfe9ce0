"""Recover the multipliers of one row's program, max p·values over the distributions in a ball's image or in a box.

Any multipliers give a valid bound, so an error here can loosen a certificate but never falsify it. `allowed` marks
the entries of p that may be positive. The image of a ball is center + axes @ w with ‖w‖ ≤ 1.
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


def ball_point(center: Vector, axes: Matrix, point: Vector) -> Vector:
    """A w in the unit ball with center + axes @ w as near to `point` as damped least squares brings it."""
    left, lengths, right = np.linalg.svd(axes, full_matrices=False)
    candidates = (lengths / (lengths**2 + DAMPINGS[:, None]) * ((point - center) @ left)) @ right
    candidates /= np.maximum(1, np.linalg.norm(candidates, axis=1, keepdims=True))
    errors = abs(center + candidates @ axes.T - point).max(axis=1)
    return np.asarray(candidates[errors <= errors.min() + EQUALLY_NEAR][-1])


def ball_multipliers(axes: Matrix, allowed: Array, values: Vector, best: Vector, w: Vector) -> Vector:
    """y = values + μ + ν1 with axesᵀy = ρw, μ·best = 0 and ρ(1 − ‖w‖) = 0, for μ, ρ ≥ 0, by least squares."""
    normals, bounds = _constraints(allowed)
    values = np.where(allowed, values - values @ best, 0)
    length = float(np.linalg.norm(w))
    stationarity = np.column_stack([axes.T @ normals.T, -w])
    complementarity = np.append(abs(normals @ best - bounds), abs(1 - length) * length)
    system = np.vstack([stationarity, np.diag(complementarity + MULTIPLIER_COST)])
    weights, _ = nnls(system, np.append(-axes.T @ values, np.zeros(len(complementarity))))
    return np.asarray(values + weights[:-1] @ normals)


def ball_exclusions(center: Vector, axes: Matrix, allowed: Array) -> list[Vector]:
    """Farkas multipliers, from the least ‖w‖ that gives a distribution (Lawson and Hanson's least distance method)."""
    normals, bounds = _constraints(allowed)
    system = np.column_stack([normals @ axes, bounds - normals @ center]).T
    weights, _ = nnls(system, np.eye(len(system))[-1])
    return [weights @ normals]


def box_multipliers(lower: Vector, upper: Vector, values: Vector) -> Vector:
    """y = values − the value of the entry that the greedy filling ends on. `lower` ≥ 0; exact numbers work too."""
    order = (-values).argsort(kind="stable")
    filled = lower.sum() + np.cumsum((upper - lower)[order])
    y = values - values[order[np.count_nonzero(filled[:-1] < 1)]]
    return np.asarray(np.where((lower > 0) | ((y > 0) & (upper > 0)), y, 0))  # p ≥ 0 alone holds the others down


def box_exclusions(lower: Vector, upper: Vector, allowed: Array) -> list[Vector]:
    """Multipliers for each way in which bounds can squeeze out an entry or all distributions."""
    units = np.eye(len(allowed))
    return [*units[upper <= 0], *-units[~allowed & (lower > 0)], -1.0 * (lower > 0), 1.0 * (allowed & (upper > 0))]


def _constraints(allowed: Array) -> tuple[Matrix, Vector]:
    """The distributions as normals @ p ≥ bounds, with each equality as two inequalities."""
    units, ones = np.eye(len(allowed)), np.ones(len(allowed))
    normals = np.vstack([units, -units[~allowed], ones, -ones])
    return normals, np.append(np.zeros(len(normals) - 2), [1, -1])
