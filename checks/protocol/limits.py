"""The largest files that are read. `reference.limits` has the limits on the problem itself."""

import numpy as np

from reference.arrays import Layered
from reference.errors import InvalidInput

MOST_JSON_BYTES = 2**29  # a JSON file, or one line of a trace or of the protocol: some 25 million numbers
MOST_LOSS_TABLES = 10**7  # K·H. Each table is an array of its own, at some 130 bytes
LARGEST_ENTRY = 1e50  # so that no square or product overflows


def require_moderate(name: str, arrays: Layered) -> None:
    if any(np.abs(array).max() > LARGEST_ENTRY for array in arrays):
        raise InvalidInput(f"{name} holds a number beyond the limit of ±{LARGEST_ENTRY:g}")
