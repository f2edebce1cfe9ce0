"""One form for the set of every row of a kernel, whether it came from an ellipsoid or from intervals.

A row's free coordinates w lie in the unit ball. Each of its faces has the slack offset + normal·w ≥ 0. The
probability of a successor is a fixed part, plus the slack of the face that feeds that successor, if one does.
"""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner

FEEDS_NOTHING = -1


class RowSets(NamedTuple):
    """Padded arrays over all rows. States are numbered through the layers, and row r belongs to state r // actions."""

    first_state: Array  # [h], for h = 0..H+1
    actions: int
    faces: Array  # [r]: how many faces count
    size: Array  # [r]: how many coordinates count
    fixed: Array  # [r, successor]
    feeds: Array  # [r, face]: a successor, or FEEDS_NOTHING
    offset: Array  # [r, face]
    normal: Array  # [r, face, coordinate]
    scale: Array  # [r, face]: the size of the terms that the face came from, which measures its rounding
    inside: Array  # [r, coordinate]: a point strictly within the ball and every face


@inner
def new_row_sets(first_state: Array, actions: int, rows: int, successors: int, faces: int, size: int) -> RowSets:
    return RowSets(
        first_state,
        actions,
        np.zeros(rows, np.int64),
        np.zeros(rows, np.int64),
        np.zeros((rows, successors)),
        np.zeros((rows, faces), np.int64),
        np.zeros((rows, faces)),
        np.zeros((rows, faces, size)),
        np.zeros((rows, faces)),
        np.zeros((rows, size)),
    )


@in_place
def rows_of(sets: RowSets, layer: int) -> range:
    return range(sets.first_state[layer] * sets.actions, sets.first_state[layer + 1] * sets.actions)


@in_place
def states_in(sets: RowSets, layer: int) -> int:
    return sets.first_state[layer + 1] - sets.first_state[layer]  # type: ignore[no-any-return]


@in_place
def horizon_of(sets: RowSets) -> int:
    return len(sets.first_state) - 2
