"""What the solvers take for zero."""

# A result that is this small beside the terms that it came from is rounding: a few hundred units in the last place.
DUST = 1e-13

# A row's set counts as empty only if it stays empty when each probability may be off by this much. It matches what
# the validity checks let pass, so that the rounding of a valid instance never empties a set.
EMPTINESS = 1e-9
