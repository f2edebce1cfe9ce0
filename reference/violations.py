"""What a validity check reports: every broken rule, with its place and size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reference.arrays import Array
from reference.errors import InvalidInput

# Far above the rounding of a float64 sum, and far below any slip of the pen. Pass 0 with exact numbers.
ROUNDING = 1e-9
MOST_SPELLED_OUT = 5


@dataclass(frozen=True)
class Violation:
    """`rule` fails at `place` by `size`."""

    rule: str
    place: str
    size: float

    def __str__(self) -> str:
        return f"{self.place}: {self.rule} (off by {self.size:.3g})"


def place_name(layer: int, index: Sequence[int] = ()) -> str:
    """Spell out an index into an array with the axes [h][s, a, s', i]."""
    axes = ("layer", "state", "action", "next state", "coordinate")
    return ", ".join(f"{axis} {position}" for axis, position in zip(axes, (layer, *index), strict=False))


def violations_of(rule: str, layer: int, excess: Array, tolerance: float) -> list[Violation]:
    """One violation for each entry of `excess` that is above `tolerance` or is not a number."""
    excess = np.asarray(excess)
    broken = np.argwhere(np.logical_not(excess <= tolerance))
    return [Violation(rule, place_name(layer, index), float(excess[tuple(index)])) for index in broken.tolist()]


def require_valid(subject: str, violations: Sequence[Violation]) -> None:
    """Raise `InvalidInput` if there is any violation."""
    if violations:
        lines = [str(violation) for violation in violations[:MOST_SPELLED_OUT]]
        if len(violations) > len(lines):
            lines.append(f"and {len(violations) - len(lines)} more")
        raise InvalidInput(f"invalid {subject}: " + "; ".join(lines))
