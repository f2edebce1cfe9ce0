"""Bring the rows of one layer into the common form, from an ellipsoid or from intervals."""

from math import sqrt

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import compiled, in_place
from reference.solvers.dense import add_multiple, assign, clear, dot, norm
from reference.solvers.presolve import Draft, add_face, begin, close_face, finish, new_draft
from reference.solvers.row_sets import FEEDS_NOTHING, RowSets
from reference.solvers.tolerances import EMPTINESS
from reference.solvers.whitening import whiten

NONE_EMPTY = -1


@compiled
def add_ellipsoid_rows(sets: RowSets, layer: int, vectors: Array, center: Array, gram: Array, radius: float) -> int:
    """Row r holds the distributions vectors[r] @ x with x in the ellipsoid. Returns the first empty row, if any."""
    rows, successors, size = vectors.shape
    # The sum of a row's vectors is whitened as one more vector: summing afterwards would lose it to cancellation.
    extended = np.zeros((rows * (successors + 1), size))
    for r in range(rows):
        _copy_with_sum(vectors[r], extended[r * (successors + 1) :])
    axes = whiten(extended, gram)

    draft = new_draft(successors, successors, size)
    for r in range(rows):
        begin(draft, size)
        for j in range(successors + 1):
            i, is_sum = r * (successors + 1) + j, j == successors
            scale = radius * norm(axes[i], size)
            for k in range(size):
                scale += abs(extended[i, k] * center[k])
            if scale > 0 or is_sum:
                add_face(draft, j, dot(extended[i], center, size) - is_sum, radius, axes[i], scale + is_sum)
        if not _finish_on_simplex(draft, sets, sets.first_state[layer] * sets.actions + r):
            return r
    return NONE_EMPTY


@compiled
def add_box_rows(sets: RowSets, layer: int, lower: Array, upper: Array) -> int:
    """Row r holds the distributions between lower[r] and upper[r]. Returns the first empty row, if any."""
    rows, successors = lower.shape
    draft = new_draft(successors, 2 * successors, successors)
    axis, widths = np.zeros(successors), np.zeros(successors)
    for r in range(rows):
        spare, size = 1.0, 0
        for j in range(successors):
            spare -= lower[r, j]
            size += upper[r, j] > lower[r, j]
        begin(draft, size)
        assign(draft.fixed, 1.0, lower[r], successors)
        # The box is drawn as a cube of half the ball's diameter, so that the ball never binds.
        stretch, excess, k = sqrt(size), -spare, 0
        for j in range(successors):
            if upper[r, j] > lower[r, j]:
                clear(axis, size)
                axis[k] = widths[k] = width = min(upper[r, j] - lower[r, j], max(spare, 0.0))
                add_face(draft, j, width / 2, stretch, axis, width)
                if width < spare:
                    add_face(draft, FEEDS_NOTHING, width / 2, -stretch, axis, width)
                excess, k = excess + width / 2, k + 1
        add_face(draft, FEEDS_NOTHING, excess, stretch, widths, 1.0)
        if not _finish_on_simplex(draft, sets, sets.first_state[layer] * sets.actions + r):
            return r
    return NONE_EMPTY


@in_place
def _finish_on_simplex(draft: Draft, sets: RowSets, row: int) -> bool:
    """The draft's last face is Σp − 1, which must vanish."""
    return close_face(draft, draft.count[0] - 1) and finish(draft, sets, row)


@in_place
def _copy_with_sum(vectors: Array, target: Array) -> None:
    """Copy the vectors, and put their sum after them. A vector that is a zero spoilt by rounding stays zero."""
    count, size = vectors.shape
    longest = 0.0
    for j in range(count):
        longest = max(longest, norm(vectors[j], size))
    for j in range(count):
        least = 0.0
        for k in range(size):
            least = min(least, vectors[j, k])
        if least == 0 or norm(vectors[j], size) > EMPTINESS * longest:  # or else p ≥ 0 would cut the set at random
            add_multiple(target[j], 1.0, vectors[j], size)
            add_multiple(target[count], 1.0, vectors[j], size)
