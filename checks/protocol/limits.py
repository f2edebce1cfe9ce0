"""The largest files that are read. `reference.limits` has the limits on the problem itself."""

from reference.limits import MOST_NUMBERS, require_affordable, require_at_most  # noqa: F401

MOST_JSON_BYTES = 2**29  # a JSON file, or one line of a trace or of the protocol: some 25 million numbers
MOST_LOSS_TABLES = 10**7  # K·H. Each table is an array of its own, at some 130 bytes
LARGEST_ENTRY = 1e50  # so that no square or product overflows
