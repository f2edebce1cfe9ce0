"""Coordinates in which an ellipsoid is a ball."""

from math import sqrt

import numpy as np

from reference.arrays import Array
from reference.errors import SolverFailure
from reference.solvers.compilation import compiled, inner
from reference.solvers.dense import add_multiple, assign, dot

# A Cholesky factor loses as many digits as the condition number has. Past this one, they are won back.
WELL_CONDITIONED = 1e4
# Veltkamp's constant 2²⁷ + 1 splits a float64 into two halves whose products are exact.
SPLITTER = 134217729.0


@compiled
def whiten(vectors: Array, gram: Array) -> Array:
    """Map each row x to L⁻¹x, for an L with LLᵀ = gram. The length of the result is ‖x‖ in the norm of gram⁻¹."""
    size = len(gram)
    inverse = _inverse_factor(gram)
    condition = 0.0
    for i in range(size):
        condition = max(condition, gram[i, i])
    if condition * dot(inverse.ravel(), inverse.ravel(), size * size) <= WELL_CONDITIONED:
        return _product(vectors, inverse)
    # In the rough coordinates the matrix is nearly the identity, provided that no digit is lost on the way there.
    remainder = _accurate_product(inverse, _accurate_product(inverse, gram))
    return _product(_accurate_product(vectors, inverse), _inverse_factor(remainder))


@inner
def _inverse_factor(gram: Array) -> Array:
    """L⁻¹ for the lower Cholesky factor L."""
    size = len(gram)
    factor, inverse = np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        inverse[i, i] = 1
        for j in range(i):
            factor[i, j] = (gram[i, j] - dot(factor[i], factor[j], j)) / factor[j, j]
            add_multiple(inverse[i], -factor[i, j], inverse[j], j + 1)
        pivot = gram[i, i] - dot(factor[i], factor[i], i)
        if not pivot > 0:
            raise SolverFailure("a Gram matrix is singular to float64; use a larger ridge")
        factor[i, i] = sqrt(pivot)
        assign(inverse[i], 1 / factor[i, i], inverse[i], i + 1)
    return inverse


@inner
def _product(left: Array, triangle: Array) -> Array:
    """left · triangleᵀ, for a lower triangle."""
    result = np.zeros((len(left), len(triangle)))
    for i in range(len(left)):
        for j in range(len(triangle)):
            result[i, j] = dot(left[i], triangle[j], j + 1)
    return result


@inner
def _accurate_product(left: Array, right: Array) -> Array:
    """left · rightᵀ as if in twice the precision: the algorithm Dot2 of Ogita, Rump and Oishi (2005)."""
    result = np.zeros((len(left), len(right)))
    for i in range(len(left)):
        for j in range(len(right)):
            total = lost = 0.0
            for k in range(left.shape[1]):
                x, y = left[i, k], right[j, k]
                x_high, y_high = SPLITTER * x - (SPLITTER * x - x), SPLITTER * y - (SPLITTER * y - y)
                x_low, y_low, term = x - x_high, y - y_high, x * y
                lost += x_low * y_low - (((term - x_high * y_high) - x_low * y_high) - x_high * y_low)
                before, total = total, total + term
                lost += (before - (total - (total - before))) + (term - (total - before))
            result[i, j] = total + lost
    return result
