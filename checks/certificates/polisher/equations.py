"""Linear equations in rationals, of any rank."""

from collections.abc import Sequence

from flint import fmpq_mat

from checks.certificates.polisher.complementarity import block


def identity(size: int) -> fmpq_mat:
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def row_basis(matrix: fmpq_mat) -> tuple[list[int], fmpq_mat]:
    """The first columns that determine the others, and the basis of the rows that is the identity on them."""
    echelon, rank = matrix.rref()
    columns = range(matrix.ncols())
    return [next(j for j in columns if echelon[i, j]) for i in range(rank)], block(echelon, range(rank), columns)


def solutions(matrix: fmpq_mat, levels: Sequence[int]) -> tuple[fmpq_mat, fmpq_mat]:
    """x ↦ offset + projector · x maps onto the solutions of matrix · x = levels, and fixes them. There must be one."""
    size = matrix.ncols()
    pivots, basis = row_basis(fmpq_mat([[*row, level] for row, level in zip(matrix.tolist(), levels, strict=True)]))
    placed = block(identity(size), range(size), pivots) * basis
    return block(placed, range(size), [size]), identity(size) - block(placed, range(size), range(size))
