"""The rows that an ellipsoid gives: build their sets, find their best members, and keep them off some successors."""

import numpy as np

from reference.arrays import Array
from reference.errors import SolverFailure
from reference.solvers.compilation import compiled, in_place
from reference.solvers.dense import add_multiple, assign, clear, dot, norm
from reference.solvers.presolve import add_face, begin, close_face, finish, new_draft
from reference.solvers.row_sets import RowSets, rows_of
from reference.solvers.support import maximise, new_walk
from reference.solvers.tolerances import EMPTINESS
from reference.solvers.whitening import whiten

NONE_EMPTY = -1


@compiled
def add_layer(sets: RowSets, layer: int, vectors: Array, center: Array, gram: Array, radius: float) -> int:
    """Row r holds the distributions vectors[r] @ x with x in the ellipsoid. Returns the first empty row, if any."""
    rows, successors, size = vectors.shape
    # The sum of a row's vectors is whitened as one more vector: summing afterwards would lose it to cancellation.
    extended = np.zeros((rows * (successors + 1), size))
    for r in range(rows):
        _copy_with_sum(vectors[r], extended[r * (successors + 1) :])
    axes = whiten(extended, gram)

    draft = new_draft(successors, size)
    for r, row in enumerate(rows_of(sets, layer)):
        begin(draft, size)
        for j in range(successors + 1):
            i, is_sum = r * (successors + 1) + j, j == successors
            scale = radius * norm(axes[i], size)
            for k in range(size):
                scale += abs(extended[i, k] * center[k])
            if scale > 0 or is_sum:  # the last face is Σp − 1, which is then closed
                add_face(draft, j, dot(extended[i], center, size) - is_sum, radius, axes[i], scale + is_sum)
        if not (close_face(draft, draft.extent[0] - 1) and finish(draft, sets, row)):
            return r
    return NONE_EMPTY


@compiled
def best_members(sets: RowSets, layer: int, values: Array) -> Array:
    """[r, successor]: for each row of a layer, the member of its set that maximises p·values."""
    rows, successors = rows_of(sets, layer), len(values)
    best, walk = np.zeros((len(rows), successors)), new_walk(sets.normal.shape[1], sets.normal.shape[2])
    for position, r in enumerate(rows):
        faces, size, feeds = sets.faces[r], sets.size[r], sets.feeds[r]
        assign(walk.point, 1.0, sets.inside[r], size)
        clear(walk.objective, size)
        for f in range(faces):  # a common shift changes nothing, and makes a constant objective exactly zero
            add_multiple(walk.objective, values[feeds[f]] - values[feeds[0]], sets.normal[r, f], size)
        if not maximise(walk, sets.offset[r], sets.normal[r], sets.scale[r], faces, size):
            raise SolverFailure("the search for a row's best member did not end")
        assign(best[position], 1.0, sets.fixed[r], successors)
        for f in range(faces):
            best[position, feeds[f]] += max(sets.offset[r, f] + dot(sets.normal[r, f], walk.point, size), 0.0)
    return best


@compiled
def avoid(sets: RowSets, layer: int, barred: Array) -> Array:
    """Restrict each row of a layer to give the `barred` successors nothing. Returns which rows can do so."""
    rows, successors = rows_of(sets, layer), len(barred)
    able, draft = np.ones(len(rows), np.bool_), new_draft(successors, sets.normal.shape[2])
    for position, r in enumerate(rows):
        begin(draft, sets.size[r])
        assign(draft.fixed, 1.0, sets.fixed[r], successors)
        for f in range(sets.faces[r]):
            add_face(draft, sets.feeds[r, f], sets.offset[r, f], 1.0, sets.normal[r, f], sets.scale[r, f])
        for f in range(sets.faces[r]):
            able[position] &= not barred[draft.feeds[f]] or close_face(draft, f)
        for j in range(successors):
            able[position] &= not (barred[j] and draft.fixed[j] > 0)
        able[position] = able[position] and finish(draft, sets, r)
    return able


@in_place
def _copy_with_sum(vectors: Array, target: Array) -> None:
    """Copy the vectors, and put their sum after them. A vector that is a zero spoilt by rounding stays zero."""
    count, size = vectors.shape
    longest = 0.0
    for j in range(count):
        longest = max(longest, dot(vectors[j], vectors[j], size))
    for j in range(count):
        spoilt = False  # kept, its p ≥ 0 would cut the set at random
        if dot(vectors[j], vectors[j], size) <= EMPTINESS**2 * longest:
            for k in range(size):
                spoilt |= vectors[j, k] < 0
        if not spoilt:
            assign(target[j], 1.0, vectors[j], size)
            add_multiple(target[count], 1.0, vectors[j], size)
