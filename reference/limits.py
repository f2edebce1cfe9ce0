"""The largest problems that are built or read. Each limit is far above what Algorithm 1 can be run on in a day."""

from collections.abc import Sequence
from math import prod

from reference.errors import InvalidInput

MOST_NUMBERS = 10**8  # 800 MB of float64
MOST_LAYERS = 10_000


def require_at_most(subject: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InvalidInput(f"{subject} is too large: {amount:,} {unit}, where the limit is {limit:,}")


def require_room(subject: str, numbers: int) -> None:
    """Refuse that many floats, before they are allocated."""
    require_at_most(subject, numbers, MOST_NUMBERS, f"numbers ({8 * numbers // 10**6:,} MB)")


def require_affordable(feature_shapes: Sequence[Sequence[int]], name: str = "features") -> None:
    """Refuse features that are too large to hold, or whose H Gram matrices of d × d would be."""
    horizon = len(feature_shapes)
    dimension = max((shape[-1] for shape in feature_shapes if shape), default=0)
    require_at_most(name, horizon, MOST_LAYERS, "layers")
    require_room(name, sum(prod(shape) for shape in feature_shapes))
    require_at_most(f"d = {dimension}", horizon * dimension**2, MOST_NUMBERS, "numbers in the Gram matrices")
