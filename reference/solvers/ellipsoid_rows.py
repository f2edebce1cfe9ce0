"""The rows that an ellipsoid gives: build their sets, find their best members, and keep them off some successors."""

import numpy as np

from reference.arrays import Array
from reference.errors import SolverFailure
from reference.solvers.compilation import compiled, in_place
from reference.solvers.dense import add_multiple, aligned_zeros, assign, clear, dot, norm
from reference.solvers.packs import Packs, packed
from reference.solvers.presolve import Draft, add_face, begin, close_face, finish, new_draft
from reference.solvers.row_sets import RowSets, rows_of
from reference.solvers.support import Walk, maximise, new_walk
from reference.solvers.tolerances import EMPTINESS
from reference.solvers.whitening import whiten_padded

NONE_EMPTY = -1


@compiled
def add_layer(sets: RowSets, layer: int, vectors: Array, center: Array, gram: Array, radius: float) -> int:
    """Row r holds the distributions vectors[r] @ x with x in the ellipsoid. Returns the first empty row, if any."""
    rows, successors, size = vectors.shape
    # The sum of a row's vectors is whitened as one more vector: summing afterwards would lose it to cancellation.
    extended = aligned_zeros(rows * (successors + 1), size)
    _copy_with_sums(vectors, extended)
    axes = packed(whiten_padded(extended, gram))
    return _add_rows(sets, layer, new_draft(successors, size), extended, axes, center, radius)


@in_place
def _add_rows(
    sets: RowSets, layer: int, draft: Draft, vectors: Array, axes: Packs, center: Array, radius: float
) -> int:
    successors, size = len(draft.fixed), len(center)
    for r, row in enumerate(rows_of(sets, layer)):
        begin(draft, size)
        for j in range(successors + 1):
            i, is_sum = r * (successors + 1) + j, j == successors
            offset, scale = 0.0, radius * norm(axes[i], size)
            for k in range(size):
                offset, scale = offset + vectors[i, k] * center[k], scale + abs(vectors[i, k] * center[k])
            if scale > 0 or is_sum:  # the last face is Σp − 1, which is then closed
                add_face(draft, j, offset - is_sum, radius, axes[i], scale + is_sum)
        if not (close_face(draft, draft.extent[0] - 1) and finish(draft, sets, row)):
            return r
    return NONE_EMPTY


@compiled
def best_members(sets: RowSets, layer: int, values: Array) -> Array:
    """[r, successor]: for each row of a layer, the member of its set that maximises p·values."""
    best = np.zeros((len(rows_of(sets, layer)), len(values)))
    if not _find_best_members(best, sets, layer, values, new_walk(sets.normal.shape[1], sets.normal.shape[2])):
        raise SolverFailure("the search for a row's best member did not end")
    return best


@in_place
def _find_best_members(best: Array, sets: RowSets, layer: int, values: Array, walk: Walk) -> bool:
    for position, r in enumerate(rows_of(sets, layer)):
        faces, size, feeds, normal = sets.faces[r], sets.size[r], sets.feeds[r], packed(sets.normal)[r]
        assign(walk.point, 1.0, packed(sets.inside)[r], size)
        for p in range(len(walk.objective)):
            objective = 0.0
            for f in range(faces):  # a common shift changes nothing, and makes a constant objective exactly zero
                objective += (values[feeds[f]] - values[feeds[0]]) * normal[f, p]
            walk.objective[p] = objective
        if not maximise(walk, sets.offset[r], normal, sets.scale[r], faces, size):
            return False
        for j in range(len(values)):
            best[position, j] = sets.fixed[r, j]
        for f in range(faces):
            best[position, feeds[f]] += max(sets.offset[r, f] + dot(normal[f], walk.point, size), 0.0)
    return True


@compiled
def avoid(sets: RowSets, layer: int, barred: Array) -> Array:
    """Restrict each row of a layer to give the `barred` successors nothing. Returns which rows can do so."""
    rows, successors = rows_of(sets, layer), len(barred)
    able, draft = np.ones(len(rows), np.bool_), new_draft(successors, sets.normal.shape[2])
    for position, r in enumerate(rows):
        begin(draft, sets.size[r])
        for j in range(successors):
            draft.fixed[j] = sets.fixed[r, j]
        for f in range(sets.faces[r]):
            add_face(draft, sets.feeds[r, f], sets.offset[r, f], 1.0, packed(sets.normal)[r, f], sets.scale[r, f])
        for f in range(sets.faces[r]):
            able[position] &= not barred[draft.feeds[f]] or close_face(draft, f)
        for j in range(successors):
            able[position] &= not (barred[j] and draft.fixed[j] > 0)
        able[position] = able[position] and finish(draft, sets, r)
    return able


@in_place
def _copy_with_sums(vectors: Array, target: Array) -> None:
    """Copy each row's vectors, and put their sum after them. A vector that is a zero spoilt by rounding stays zero."""
    rows, count, size = vectors.shape
    copies = packed(target)
    for r in range(rows):
        first, longest = r * (count + 1), 0.0
        for j in range(count):
            for k in range(size):
                target[first + j, k] = vectors[r, j, k]
        for j in range(first, first + count):
            longest = max(longest, dot(copies[j], copies[j], size))
        for j in range(first, first + count):
            spoilt = False  # kept, its p ≥ 0 would cut the set at random
            if dot(copies[j], copies[j], size) <= EMPTINESS**2 * longest:
                for k in range(size):
                    spoilt |= target[j, k] < 0
            if spoilt:
                clear(copies[j], size)
            add_multiple(copies[first + count], 1.0, copies[j], size)
