"""The point of a polyhedron that is nearest to a given one, exactly, by a dual active-set method."""

import numpy as np
from flint import fmpq

from checks.certificates.exact import array_of, matrix_of, rationals
from reference.arrays import Matrix, Vector


class Infeasible(Exception):
    """`ray` ≥ 0 has spread @ ray = 0 and ray·start < 0."""

    def __init__(self, ray: Vector) -> None:
        self.ray = ray


def least_push(spread: Matrix, start: Vector) -> Vector:
    """m ≥ 0 with p = start + spread @ m ≥ 0 and m·p = 0, for a positive semidefinite `spread`.

    Each pass brings the most negative entry of p up to 0 and strictly lowers ½ mᵀ spread m + m·start, so no set of
    active entries comes twice.
    """
    push, point = np.full(len(start), fmpq(0)), start
    active: list[int] = []
    while point[worst := int(point.argmin())] < 0:
        while point[worst] < 0:
            direction = holding(spread, active, rationals(np.eye(len(start))[worst]))
            motion = spread @ direction
            limits = {j: push[j] / -direction[j] for j in active if direction[j] < 0}
            if motion[worst] > 0:
                limits[worst] = -point[worst] / motion[worst]
            if not limits:
                raise Infeasible(direction)
            step = min(limits.values())
            push, point = push + step * direction, point + step * motion
            active = [j for j in active if limits.get(j) != step]
        active.append(worst)
    return push


def holding(spread: Matrix, active: list[int], force: Vector) -> Vector:
    """`force`, plus whatever it takes on the active entries for spread @ force to vanish there."""
    if not active:
        return force
    reaction = matrix_of(spread[np.ix_(active, active)]).solve(matrix_of((spread[active] @ force)[:, None]))
    held = force.copy()
    held[active] -= array_of(reaction)[:, 0]
    return held
