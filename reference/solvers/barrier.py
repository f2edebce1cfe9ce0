"""The multipliers of each row's faces and ball, and how far they are from being complementary to the slacks."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.dense import dot, norm
from reference.solvers.flows import Flows
from reference.solvers.row_sets import RowSets
from reference.solvers.tableau import Tableaus


class Multipliers(NamedTuple):
    """On the central path, face · importance = smoothing and ball · room = smoothing · reach."""

    face: Array  # [r, face]
    span: Array  # [r, face]: how large its slack can be
    ball: Array  # [r]
    room: Array  # [r]: the ball's slack, which converges to (1 − ‖w‖²) / 2
    reach: Array  # [r]: how far the ball can move a probability, at most 1


@in_place
def importance(flows: Flows, tableaus: Tableaus, duals: Multipliers, row: int, face: int) -> float:
    """What a slack amounts to, for its own row or for the state that it feeds.

    A plain barrier leaves a slack of about `smoothing` on an active face, and so floods any state lighter than that.
    """
    return tableaus.value[row, face] / duals.span[row, face] + flows.face_share[row, face]  # type: ignore[no-any-return]


@inner
def centred_multipliers(sets: RowSets, tableaus: Tableaus, flows: Flows, smoothing: float) -> Multipliers:
    rows, faces = sets.offset.shape
    duals = Multipliers(
        np.zeros((rows, faces)), np.zeros((rows, faces)), np.zeros(rows), np.zeros(rows), np.zeros(rows)
    )
    for r in range(rows):
        for f in range(sets.faces[r]):
            length = norm(sets.normal[r, f], sets.size[r])
            duals.span[r, f] = min(1.0, sets.offset[r, f] + length)
            duals.face[r, f] = smoothing / importance(flows, tableaus, duals, r, f)
            duals.reach[r] = min(1.0, max(duals.reach[r], length))
        duals.room[r] = (1 - dot(sets.inside[r], sets.inside[r], sets.size[r])) / 2
        duals.ball[r] = smoothing * duals.reach[r] / duals.room[r]
    return duals


@in_place
def complementarity(sets: RowSets, tableaus: Tableaus, duals: Multipliers, flows: Flows) -> tuple[float, float]:
    """Over all constraints: the mean product of slack and multiplier, and the largest value of the smaller one."""
    total, count, undecided = 0.0, 0, 0.0
    for r in range(len(sets.faces)):
        if flows.alive[r] and sets.size[r] > 0:
            for f in range(sets.faces[r]):
                slack = importance(flows, tableaus, duals, r, f)
                total += slack * duals.face[r, f]
                undecided = max(undecided, min(slack, duals.face[r, f]))
            total += duals.room[r] * duals.ball[r] / duals.reach[r]
            undecided = max(undecided, min(duals.room[r], duals.ball[r] / duals.reach[r]))
            count += sets.faces[r] + 1
    return total / max(count, 1), undecided
