"""Maximise a linear function over the part of the unit ball that lies within some faces, by an active-set walk."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.dense import add_multiple, assign, clear, dot, new_vectors, norm
from reference.solvers.packs import Packs
from reference.solvers.tolerances import DUST

# Per face. A walk takes one or two steps a face; after this many it turns to Bland's rule, which cannot cycle.
STEPS_BEFORE_BLAND = 4
MOST_STEPS = 200


class Walk(NamedTuple):
    """The arrays of a walk. The caller sets `objective` and a feasible `point`, and reads `point` and `multiplier`."""

    objective: Packs
    point: Packs
    multiplier: Array  # for each face: objective + Σ multiplier · normal is a non-negative multiple of the point
    active: Array  # the faces that the walk keeps to
    basis: Packs  # their normals, made orthonormal in that order
    ascent: Packs
    target: Packs


@inner
def new_walk(faces: int, size: int) -> Walk:
    each, active = new_vectors(4, size), np.zeros(size + 1, np.int64)
    return Walk(each[0], each[1], np.zeros(faces), active, new_vectors(size + 1, size), each[2], each[3])


@in_place
def maximise(walk: Walk, offset: Array, normal: Packs, scale: Array, faces: int, size: int) -> bool:
    """Maximise objective·w over ‖w‖ ≤ 1 and offset + normal·w ≥ 0. True once the multipliers prove the point optimal.

    `scale` is the size of the terms that each face was computed from, and so measures its rounding.
    """
    held, dust, usual_steps = 0, DUST * norm(walk.objective, size), STEPS_BEFORE_BLAND * (faces + 1)
    for step in range(MOST_STEPS * (faces + 1)):
        by_index = step > usual_steps
        negligible = dust * step / usual_steps if by_index else dust  # a force right at this limit can cycle too
        pull = _aim(walk, held, size, negligible)
        if pull > 0:
            blocking = _advance(walk, offset, normal, scale, faces, size)
            if blocking >= 0:
                walk.active[held] = blocking
                _extend_basis(walk, normal, held, size)
                held += 1
                continue
        leaving = _face_to_leave(walk, normal, pull, faces, held, size, negligible, by_index)
        if leaving < 0:
            return True
        held -= 1
        for position in range(leaving, held):
            walk.active[position] = walk.active[position + 1]
            _extend_basis(walk, normal, position, size)
    return False


@inlined
def _aim(walk: Walk, held: int, size: int, negligible: float) -> float:
    """Set `target` to the best point of the ball on the active faces. Returns the ball's multiplier, or 0 in a tie."""
    if held == size:
        return 0.0
    assign(walk.ascent, 1.0, walk.objective, size)
    slope = _orthogonalise(walk.ascent, walk.basis, held, size)
    if slope <= negligible:
        return 0.0
    clear(walk.target, size)
    for k in range(held):
        add_multiple(walk.target, dot(walk.basis[k], walk.point, size), walk.basis[k], size)
    radius = sqrt(max(1 - dot(walk.target, walk.target, size), DUST * DUST))
    add_multiple(walk.target, radius / slope, walk.ascent, size)
    return slope / radius


@inlined
def _advance(walk: Walk, offset: Array, normal: Packs, scale: Array, faces: int, size: int) -> int:
    """Move towards `target` as far as the faces allow. Returns the face that stopped the move, or −1."""
    blocking, fraction = -1, 1.0
    for f in range(faces):
        there = offset[f] + dot(normal[f], walk.target, size)
        if there < -DUST * scale[f]:
            here = max(offset[f] + dot(normal[f], walk.point, size), 0.0)
            if here < fraction * (here - there):
                blocking, fraction = f, here / (here - there)
    assign(walk.point, 1 - fraction, walk.point, size)
    add_multiple(walk.point, fraction, walk.target, size)
    return blocking


@inlined
def _face_to_leave(
    walk: Walk, normal: Packs, pull: float, faces: int, held: int, size: int, negligible: float, by_index: bool
) -> int:
    """Solve for the multipliers, and return the position in `active` of one that is negative, or −1."""
    for f in range(faces):
        walk.multiplier[f] = 0
    unexplained = walk.ascent
    assign(unexplained, pull, walk.point, size)
    add_multiple(unexplained, -1.0, walk.objective, size)
    leaving, best_rank = -1, np.inf
    for k in range(held - 1, -1, -1):
        f = walk.active[k]
        walk.multiplier[f] = dot(walk.basis[k], unexplained, size) / dot(walk.basis[k], normal[f], size)
        add_multiple(unexplained, -walk.multiplier[f], normal[f], size)
        if walk.multiplier[f] < 0:
            force = walk.multiplier[f] * dot(walk.basis[k], normal[f], size)
            rank = f if by_index else force
            if force < -negligible and rank < best_rank:
                leaving, best_rank = k, rank
    return leaving


@inlined
def _extend_basis(walk: Walk, normal: Packs, position: int, size: int) -> None:
    vector = walk.basis[position]
    assign(vector, 1.0, normal[walk.active[position]], size)
    assign(vector, 1 / _orthogonalise(vector, walk.basis, position, size), vector, size)


@inlined
def _orthogonalise(vector: Packs, basis: Packs, count: int, size: int) -> float:
    """Remove from `vector` its part in the span of `basis`, and return the length that is left."""
    length = norm(vector, size)
    for _ in range(2):  # after heavy cancellation a second pass is needed, and a third never is
        for k in range(count):
            add_multiple(vector, -dot(basis[k], vector, size), basis[k], size)
        before, length = length, norm(vector, size)
        if 10 * length >= before:
            break
    return length
