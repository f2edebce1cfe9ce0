"""The unknowns of the projection, in the form that rows of both kinds share.

The probability of the successor that face f feeds is fixed + free · slack, where slack ≥ 0. A row also has caps: the
ball, if it came from an ellipsoid, or else an upper bound for each face.
"""

from math import log
from typing import NamedTuple

import numpy as np

from reference.arrays import Array
from reference.solvers.bundles import Bundles, most_of, new_packs
from reference.solvers.compilation import inlined, inner
from reference.solvers.packs import LANES, Packs, lanes_of

# Above this, a slack and its reciprocal are ordinary floats. Below it, the slack's logarithm is what counts.
FAINT = 1e-260


class Iterate(NamedTuple):
    """On the central path, push · importance = smoothing for each slack, and pull · room = smoothing · reach."""

    bundles: Bundles
    boxed: bool
    freedom: Array  # [b]: the most coordinates that a row has, and 0 if no row can vary
    potential: Array  # [s]
    fixed: Packs  # [b, f]
    free: Packs  # [b, f]: 1 or 0
    span: Packs  # [b, f]: how large the slack can be
    slack: Packs  # [b, f]
    log_faint: Array  # [b, f, lane]: the logarithm of a slack that is FAINT
    push: Packs  # [b, f]: the multiplier of slack ≥ 0
    capped: Packs  # [b, c]: 1 or 0
    reach: Packs  # [b, c]: how far a probability can move within the cap
    room: Packs  # [b, c]: the cap's own slack
    pull: Packs  # [b, c]: its multiplier


class Direction(NamedTuple):
    """A Newton direction. Slacks, rooms and multipliers change by relative amounts.

    Until the rows have been solved, `push` and `pull` hold the multipliers that the step aims at.
    """

    potential: Array  # [s]
    slack: Packs
    push: Packs
    room: Packs
    pull: Packs


@inner
def new_iterate(bundles: Bundles, boxed: bool) -> tuple[Iterate, Direction]:
    """An iterate in which nothing is free, with harmless values where a mask is 0, and room for a direction."""
    states, count, faces = len(bundles.first_slot) + 1, len(bundles.faces), most_of(bundles.faces)
    caps = faces if boxed else 1
    iterate = Iterate(
        bundles,
        boxed,
        np.zeros(count, np.uint32),
        np.zeros(states),
        fixed=new_packs(count, faces, 0.0),
        free=new_packs(count, faces, 0.0),
        span=new_packs(count, faces, 1.0),
        slack=new_packs(count, faces, 1.0),
        log_faint=np.empty((count, faces, LANES)),
        push=new_packs(count, faces, 1.0),
        capped=new_packs(count, caps, 0.0),
        reach=new_packs(count, caps, 1.0),
        room=new_packs(count, caps, 1.0),
        pull=new_packs(count, caps, 1.0),
    )
    return iterate, Direction(
        np.zeros(states),
        slack=new_packs(count, faces, 0.0),
        push=new_packs(count, faces, 0.0),
        room=new_packs(count, caps, 0.0),
        pull=new_packs(count, caps, 0.0),
    )


@inlined
def extent_of(iterate: Iterate, b: int) -> tuple[int, int]:
    """A bundle's number of faces, and its freedom."""
    return np.int64(iterate.bundles.faces[b]), np.int64(iterate.freedom[b])  # type: ignore[return-value]


@inlined
def caps_of(iterate: Iterate, b: int) -> int:
    return iterate.bundles.faces[b] if iterate.boxed else 1


@inlined
def free_slack(iterate: Iterate, b: int, f: int, lane: int, value: float, span: float) -> None:
    lanes_of(iterate.free)[b, f, lane] = 1
    lanes_of(iterate.span)[b, f, lane] = span
    lanes_of(iterate.slack)[b, f, lane] = value
    if value < FAINT:
        iterate.log_faint[b, f, lane] = log(value)


@inlined
def log_slack(iterate: Iterate, b: int, f: int, lane: int) -> float:
    slack = lanes_of(iterate.slack)[b, f, lane]
    return iterate.log_faint[b, f, lane] if slack < FAINT else log(slack)
