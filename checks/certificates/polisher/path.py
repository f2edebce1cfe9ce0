"""Follow a central path, on which the barrier's weight is 2^−depth, in strides that adapt to how it bends."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from flint import ctx

from checks.certificates.exact import CertificateError

State = TypeVar("State")

FIRST_STRIDE = 4
# The first point is found from afar, with no shorter stride to fall back on.
FIRST_PATIENCE = 300
# A stride is given up after `PATIENCE` steps shorter than `LONG`. One that succeeds doubles, or triples if `QUICK`.
PATIENCE = 8
QUICK = 4
LONG = 0.5
# Enough for thin sets and large multipliers: Newton's matrices are squares of numbers that span 1e-20 to 1e20.
GUARD_BITS = 256


class Advance(NamedTuple, Generic[State]):
    """The outcome of one damped Newton step."""

    state: State
    length: float
    central: bool


def working_bits(depth: int) -> int:
    """Where slacks are as small as 2^−depth, Newton's matrix has a condition number of about their inverse square."""
    return GUARD_BITS + 2 * max(depth, 0)


def follow(advance: Callable[[State, int], Advance[State]], state: State, depth: int, goal: int, spread: int) -> State:
    """From `state` to the path at `depth`, and along it to `goal`. The least weight is 2^−`spread` of the barrier's."""

    def settle(state: State, depth: int, patience: int, long_steps: int) -> tuple[State | None, int]:
        steps = 0
        with ctx.workprec(working_bits(depth + spread)), suppress(ZeroDivisionError):  # a singular Newton matrix
            for steps in range(1, patience + long_steps):
                state, length, central = advance(state, depth)
                if central:
                    return state, steps
                if length < LONG and (patience := patience - 1) == 0:
                    break
        return None, steps

    found, _ = settle(state, depth, FIRST_PATIENCE, 0)
    stride = FIRST_STRIDE
    while found is not None and depth < goal and stride > 0:
        stride = min(stride, goal - depth)
        further, steps = settle(found, depth + stride, PATIENCE if stride > 1 else FIRST_PATIENCE, stride)
        if further is None:
            stride = (stride + 2) // 4
        else:
            found, depth, stride = further, depth + stride, stride * (3 if steps <= QUICK else 2)
    if found is None or depth < goal:
        raise CertificateError(f"the polisher lost the central path at a barrier weight of 2^{-depth}")
    return found
