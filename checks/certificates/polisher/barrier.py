"""One row of a primal-dual interior-point method, on multiprecision floats: balls whose radii are dropped."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from flint import arb, arb_mat

from checks.certificates.exact import dot, matrix_of
from checks.certificates.polisher.charts import Chart
from reference.arrays import Vector

# A blocked step goes at least this share of the way to the boundary, and more as it nears a full step.
LEAST_SHARE = 0.9
# A point is on the path if each slack × multiplier is within this factor of its aim.
CENTRAL = 2


def column(entries: Iterable[arb]) -> arb_mat:
    return arb_mat([[entry] for entry in entries])


def flat(matrix: arb_mat) -> Vector:
    return np.array(matrix.mid().entries(), dtype=object)


class Barrier:
    """A chart's matrices. The inequalities are its faces and then, if it has one, the ball."""

    def __init__(self, chart: Chart) -> None:
        self.chart, self.size = chart, chart.basis.shape[1]
        self.origin, self.basis = arb_mat(matrix_of(chart.origin[:, None])), arb_mat(matrix_of(chart.basis))
        self.normals = [arb(face.sign * entry) for face in chart.faces for entry in chart.basis[face.successor]]
        self.ball = chart.ball if self.size else None
        self.bounds = [(face.successor, face.sign, arb(face.bound)) for face in chart.faces]

    def face_slacks(self, distribution: Vector) -> list[arb]:
        return [(sign * (distribution[j] - bound)).mid() for j, sign, bound in self.bounds]


@dataclass(frozen=True, eq=False)
class Point:
    """A point x strictly inside a row's faces, and a positive multiplier for each inequality.

    x may cross the ball: its slack is taken to be `overshoot` more than it is, until a later step makes that good.
    A straight step that had to stay inside could go only about √slack along the surface, and would jam there.
    """

    barrier: Barrier
    x: arb_mat
    duals: Vector
    overshoot: arb = field(default_factory=arb)

    @cached_property
    def distribution(self) -> Vector:
        return flat(self.barrier.origin + self.barrier.basis * self.x)

    @cached_property
    def slacks(self) -> Vector:
        slacks, ball = self.barrier.face_slacks(self.distribution), self.barrier.ball
        if ball is not None:
            slacks.append((1 - dot(self.x, ball * self.x) + self.overshoot).mid())
        return np.array(slacks, dtype=object)

    def is_central(self, products: Vector) -> bool:
        inside = CENTRAL * self.overshoot < self.slacks[-1]
        return inside and all(1 / CENTRAL < float(share) < CENTRAL for share in self.slacks * self.duals / products)


class Linearised:
    """Newton's method for min p·costs with slack × multiplier = `products`, as a function of a change in the costs."""

    def __init__(self, point: Point, costs: Vector, products: Vector) -> None:
        self.point, self.products = point, products
        barrier, transposed = point.barrier, point.barrier.basis.transpose()
        normals = barrier.normals + ([] if barrier.ball is None else (barrier.ball * point.x * -2).entries())
        self.normals = arb_mat(len(products), barrier.size, normals)
        stiffness = np.repeat(point.duals / point.slacks, barrier.size) * np.array(normals, dtype=object)
        self.hessian = self.normals.transpose() * arb_mat(len(products), barrier.size, stiffness.tolist())
        if barrier.ball is not None:
            self.hessian += barrier.ball * (2 * point.duals[-1])
        pressures = products / point.slacks
        pressures[-1] += point.duals[-1] * point.overshoot / point.slacks[-1]
        force = self.normals.transpose() * column(pressures) - transposed * column(costs)
        self.drift = self.hessian.solve(force, algorithm="approx")

    @cached_property
    def response(self) -> arb_mat:
        """x moves by drift − response · (the change in the costs)."""
        return self.hessian.solve(self.point.barrier.basis.transpose(), algorithm="approx")

    def step(self, change: Vector | None = None) -> "Step":
        point = self.point
        move = self.drift if change is None else (self.drift - self.response * column(change)).mid()
        opening = flat(self.normals * move)
        opening[-1] -= point.overshoot
        dual_move = (self.products - point.duals * opening) / point.slacks - point.duals
        rates = (*(-opening / point.slacks), *(-dual_move / point.duals))
        return Step(point, move, dual_move, max(rate.mid() for rate in rates))


@dataclass(frozen=True, eq=False)
class Step:
    """Newton's step from a point. A slack or a multiplier reaches 0 after 1/`urgency` of it, if that is positive."""

    point: Point
    move: arb_mat
    dual_move: Vector
    urgency: arb

    def taken(self, length: arb) -> Point:
        point, move = self.point, self.move * length
        duals = np.array([dual.mid() for dual in point.duals + length * self.dual_move], dtype=object)
        bending = 0 if point.barrier.ball is None else dot(move, point.barrier.ball * move)
        return Point(point.barrier, (point.x + move).mid(), duals, ((1 - length) * point.overshoot + bending).mid())


def step_length(urgency: arb) -> arb:
    """Stop short of the boundary by as much as a full step would overshoot it, so that slacks fall quadratically."""
    if urgency < 1:
        return arb(1)
    return (max(arb(LEAST_SHARE), (1 / urgency).mid()) / urgency).mid()
