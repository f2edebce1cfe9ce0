"""The set of every row of a kernel, as the compiled solvers hold it.

A row that came from an ellipsoid has coordinates w in the unit ball, and faces with the slack offset + normal·w ≥ 0.
The probability of a successor is a fixed part, plus the slack of the face that feeds it, if one does.
A row that came from intervals has no faces: its probabilities lie between `fixed` and `upper`.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from reference.arrays import Array, Layered
from reference.limits import require_room
from reference.solvers.compilation import in_place
from reference.solvers.dense import aligned_zeros, padded


class Layout(NamedTuple):
    """States are numbered through the layers, and row r belongs to state r // actions."""

    first_state: Array  # [h], for h = 0..H+1
    actions: int


class RowSets(NamedTuple):
    """Padded arrays over all rows."""

    layout: Layout
    fixed: Array  # [r, successor]
    upper: Array  # [r, successor], or no rows at all for ellipsoids
    faces: Array  # [r]: how many faces count
    size: Array  # [r]: how many coordinates count
    feeds: Array  # [r, face]: a successor
    offset: Array  # [r, face]
    normal: Array  # [r, face, coordinate]
    scale: Array  # [r, face]: the size of the terms that the face came from, which measures its rounding
    inside: Array  # [r, coordinate]: a point strictly within the ball and every face


def new_row_sets(layers: Layered, coordinates: int | None) -> RowSets:
    """Room for the rows of arrays [h][s, a, s', ...]: with that many coordinates at most, or else as intervals."""
    first_state = list(accumulate([0, *(len(layer) for layer in layers), 1]))
    actions, successors = layers[0].shape[1], max(layer.shape[2] for layer in layers)
    rows = first_state[-2] * actions
    faces, size = (0, 0) if coordinates is None else (successors, min(coordinates, successors))
    require_room("the confidence set, with each layer padded to the widest,", rows * successors * max(size, 1))
    return RowSets(
        Layout(np.array(first_state), actions),
        fixed=np.zeros((rows, successors)),
        upper=np.zeros((rows if coordinates is None else 0, successors)),
        faces=np.zeros(rows, np.int64),
        size=np.zeros(rows, np.int64),
        feeds=np.zeros((rows, faces), np.int64),
        offset=np.zeros((rows, faces)),
        normal=aligned_zeros(rows * faces, size).reshape(rows, faces, padded(size)),
        scale=np.zeros((rows, faces)),
        inside=np.zeros((rows, padded(size))),
    )


@in_place
def horizon_of(layout: Layout) -> int:
    return len(layout.first_state) - 2


@in_place
def rows_of(sets: RowSets, layer: int) -> range:
    first_state, actions = sets.layout
    return range(first_state[layer] * actions, first_state[layer + 1] * actions)
