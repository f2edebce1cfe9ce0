"""The door to the compiled solvers: lists over layers go in and come out, and failures become typed errors."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise

import numpy as np

from reference.arrays import Array, Layered
from reference.errors import EmptyConfidenceSet, InvalidInput, SolverFailure
from reference.solvers import projection
from reference.solvers.ellipsoid_rows import NONE_EMPTY, add_layer, avoid, best_members
from reference.solvers.paces import PACES
from reference.solvers.row_sets import RowSets as RowSets
from reference.solvers.row_sets import new_row_sets
from reference.solvers.tolerances import EMPTINESS
from reference.solvers.whitening import whiten


def ellipsoid_rows(vectors: Layered, ellipsoids: Sequence[tuple[Array, Array, float]]) -> RowSets:
    """Row (s,a) of layer h holds the distributions vectors[h][s, a] @ x, with x in (center, gram, radius)[h]."""
    sets = new_row_sets(vectors, vectors[0].shape[3])
    for h, (layer, (center, gram, radius)) in enumerate(zip(vectors, ellipsoids, strict=True)):
        rows = _floats(layer).reshape(-1, *layer.shape[2:])
        if (empty := add_layer(sets, h, rows, _floats(center), _floats(gram), float(radius))) != NONE_EMPTY:
            raise EmptyConfidenceSet(h, *divmod(empty, layer.shape[1]))
    return sets


def box_rows(lower: Layered, upper: Layered) -> RowSets:
    """Row (s,a) of layer h holds the distributions between lower[h][s, a] and upper[h][s, a], and there are some."""
    sets, start = new_row_sets(lower, None), 0
    for low, high in zip(lower, upper, strict=True):
        end, successors = start + len(low) * low.shape[1], low.shape[2]
        sets.fixed[start:end, :successors] = low.reshape(-1, successors)
        sets.upper[start:end, :successors] = high.reshape(-1, successors)
        start = end
    return sets


def inverse_norms(vectors: Array, gram: Array) -> Array:
    """√(xᵀ gram⁻¹ x) for each x along the last axis."""
    whitened = whiten(_floats(vectors).reshape(-1, len(gram)), _floats(gram))
    return np.asarray(np.sqrt(np.vecdot(whitened, whitened)).reshape(vectors.shape[:-1]))


def best_rows(sets: RowSets, layer: int, values: Array) -> Array:
    """[s, a, s']: for each row that an ellipsoid gave to a layer, the member of its set that maximises p·values."""
    return best_members(sets, layer, _floats(values)).reshape(-1, sets.layout.actions, len(values))


def project(sets: RowSets, log_target: Layered) -> tuple[list[Array], list[Array], list[Array]]:
    """The flow nearest to exp(log_target) in relative entropy: its logarithm, the rows, and the potentials."""
    target = _floats(np.concatenate(log_target)).ravel()
    if not target.max() < np.inf:
        raise InvalidInput("q·exp(−η·loss_estimate) must be finite and not negative")
    log_mass, rows, potentials = _solve(sets, target)
    layers, actions = list(pairwise(sets.layout.first_state.tolist())), sets.layout.actions
    log_mass, rows = log_mass.reshape(-1, actions), rows.reshape(-1, actions, rows.shape[1])
    return (
        [log_mass[start:end] for start, end in layers[:-1]],
        [rows[start:end, :, : beyond - end] for (start, end), (_, beyond) in pairwise(layers)],
        [potentials[start:end] for start, end in layers],
    )


def _solve(sets: RowSets, target: Array) -> tuple[Array, Array, Array]:
    for pace in PACES:
        iterations, solution = projection.solve(sets, target, pace)
        if iterations == projection.DEAD_END:
            sets, target = _without_dead_ends(sets, target)
            iterations, solution = projection.solve(sets, target, pace)
        if iterations > 0:
            return solution
    span = np.ptp(target[target > -np.inf])
    raise SolverFailure(f"the projection did not converge; ln q − η·loss_estimate spans {span:.3g}")


def _without_dead_ends(sets: RowSets, target: Array) -> tuple[RowSets, Array]:
    """Backwards, restrict each row to send nothing to a state that cannot pass it on, or else close the row."""
    sets, target, actions = deepcopy(sets), target.copy(), sets.layout.actions
    barred = np.zeros(1, dtype=bool)
    for h, (start, end) in reversed(list(enumerate(pairwise(sets.layout.first_state[:-1] * actions)))):
        if barred.any():
            able = _avoid_in_boxes(sets, slice(start, end), barred) if len(sets.upper) else avoid(sets, h, barred)
            target[start:end][~able] = -np.inf
        barred = (target[start:end] == -np.inf).reshape(-1, actions).all(axis=1)
    if barred[0]:
        raise InvalidInput("every member of the confidence set puts mass on a pair where q is 0")
    return sets, target


def _avoid_in_boxes(sets: RowSets, rows: slice, barred: Array) -> Array:
    lower, upper = sets.fixed[rows, : len(barred)], sets.upper[rows, : len(barred)]
    able = (lower[:, barred] == 0).all(axis=1) & (upper[:, ~barred].sum(axis=1) >= 1 - EMPTINESS)
    upper[np.ix_(able, barred)] = 0
    return np.asarray(able)


def _floats(array: Array) -> Array:
    """The one kind of array that the solvers are compiled for."""
    array = np.ascontiguousarray(array, dtype=float)
    return array if array.flags.writeable else array.copy()
