"""Reduce a row's set until it has a point strictly inside, or is a single point, or turns out to be empty."""

from math import copysign, sqrt
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.errors import SolverFailure
from reference.solvers.compilation import in_place, inlined, inner
from reference.solvers.dense import add_multiple, assign, clear, dot, entry_of, new_vectors, norm, set_entry
from reference.solvers.packs import Packs, packed
from reference.solvers.row_sets import RowSets
from reference.solvers.support import Walk, maximise, new_walk
from reference.solvers.tolerances import DUST, EMPTINESS

# The centre of the ball serves as the inner point if each slack there is this share of what it could be.
WELL_INSIDE = 0.01


class Draft(NamedTuple):
    """One row while it is being reduced, with room for one face more than it has, and the arrays to do it in."""

    extent: Array  # the numbers of faces and of coordinates
    fixed: Array
    feeds: Array
    offset: Array
    normal: Packs
    scale: Array
    lifted_offset: Array
    lifted_normal: Packs
    lifted_scale: Array
    walk: Walk


@inner
def new_draft(faces: int, size: int) -> Draft:
    return Draft(
        np.zeros(2, np.int64),
        np.zeros(faces),
        np.zeros(faces + 1, np.int64),
        np.zeros(faces + 1),
        new_vectors(faces + 1, size),
        np.zeros(faces + 1),
        np.zeros(faces),
        new_vectors(faces, size + 1),
        np.zeros(faces),
        new_walk(faces, size + 1),
    )


@inlined
def begin(draft: Draft, size: int) -> None:
    """Start a row that has `size` coordinates, and so far no face and no fixed part."""
    draft.extent[0], draft.extent[1] = 0, size
    for j in range(len(draft.fixed)):
        draft.fixed[j] = 0


@inlined
def add_face(draft: Draft, feeds: int, offset: float, stretch: float, normal: Packs, scale: float) -> None:
    """Append the face offset + stretch · normal·w ≥ 0."""
    f = draft.extent[0]
    draft.feeds[f], draft.offset[f], draft.scale[f] = feeds, offset, scale
    assign(draft.normal[f], stretch, normal, draft.extent[1])
    draft.extent[0] += 1


@in_place
def close_face(draft: Draft, face: int) -> bool:
    """Keep only the points where the slack of `face` is 0, and rescale them to a unit ball. False if there are none."""
    faces, size = draft.extent[0], draft.extent[1]
    length = norm(draft.normal[face], size)
    if abs(draft.offset[face]) > length + EMPTINESS:
        return False
    if length > DUST * draft.scale[face]:
        last = size - 1
        _reflect(draft, face, last)
        height = min(1.0, max(-1.0, -draft.offset[face] / entry_of(draft.normal[face], last)))
        radius = sqrt((1 - height) * (1 + height))
        for f in range(faces):
            draft.offset[f] += height * entry_of(draft.normal[f], last)
            assign(draft.normal[f], radius, draft.normal[f], last)
            set_entry(draft.normal[f], last, 0.0)
        draft.extent[1] = last
    draft.offset[face] = 0
    clear(draft.normal[face], size)
    return True


@in_place
def finish(draft: Draft, sets: RowSets, row: int) -> bool:
    """Reduce the draft and store it as `row`. False if the set is empty."""
    while _absorb_constant_faces(draft):
        _drop_idle_coordinates(draft)
        depth = _find_inner_point(draft)
        if depth > 0:
            _store(draft, sets, row)
            return True
        if depth < 0 or not close_face(draft, _tightest_face(draft)):
            break
    return False


@inlined
def _absorb_constant_faces(draft: Draft) -> bool:
    """Move the slack of each face that does not vary into the fixed part. False if one is negative."""
    faces, size = draft.extent[0], draft.extent[1]
    draft.extent[0] = 0
    for f in range(faces):
        dust = DUST * draft.scale[f]
        if norm(draft.normal[f], size) > dust:
            add_face(draft, draft.feeds[f], draft.offset[f], 1.0, draft.normal[f], draft.scale[f])
        elif draft.offset[f] < -EMPTINESS:
            return False
        elif draft.offset[f] > dust:
            draft.fixed[draft.feeds[f]] += draft.offset[f]
    return True


