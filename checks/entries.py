"""The entries of all layers at once, for measuring how far one answer is from another."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from reference.arrays import Layered, Vector

Entries: TypeAlias = Layered | Sequence[float]  # an array or a number for each layer


def flattened(layers: Entries) -> Vector:
    return np.concatenate(layers, axis=None)


def largest_difference(first: Entries, second: Entries) -> float:
    """max |x − y|, where −∞ agrees with −∞ alone."""
    x, y = flattened(first), flattened(second)
    return float(abs(x[x != y] - y[x != y]).max(initial=0))
