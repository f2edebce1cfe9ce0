"""The unknowns of the projection, in the form that rows of both kinds share.

The probability of successor j is fixed + free · slack, where slack ≥ 0. A row also has caps: the ball, if it came
from an ellipsoid, or else an upper bound for each successor.
"""

from math import log
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.compilation import in_place, inner
from reference.solvers.layers import Layer, Layout, horizon_of


class Iterate(NamedTuple):
    """On the central path, push · importance = smoothing for each slack, and pull · room = smoothing · reach."""

    layout: Layout
    boxed: bool
    freedom: Array  # [h]
    feeders: Array  # [s, 2]: the first row that can lead to a state, and the end of the last
    potential: Array  # [s]
    fixed: Array  # [j, r]
    free: Array  # [j, r]: 1 or 0
    span: Array  # [j, r]: how large the slack can be
    slack: Array  # [j, r]: may underflow, unlike its logarithm
    log_slack: Array  # [j, r]
    push: Array  # [j, r]: the multiplier of slack ≥ 0
    capped: Array  # [c, r]: 1 or 0
    reach: Array  # [c, r]: how far a probability can move within the cap
    room: Array  # [c, r]: the cap's own slack
    pull: Array  # [c, r]: its multiplier


class Direction(NamedTuple):
    """A Newton direction. Slacks, rooms and multipliers change by relative amounts.

    Until the rows have been solved, `push` and `pull` hold the multipliers that the step aims at.
    """

    potential: Array  # [s]; first the right-hand side that goes with `jacobian`
    jacobian: Array  # [s, t], where t counts from the first state of the layer before that of s
    slack: Array
    push: Array
    room: Array
    pull: Array


@inner
def new_iterate(layout: Layout, successors: int, boxed: bool) -> tuple[Iterate, Direction]:
    """An iterate in which nothing is free, with harmless values where a mask is 0, and room for a direction."""
    states, rows = layout.first_state[-1], layout.first_state[-2] * layout.actions
    each, cap = (successors, rows), (successors if boxed else 1, rows)
    iterate = Iterate(
        layout,
        boxed,
        np.zeros(horizon_of(layout), np.int64),
        np.zeros((states, 2), np.uint64),
        np.zeros(states),
        fixed=np.zeros(each),
        free=np.zeros(each),
        span=np.ones(each),
        slack=np.ones(each),
        log_slack=np.zeros(each),
        push=np.ones(each),
        capped=np.zeros(cap),
        reach=np.ones(cap),
        room=np.ones(cap),
        pull=np.ones(cap),
    )
    jacobian = np.zeros((states, 3 * successors))
    return iterate, Direction(np.zeros(states), jacobian, np.zeros(each), np.zeros(each), np.zeros(cap), np.zeros(cap))


@in_place
def free_slack(iterate: Iterate, successor: int, row: int, value: float, span: float) -> None:
    iterate.free[successor, row], iterate.span[successor, row] = 1, span
    iterate.slack[successor, row], iterate.log_slack[successor, row] = value, log(value)


@in_place
def layer_of(iterate: Iterate, h: int) -> Layer:
    first, actions = iterate.layout
    successors = first[h + 2] - first[h + 1]
    rows = np.uint64(first[h] * actions), np.uint64(first[h + 1] * actions)
    caps = successors if iterate.boxed else 1
    return Layer(
        h, rows[0], rows[1], first[h], first[h + 1] - first[h], first[h + 1], successors, caps, iterate.freedom[h]
    )
