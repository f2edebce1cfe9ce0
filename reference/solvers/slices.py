"""The images of an ellipsoid that are tables of distributions, and local descent over a product of such sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod, sqrt

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import NonlinearConstraint, minimize, nnls

from reference.arrays import Array, Matrix, Vector
from reference.solvers.tolerances import DUST, EMPTINESS

# Row sums that agree to float32 precision are one equation. Read as several, their rounding would pin the point down.
SAME_SUM = 1e-6
# How far below 0 an entry may be when a member is sought, so that rounding cannot empty a set that has no interior.
FACE_SLACK = EMPTINESS / 10
OFF_LIMITS = 1e9  # an infinite cost, in a form from which the line search can back off
DESCENT_STEPS = 200  # descent takes about twenty, and nothing relies on its having converged


@dataclass(frozen=True, eq=False)
class Slice:
    """The tables `center + axes @ w` that are not negative and have ‖weights · w‖ ≤ 1. Their rows sum to 1."""

    center: Array
    axes: Array
    weights: Vector

    def table(self, w: Vector) -> Array:
        return np.asarray(self.center + self.axes @ w)

    @cached_property
    def faces(self) -> tuple[Matrix, Vector]:
        """(G, c) such that the entries that depend on w are Gw + c."""
        moving = self.axes.any(axis=-1)
        return self.axes[moving], self.center[moving]

    @property
    def extent(self) -> Vector:
        """A bound on |w|: the ball's, or the one that follows from orthogonal axes and entries in [0, 1]."""
        slopes, offsets = self.faces
        by_entries = np.maximum(abs(offsets), abs(1 - offsets)) @ abs(slopes) / (slopes**2).sum(axis=0)
        return np.asarray(np.minimum(1 / self.weights, by_entries))

    @cached_property
    def innermost(self) -> Vector:
        """The w with the least ‖weights · w‖ that respects the faces. Not a number if there is none."""
        slopes, offsets = self.faces
        return _shortest(slopes / self.weights, offsets) / self.weights

    def member_near(self, w: Vector) -> Vector:
        """Move w onto the faces that it violates, then toward `innermost` until it is in the ball."""
        slopes, offsets = self.faces
        step = w + _shortest(slopes, slopes @ w + offsets) - self.innermost
        start, direction = self.weights * self.innermost, self.weights * step
        if np.linalg.norm(start + direction) <= 1:
            return np.asarray(self.innermost + step)
        room, along, length = 1 - start @ start, start @ direction, direction @ direction
        if not (room > 0 and length > 0):
            return self.innermost
        return np.asarray(self.innermost + step * (sqrt(along**2 + length * room) - along) / length)


def slice_ellipsoid(images: Array, center: Vector, gram: Matrix, radius: float) -> Slice | None:
    """{images @ x : ‖x − center‖_gram ≤ radius}, cut down to tables whose rows are distributions. None if empty."""
    sums = images.sum(axis=-2).reshape(-1, len(center))
    left, lengths, right = np.linalg.svd(sums, full_matrices=len(sums) < len(center))
    rank = int((lengths > SAME_SUM * lengths[0]).sum())
    point = center + right[:rank].T @ (left[:, :rank].T @ (1 - sums @ center) / lengths[:rank])
    if abs(sums @ point - 1).max() > SAME_SUM:
        return None

    # In these directions the sums stay as they are, and the ellipsoid is a ball.
    free = right[rank:].T
    directions = np.linalg.solve(np.linalg.cholesky(free.T @ gram @ free), free.T).T
    offset = point - center - directions @ (directions.T @ gram @ (point - center))
    distance = sqrt(offset @ gram @ offset)
    if distance > radius + EMPTINESS * sqrt(gram.max()):
        return None
    axes = images @ directions * sqrt(max(radius**2 - distance**2, 0))
    found = Slice(images @ (center + offset), *_principal_axes(axes))
    in_ball = np.linalg.norm(found.weights * found.innermost) <= 1 + EMPTINESS
    return found if in_ball and found.table(found.innermost).min() >= -EMPTINESS else None


def tables_at(slices: Sequence[Slice], points: Sequence[Vector]) -> list[Array]:
    return [piece.table(w) for piece, w in zip(slices, points, strict=True)]


def descend(
    cost: Callable[[Sequence[Array]], tuple[float, Sequence[Array]]], slices: Sequence[Slice], start: Sequence[Vector]
) -> list[Vector]:
    """A member of each slice near a local minimum of `cost`, which maps tables to a value and its gradient in them."""
    cuts = np.cumsum([len(w) for w in start])
    if not any(len(w) for w in start):
        return list(start)
    slopes = block_diag(*(piece.faces[0] for piece in slices))
    offsets = np.concatenate([piece.faces[1] for piece in slices])
    squares = block_diag(*(piece.weights**2 for piece in slices))

    def cost_and_gradient(x: Vector) -> tuple[float, Vector]:
        value, gradients = cost(tables_at(slices, np.split(x, cuts[:-1])))
        chain = [
            np.tensordot(gradient, piece.axes, gradient.ndim) for gradient, piece in zip(gradients, slices, strict=True)
        ]
        return min(value, OFF_LIMITS), np.concatenate(chain)

    end = minimize(
        cost_and_gradient,
        np.concatenate(start),
        jac=True,
        method="SLSQP",
        constraints=NonlinearConstraint(
            lambda x: np.concatenate([slopes @ x + offsets, 1 - squares @ x**2]),
            lb=0,
            ub=np.inf,
            jac=lambda x: np.vstack([slopes, -2 * squares * x]),
        ),
        options={"ftol": float(np.finfo(float).eps), "maxiter": DESCENT_STEPS},
    )
    return [piece.member_near(w) for piece, w in zip(slices, np.split(end.x, cuts[:-1]), strict=True)]


def _principal_axes(axes: Array) -> tuple[Array, Vector]:
    """Orthogonal axes and weights for the same ellipsoid. No axis is longer than 1, which keeps w well scaled."""
    _, lengths, rotation = np.linalg.svd(axes.reshape(prod(axes.shape[:-1]), axes.shape[-1]), full_matrices=False)
    kept = lengths > DUST * lengths.max(initial=1)
    weights = 1 / np.maximum(lengths[kept], 1)
    principal = axes @ rotation[kept].T * weights
    return np.where(abs(principal) > DUST, principal, 0), weights


def _shortest(slopes: Matrix, offsets: Vector) -> Vector:
    """argmin ‖x‖ subject to slopes @ x + offsets ≥ 0, by Lawson and Hanson's reduction to NNLS."""
    if offsets.min(initial=0) >= -FACE_SLACK:
        return np.zeros(slopes.shape[1])
    system = np.column_stack([slopes, -offsets - FACE_SLACK]).T / np.linalg.norm(slopes, axis=1)
    target = np.eye(len(system))[-1]
    residual = system @ nnls(system, target)[0] - target
    return np.asarray(-residual[:-1] / (residual[-1] or np.nan))
