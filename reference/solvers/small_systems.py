"""The LAPACK routines that `numpy.linalg` calls for small matrices, at a third of its overhead."""

from math import fsum, inf, log
from typing import cast

from scipy.linalg.lapack import dgesv, dgetrf

from reference.arrays import Array
from reference.errors import SolverFailure


def solve(matrix: Array, right_side: Array) -> Array:
    """matrix⁻¹ · right_side."""
    _, _, solution, zero_pivot = dgesv(matrix, right_side)
    if zero_pivot:
        raise SolverFailure("a Gram matrix is singular to float64; use a larger ridge")
    return cast(Array, solution)


def log_det(matrix: Array) -> float:
    """ln |det matrix|."""
    factors, _, zero_pivot = dgetrf(matrix)
    return -inf if zero_pivot else fsum(map(log, map(abs, factors.diagonal().tolist())))
