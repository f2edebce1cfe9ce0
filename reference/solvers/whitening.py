"""Coordinates in which an ellipsoid is a ball."""

from math import sqrt

from reference.arrays import Array
from reference.errors import SolverFailure
from reference.solvers.compilation import compiled, in_place, inner
from reference.solvers.dense import add_multiple, aligned_zeros, assign, dot
from reference.solvers.packs import Packs, packed

# A Cholesky factor loses about as many digits as the largest gram[i, i] · gram⁻¹[i, i] has: a condition number that
# is blind to the scale of each coordinate. Past this one, the digits are won back.
WELL_CONDITIONED = 1e3
# Veltkamp's constant 2²⁷ + 1 splits a float64 into two halves whose products are exact.
SPLITTER = 134217729.0


def whiten(vectors: Array, gram: Array) -> Array:
    """Map each row x to L⁻¹x, for an L with LLᵀ = gram. The length of the result is ‖x‖ in the norm of gram⁻¹."""
    return whiten_padded(vectors, gram)[:, : len(gram)]


@compiled
def whiten_padded(vectors: Array, gram: Array) -> Array:
    """The same, with columns of zeros up to a whole pack, like every matrix that the functions below return."""
    inverse, condition = _inverse_factor(gram), 0.0
    for i in range(len(gram)):
        condition = max(condition, gram[i, i] * dot(packed(inverse)[i], packed(inverse)[i], len(gram)))
    if condition <= WELL_CONDITIONED:
        return _product(vectors, inverse)
    # In the rough coordinates the matrix is nearly the identity, provided that no digit is lost on the way there.
    remainder = _accurate_product(_transposed(_accurate_product(gram, inverse)), inverse)
    return _product(_accurate_product(vectors, inverse), _inverse_factor(remainder))


@inner
def _inverse_factor(gram: Array) -> Array:
    """L⁻ᵀ for the lower Cholesky factor L."""
    size = len(gram)
    factor, inverse = aligned_zeros(size, size), aligned_zeros(size, size)
    lower, inverted = packed(factor), packed(inverse)
    for i in range(size):
        inverse[i, i] = 1
        for j in range(i):
            factor[i, j] = (gram[i, j] - dot(lower[i], lower[j], j)) / factor[j, j]
            add_multiple(inverted[i], -factor[i, j], inverted[j], j + 1)
        pivot = gram[i, i] - dot(lower[i], lower[i], i)
        if not pivot > 0:
            raise SolverFailure("a Gram matrix is singular to float64; use a larger ridge")
        factor[i, i] = sqrt(pivot)
        assign(inverted[i], 1 / factor[i, i], inverted[i], i + 1)
    return _transposed(inverse)


@inner
def _transposed(square: Array) -> Array:
    result = aligned_zeros(len(square), len(square))
    for i in range(len(square)):
        for j in range(len(square)):
            result[i, j] = square[j, i]
    return result


@inner
def _product(left: Array, square: Array) -> Array:
    """left · square. The zeros of `left` cost nothing, and one-hot features have little else."""
    result = aligned_zeros(len(left), len(square))
    _add_product(packed(result), left, packed(square))
    return result


@in_place
def _add_product(target: Packs, left: Array, square: Packs) -> None:
    for i in range(len(left)):
        for k in range(len(square)):
            if left[i, k] != 0:
                add_multiple(target[i], left[i, k], square[k], len(square))


@inner
def _accurate_product(left: Array, square: Array) -> Array:
    """left · square as if in twice the precision: the algorithm Dot2 of Ogita, Rump and Oishi (2005)."""
    result = aligned_zeros(len(left), len(square))
    columns, sums = packed(square), packed(result)
    for i in range(len(left)):
        for p in range(columns.shape[1]):
            total = lost = 0.0
            for k in range(len(square)):
                if left[i, k] != 0:
                    x, y, before = left[i, k], columns[k, p], total
                    x_high, y_high = SPLITTER * x - (SPLITTER * x - x), SPLITTER * y - (SPLITTER * y - y)
                    x_low, y_low, term = x - x_high, y - y_high, x * y
                    total = before + term
                    in_product = x_low * y_low - (((term - x_high * y_high) - x_low * y_high) - x_high * y_low)
                    in_sum = (before - (total - (total - before))) + (term - (total - before))
                    lost += in_product + in_sum
            sums[i, p] = total + lost
    return result