@in_place
def _drop_idle_coordinates(draft: Draft) -> None:
    """Rotate the ball so that no more coordinates matter than there are faces."""
    faces, size = draft.extent[0], draft.extent[1]
    if size > faces:
        for f in range(faces):
            _reflect(draft, f, size - 1 - f)
        for f in range(faces):
            for i in range(size):
                set_entry(draft.normal[f], i, entry_of(draft.normal[f], size - faces + i) if i < faces else 0.0)
        draft.extent[1] = faces


@in_place
def _reflect(draft: Draft, pivot: int, axis: int) -> None:
    """Apply to each normal the Householder reflection that empties normal[pivot, :axis] into its `axis`."""
    faces, size, normal, mirror = draft.extent[0], draft.extent[1], draft.normal, draft.walk.target
    assign(mirror, 1.0, normal[pivot], size)
    for i in range(axis + 1, size):
        set_entry(mirror, i, 0.0)
    length, last = norm(mirror, size), entry_of(mirror, axis)
    if length > 0:
        image = -copysign(length, last)
        add_multiple(normal[pivot], -1.0, mirror, size)
        set_entry(normal[pivot], axis, image)
        set_entry(mirror, axis, last - image)
        for f in range(faces):
            if f != pivot:
                add_multiple(normal[f], dot(normal[f], mirror, size) / (image * (last - image)), mirror, size)


@inlined
def _find_inner_point(draft: Draft) -> int:
    """1 if `walk.point` is now strictly inside, 0 if the set is flat, and −1 if it is empty.

    Maximises t over ‖(w, t)‖ ≤ 1, where w keeps the distance 2t from each face. The slice t = 0 is the set itself.
    """
    faces, size, walk = draft.extent[0], draft.extent[1], draft.walk
    clear(walk.point, size + 1)
    centre_serves = True
    for f in range(faces):
        length = norm(draft.normal[f], size)
        if draft.offset[f] + length < -EMPTINESS:
            return -1
        centre_serves &= draft.offset[f] >= WELL_INSIDE * min(length, 1 / faces)
    if centre_serves:
        return 1

    nearest = 1.0
    for f in range(faces):
        length = norm(draft.normal[f], size)
        draft.lifted_offset[f], draft.lifted_scale[f] = max(draft.offset[f] / length, -1.0), draft.scale[f] / length
        clear(draft.lifted_normal[f], size + 1)
        assign(draft.lifted_normal[f], 1 / length, draft.normal[f], size)
        set_entry(draft.lifted_normal[f], size, -2.0)
        nearest = min(nearest, draft.lifted_offset[f])
    clear(walk.objective, size + 1)
    set_entry(walk.objective, size, 1.0)
    set_entry(walk.point, size, nearest / 2)
    if not maximise(walk, draft.lifted_offset, draft.lifted_normal, draft.lifted_scale, faces, size + 1):
        raise SolverFailure("the search for a point inside a row's set did not end")
    depth, rounding = entry_of(walk.point, size), 0.0
    for f in range(faces):
        rounding += DUST * walk.multiplier[f] * draft.lifted_scale[f]
    if depth > rounding:
        set_entry(walk.point, size, 0.0)
        assign(walk.point, 1 - depth, walk.point, size)  # off the sphere, at half the distance from the faces
        return 1
    for f in range(faces):
        depth += walk.multiplier[f] * EMPTINESS / norm(draft.normal[f], size)
    return -1 if depth < 0 else 0


@in_place
def _tightest_face(draft: Draft) -> int:
    """In a flat set, every face with a positive multiplier has no slack anywhere. Return the clearest case."""
    tightest = 0
    for f in range(draft.extent[0]):
        if draft.walk.multiplier[f] > draft.walk.multiplier[tightest]:
            tightest = f
    return tightest


@inlined
def _store(draft: Draft, sets: RowSets, row: int) -> None:
    faces, size = draft.extent[0], draft.extent[1]
    sets.faces[row], sets.size[row] = faces, size
    for j in range(len(draft.fixed)):
        sets.fixed[row, j] = draft.fixed[j]
    assign(packed(sets.inside)[row], 1.0, draft.walk.point, size)
    for f in range(faces):
        sets.feeds[row, f], sets.offset[row, f], sets.scale[row, f] = draft.feeds[f], draft.offset[f], draft.scale[f]
        assign(packed(sets.normal)[row, f], 1.0, draft.normal[f], size)
