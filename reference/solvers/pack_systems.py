"""Small linear systems whose numbers are packs, so that eight are solved at once."""

from reference.solvers.compilation import inlined
from reference.solvers.packs import Packs

# Four packs fill half of AVX2's registers. A matrix's rows need room for the columns that round them up to a block.
BLOCK = 4


@inlined
def whole_blocks(columns: int) -> int:
    """The room that so many columns need."""
    return (columns + BLOCK - 1) // BLOCK * BLOCK


@inlined
def add_combination(target: Packs, weights: Packs, rows: Packs, first: int, end: int, columns: int) -> None:
    """target[c] += Σ_i weights[i] · rows[i, c], for first ≤ i < end. Columns past `columns` may be spoilt."""
    for block in range((columns + BLOCK - 1) // BLOCK):
        c = block * BLOCK
        w, x, y, z = target[c], target[c + 1], target[c + 2], target[c + 3]
        for i in range(first, end):
            w += weights[i] * rows[i, c]
            x += weights[i] * rows[i, c + 1]
            y += weights[i] * rows[i, c + 2]
            z += weights[i] * rows[i, c + 3]
        target[c], target[c + 1], target[c + 2], target[c + 3] = w, x, y, z


@inlined
def solve_in_place(matrix: Packs, right_sides: Packs, size: int, columns: int) -> None:
    """Replace right_sides by matrix⁻¹ · right_sides, and `matrix` by its negated LU factors. There is no pivoting."""
    for k in range(size):
        for above in range(k):
            factor = matrix[k, above]
            matrix[k, above] = -factor
            for c in range(above + 1, size):
                matrix[k, c] += factor * matrix[above, c]
        add_combination(right_sides[k], matrix[k], right_sides, 0, k, columns)
        reciprocal = 1 / matrix[k, k]
        for c in range(k + 1, size):
            matrix[k, c] *= -reciprocal
        for c in range(columns):
            right_sides[k, c] *= reciprocal
    for k in range(size - 2, -1, -1):
        add_combination(right_sides[k], matrix[k], right_sides, k + 1, size, columns)
