"""Passage between floats, rationals and balls, with every rounding in a known direction."""

from collections.abc import Callable
from math import inf

import numpy as np
from flint import arb, fmpq, fmpq_mat

from reference.arrays import Array, Matrix, Number
from reference.errors import LsuobError


class CertificateError(LsuobError):
    """A witness does not prove what it should, or none could be found."""


def rational(number: Number) -> fmpq:
    """The exact value of an integer, a Fraction or a finite float."""
    if isinstance(number, fmpq):
        return number
    if not -inf < number < inf:
        raise CertificateError(f"a certificate needs finite numbers, not {number}")
    return fmpq(*number.as_integer_ratio())


def rationals(array: Array) -> Array:
    return np.array([rational(x) for x in array.ravel().tolist()], dtype=object).reshape(array.shape)


def matrix_of(array: Matrix) -> fmpq_mat:
    rows, columns = array.shape
    return fmpq_mat(rows, columns, rationals(array).flat)


def array_of(matrix: fmpq_mat) -> Matrix:
    return np.array(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def above(number: arb | fmpq) -> fmpq:
    """A rational of the working precision that is not less than `number`."""
    return arb(number).upper().fmpq()


def below(number: arb | fmpq) -> fmpq:
    return arb(number).lower().fmpq()


def root_above(square: fmpq) -> fmpq:
    """√square if that is rational, and otherwise a little more."""
    return _root(square, above)


def root_below(square: fmpq) -> fmpq:
    return _root(square, below)


def _root(square: fmpq, rounded: Callable[[arb], fmpq]) -> fmpq:
    if square.p.is_square() and square.q.is_square():
        return fmpq(square.p.isqrt(), square.q.isqrt())
    return rounded(arb(square).sqrt())
