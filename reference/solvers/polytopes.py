"""The door to the compiled solvers: lists over layers go in and come out, and failures become typed errors."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from reference.arrays import Array, Layered
from reference.errors import EmptyConfidenceSet, InvalidInput, SolverFailure
from reference.solvers import projection
from reference.solvers.compilation import compiled
from reference.solvers.dense import add_multiple, assign, clear, dot
from reference.solvers.reachability import avoid_dead_ends
from reference.solvers.row_sets import FEEDS_NOTHING, new_row_sets, rows_of
from reference.solvers.row_sets import RowSets as RowSets
from reference.solvers.shapes import NONE_EMPTY, add_box_rows, add_ellipsoid_rows
from reference.solvers.support import maximise, new_walk
from reference.solvers.whitening import whiten


def ellipsoid_rows(vectors: Layered, ellipsoids: Sequence[tuple[Array, Array, float]]) -> RowSets:
    """Row (s,a) of layer h holds the distributions vectors[h][s, a] @ x, with x in (center, gram, radius)[h]."""
    successors = max(layer.shape[2] for layer in vectors)
    sets = _allocate(vectors, successors, min(vectors[0].shape[3] - 1, successors))
    for h, (layer, (center, gram, radius)) in enumerate(zip(vectors, ellipsoids, strict=True)):
        rows = _floats(layer).reshape(-1, *layer.shape[2:])
        _require_members(sets, h, add_ellipsoid_rows(sets, h, rows, _floats(center), _floats(gram), float(radius)))
    return sets


def box_rows(lower: Layered, upper: Layered) -> RowSets:
    """Row (s,a) of layer h holds the distributions between lower[h][s, a] and upper[h][s, a]."""
    successors = max(layer.shape[2] for layer in lower)
    sets = _allocate(lower, 2 * successors, successors)
    for h, bounds in enumerate(zip(lower, upper, strict=True)):
        low, high = (_floats(bound).reshape(-1, bound.shape[2]) for bound in bounds)
        _require_members(sets, h, add_box_rows(sets, h, low, high))
    return sets


def inverse_norms(vectors: Array, gram: Array) -> Array:
    """√(xᵀ gram⁻¹ x) for each x along the last axis."""
    whitened = whiten(_floats(vectors).reshape(-1, len(gram)), _floats(gram))
    return np.asarray(np.sqrt((whitened * whitened).sum(axis=1)).reshape(vectors.shape[:-1]))


def best_rows(sets: RowSets, layer: int, values: Array) -> Array:
    """[s, a, s']: for each row of a layer, the member of its set that maximises p·values."""
    return _best_rows(sets, layer, _floats(values)).reshape(-1, sets.actions, len(values))


def project(sets: RowSets, log_target: Layered) -> tuple[list[Array], list[Array], list[Array]]:
    """The flow nearest to exp(log_target) in relative entropy: its logarithm, the rows, and the potentials."""
    target = _floats(np.concatenate(log_target)).ravel()
    if not target.max() < np.inf:
        raise InvalidInput("q·exp(−η·loss_estimate) must be finite and not negative")
    if target.min() == -np.inf:
        sets, target = _without_dead_ends(sets, target)
    for pace in projection.PACES:
        iterations, log_mass, rows, potentials = projection.solve(sets, target, pace)
        if iterations > 0:
            break
    else:
        raise SolverFailure("the projection did not converge")
    layers = list(pairwise(sets.first_state.tolist()))
    log_mass, rows = log_mass.reshape(-1, sets.actions), rows.reshape(-1, sets.actions, rows.shape[1])
    return (
        [log_mass[start:end] for start, end in layers[:-1]],
        [rows[start:end, :, : beyond - end] for (start, end), (_, beyond) in pairwise(layers)],
        [potentials[start:end] for start, end in layers],
    )


def _floats(array: Array) -> Array:
    """The one kind of array that the solvers are compiled for."""
    array = np.ascontiguousarray(array, dtype=float)
    return array if array.flags.writeable else array.copy()


def _allocate(layers: Layered, faces: int, size: int) -> RowSets:
    first_state = list(accumulate([0, *(len(layer) for layer in layers), 1]))
    actions, successors = layers[0].shape[1], max(layer.shape[2] for layer in layers)
    return new_row_sets.py_func(np.array(first_state), actions, first_state[-2] * actions, successors, faces, size)


def _require_members(sets: RowSets, layer: int, empty_row: int) -> None:
    if empty_row != NONE_EMPTY:
        raise EmptyConfidenceSet(layer, *divmod(empty_row, sets.actions))


def _without_dead_ends(sets: RowSets, target: Array) -> tuple[RowSets, Array]:
    sets = RowSets._make(field.copy() if isinstance(field, np.ndarray) else field for field in sets)
    alive = avoid_dead_ends(sets, target)
    if not alive[: sets.actions].any():
        raise InvalidInput("every member of the confidence set puts mass on a pair where q is 0")
    return sets, np.where(alive, target, -np.inf)


@compiled
def _best_rows(sets: RowSets, layer: int, values: Array) -> Array:
    rows, successors = rows_of(sets, layer), len(values)
    best, walk = np.zeros((len(rows), successors)), new_walk(sets.normal.shape[1], sets.normal.shape[2])
    for position, r in enumerate(rows):
        faces, size = sets.faces[r], sets.size[r]
        assign(walk.point, 1.0, sets.inside[r], size)
        clear(walk.objective, size)
        for f in range(faces):  # a common shift changes nothing, and makes a constant objective exactly zero
            if sets.feeds[r, f] != FEEDS_NOTHING:
                add_multiple(
                    walk.objective, values[sets.feeds[r, f]] - values[sets.feeds[r, 0]], sets.normal[r, f], size
                )
        if not maximise(walk, sets.offset[r], sets.normal[r], sets.scale[r], faces, size):
            raise SolverFailure("the search for a row's best member did not end")
        assign(best[position], 1.0, sets.fixed[r], successors)
        for f in range(faces):
            if sets.feeds[r, f] != FEEDS_NOTHING:
                best[position, sets.feeds[r, f]] += max(sets.offset[r, f] + dot(sets.normal[r, f], walk.point, size), 0)
    return best
