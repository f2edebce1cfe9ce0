"""The point of a polyhedron that is nearest to a given one, by a dual active-set method.

It is exact on rationals. On balls, a number that cannot be told from 0 counts as 0. Vectors are columns.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from flint import arb_mat, fmpq_mat

Numbers = TypeVar("Numbers", fmpq_mat, arb_mat)


class Infeasible(Exception):
    """`ray` ≥ 0 has spread · ray = 0 and ray·start < 0."""

    def __init__(self, ray: Any) -> None:
        self.ray = ray


def least_push(spread: Numbers, start: Numbers, guess: Sequence[int] = ()) -> Numbers:
    """m ≥ 0 with p = start + spread · m ≥ 0 and m·p = 0, for a positive semidefinite `spread`.

    Each pass brings the most negative entry of p up to 0 and strictly lowers ½ mᵀ spread m + m·start, so no set of
    active entries comes twice. `guess` is where an earlier push with the same `spread` was positive.
    """
    active = sorted(guess)
    while (kept := positive(push := reaction(spread, active, start))) != active:
        active = kept
    point = start + spread * push
    while negative := {j: entry for j, entry in enumerate(point.entries()) if entry < 0}:
        worst = min(negative, key=negative.__getitem__)
        force = type(start)(start.nrows(), 1)
        force[worst, 0] = 1
        active.append(worst)
        stop = None
        while stop != worst:
            direction = force + reaction(spread, active[:-1], spread * force)
            motion = spread * direction
            limits = {j: push[j, 0] / -direction[j, 0] for j in active if direction[j, 0] < 0}
            if motion[worst, 0] > 0:
                limits[worst] = -point[worst, 0] / motion[worst, 0]
            if not limits:
                raise Infeasible(direction)
            stop = min(limits, key=limits.__getitem__)
            push, point = push + direction * limits[stop], point + motion * limits[stop]
            if stop != worst:
                active.remove(stop)
    return push


def reaction(spread: Numbers, active: Sequence[int], point: Numbers) -> Numbers:
    """The m on the active entries for which point + spread · m vanishes there."""
    push = type(point)(point.nrows(), 1)
    if active:
        sizes = block(spread, active, active).solve(block(point, active, [0]))
        for j, size in zip(active, sizes.entries(), strict=True):
            push[j, 0] = -size
    return push


def block(matrix: Numbers, rows: Sequence[int], columns: Sequence[int]) -> Numbers:
    return type(matrix)(len(rows), len(columns), [matrix[i, j] for i in rows for j in columns])


def positive(vector: Numbers) -> list[int]:
    return [j for j, entry in enumerate(vector.entries()) if entry > 0]
