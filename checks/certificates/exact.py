"""Passage between floats, rationals and balls, with every rounding in a known direction."""

from collections.abc import Callable
from typing import Any, overload

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from reference.arrays import Array, Matrix, Number, Vector
from reference.errors import LsuobError


class CertificateError(LsuobError):
    """A witness does not prove what it should, or none could be found."""


def rational(number: Number) -> fmpq:
    """The exact value of an integer, a Fraction or a finite float."""
    if isinstance(number, fmpq):
        return number
    try:
        return fmpq(*number.as_integer_ratio())
    except (OverflowError, ValueError):
        raise CertificateError(f"a certificate needs finite numbers, not {number}") from None


def rationals(array: Array) -> Array:
    return np.array([rational(x) for x in array.ravel().tolist()], dtype=object).reshape(array.shape)


def matrix_of(array: Matrix) -> fmpq_mat:
    rows, columns = array.shape
    return fmpq_mat(rows, columns, map(rational, array.ravel().tolist()))


def column_of(vector: Vector) -> fmpq_mat:
    return fmpq_mat(len(vector), 1, map(rational, vector.tolist()))


def array_of(matrix: fmpq_mat) -> Matrix:
    return np.array(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


@overload
def dot(left: fmpq_mat, right: fmpq_mat) -> fmpq: ...
@overload
def dot(left: arb_mat, right: arb_mat) -> arb: ...
def dot(left: Any, right: Any) -> Any:
    return (left.transpose() * right)[0, 0]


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
