"""The largest inputs that are read. Each limit is far above what Algorithm 1 can be run on in a day."""

from collections.abc import Sequence
from math import prod

from reference.errors import InvalidInput

MOST_JSON_BYTES = 2**29  # a JSON file, or one line of a trace or of the protocol: some 25 million numbers
MOST_NUMBERS = 10**8  # 800 MB of float64
MOST_LAYERS = 10_000


def require_at_most(subject: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InvalidInput(f"{subject} is too large: {amount:,} {unit}, where the limit is {limit:,}")


def require_affordable(feature_shapes: Sequence[Sequence[int]]) -> None:
    """Refuse features that are too large to hold, or whose H Gram matrices of d × d would be."""
    horizon = len(feature_shapes)
    dimension = max((shape[-1] for shape in feature_shapes if shape), default=0)
    require_at_most("features", horizon, MOST_LAYERS, "layers")
    require_at_most("features", sum(prod(shape) for shape in feature_shapes), MOST_NUMBERS, "numbers")
    require_at_most(f"d = {dimension}", horizon * dimension**2, MOST_NUMBERS, "numbers in the Gram matrices")
