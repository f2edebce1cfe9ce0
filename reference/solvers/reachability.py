"""Find the rows that can carry mass, when some rows must not."""

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import compiled, in_place, inner
from reference.solvers.dense import assign
from reference.solvers.presolve import Draft, add_face, begin, close_face, finish, new_draft
from reference.solvers.row_sets import FEEDS_NOTHING, RowSets, horizon_of, rows_of, states_in


@inner
def find_reachable(sets: RowSets, log_target: Array) -> tuple[Array, Array]:
    """Which rows carry mass, and which states receive some, if the rows whose target is zero carry none."""
    alive, reached = np.zeros(len(log_target), np.bool_), np.zeros(sets.first_state[-1], np.bool_)
    reached[0] = True
    for h in range(horizon_of(sets)):
        following = reached[sets.first_state[h + 1] :]
        for r in rows_of(sets, h):
            alive[r] = reached[r // sets.actions] and log_target[r] > -np.inf
            if alive[r]:
                for j in range(states_in(sets, h + 1)):
                    following[j] |= sets.fixed[r, j] > 0
                for f in range(sets.faces[r]):
                    if sets.feeds[r, f] != FEEDS_NOTHING:
                        following[sets.feeds[r, f]] = True
    return alive, reached


@compiled
def avoid_dead_ends(sets: RowSets, log_target: Array) -> Array:
    """Restrict each row to send nothing to a state that cannot pass mass on. Returns which rows can do so."""
    alive, _ = find_reachable(sets, log_target)
    draft = new_draft(sets.fixed.shape[1], sets.normal.shape[1], sets.normal.shape[2])
    usable = np.zeros(sets.first_state[-1], np.bool_)
    usable[-1] = True
    for h in range(horizon_of(sets) - 1, -1, -1):
        for r in rows_of(sets, h):
            alive[r] = alive[r] and _avoid(sets, r, usable[sets.first_state[h + 1] : sets.first_state[h + 2]], draft)
            usable[r // sets.actions] |= alive[r]
    return alive


@in_place
def _avoid(sets: RowSets, row: int, usable: Array, draft: Draft) -> bool:
    begin(draft, sets.size[row])
    assign(draft.fixed, 1.0, sets.fixed[row], len(usable))
    for f in range(sets.faces[row]):
        add_face(draft, sets.feeds[row, f], sets.offset[row, f], 1.0, sets.normal[row, f], sets.scale[row, f])
    restricted = False
    for f in range(sets.faces[row]):
        if draft.feeds[f] != FEEDS_NOTHING and not usable[draft.feeds[f]]:
            restricted = True
            if not close_face(draft, f):
                return False
    for j in range(len(usable)):
        if sets.fixed[row, j] > 0 and not usable[j]:
            return False
    return not restricted or finish(draft, sets, row)
