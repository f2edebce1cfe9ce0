"""Solve a small linear system. It is the LAPACK routine that `numpy.linalg.solve` calls, at a third of the overhead."""

from typing import cast

from scipy.linalg.lapack import dgesv

from reference.arrays import Array
from reference.errors import SolverFailure


def solve(matrix: Array, right_side: Array) -> Array:
    """matrix⁻¹ · right_side."""
    _, _, solution, zero_pivot = dgesv(matrix, right_side)
    if zero_pivot:
        raise SolverFailure("a Gram matrix is singular to float64; use a larger ridge")
    return cast(Array, solution)
