"""Group each layer's rows into bundles of eight, which the projection works on at once, one row to a lane."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.dense import aligned_zeros
from reference.solvers.packs import LANES, Packs, packed
from reference.solvers.row_sets import RowSets, horizon_of, rows_of


class Bundles(NamedTuple):
    """A bundle has a face for each successor that one of its rows can lead to. On a grid, these are few.

    Lane l of bundle b is slot b · LANES + l. The slots after a layer's last row are empty.
    The indices are unsigned, which spares each access the test for a negative one.
    """

    actions: int
    first_row: Array  # [b]
    rows: Array  # [b]: how many lanes are in use
    faces: Array  # [b]: how many
    feeds: Array  # [b, f]: a state
    like_next: Array  # [b]: whether the next bundle's faces feed the same states
    first_successor: Array  # [b]: the first state of the next layer
    state: Array  # [slot]
    first_slot: Array  # [s]


@inner
def new_bundles(sets: RowSets) -> Bundles:
    (first_state, actions), count = sets.layout, 0
    for h in range(horizon_of(sets.layout)):
        count += (len(rows_of(sets, h)) + LANES - 1) // LANES
    bundles = Bundles(
        actions,
        first_row=np.zeros(count, np.uint32),
        rows=np.zeros(count, np.uint32),
        faces=np.zeros(count, np.uint32),
        feeds=np.zeros((count, sets.fixed.shape[1]), np.uint32),
        like_next=np.zeros(count, np.bool_),
        first_successor=np.zeros(count, np.uint32),
        state=np.zeros(count * LANES, np.uint32),
        first_slot=np.zeros(first_state[-2], np.uint32),
    )
    b = 0
    for h in range(horizon_of(sets.layout)):
        start, end = first_state[h] * actions, first_state[h + 1] * actions
        for r in range(start, end):
            bundles.state[b * LANES + r - start] = r // actions
        for s in range(first_state[h], first_state[h + 1]):
            bundles.first_slot[s] = b * LANES + s * actions - start
        for r in range(start, end, LANES):
            bundles.first_row[b], bundles.rows[b] = r, min(LANES, end - r)
            bundles.first_successor[b] = first_state[h + 1]
            _find_faces(bundles, sets, b)
            b += 1
    for b in range(count - 1):
        bundles.like_next[b] = bundles.faces[b] == bundles.faces[b + 1]
        for f in range(bundles.faces[b]):
            bundles.like_next[b] &= bundles.feeds[b, f] == bundles.feeds[b + 1, f]
    return bundles


@in_place
def _find_faces(bundles: Bundles, sets: RowSets, b: int) -> None:
    possible = bundles.feeds[b]  # marks first, and then the list of what is marked
    for r in range(bundles.first_row[b], bundles.first_row[b] + bundles.rows[b]):
        for j in range(len(possible)):
            possible[j] |= sets.fixed[r, j] > 0 or (len(sets.upper) > 0 and sets.upper[r, j] > 0)
        for face in range(sets.faces[r]):
            possible[sets.feeds[r, face]] = 1
    for j in range(len(possible)):
        if possible[j]:
            bundles.feeds[b, bundles.faces[b]] = bundles.first_successor[b] + j
            bundles.faces[b] += 1


@in_place
def most_of(counts: Array) -> int:
    most = 0
    for count in counts:
        most = max(most, count)
    return most


@inner
def new_packs(first: int, second: int, value: float) -> Packs:
    """An array of packs with two axes, full of `value`."""
    floats = aligned_zeros(first * second, LANES)
    if value != 0:
        floats.fill(value)
    return packed(floats.reshape(first, second * LANES))


@inner
def new_matrices(count: int, rows: int, columns: int) -> Packs:
    """An array of packs with three axes, full of zeros."""
    return packed(aligned_zeros(count * rows * columns, LANES).reshape(count, rows, columns * LANES))
