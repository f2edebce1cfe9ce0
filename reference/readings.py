"""The three readings of Eq. (3), by the names that commands and files use. Each set contains the one before it:

shared        one θ ∈ C_h gives all rows of layer h, as printed. Eq. (4) is then not convex.
rectangular   each row has a θ ∈ C_h of its own. The default: the proof of Theorem 1 needs a convex Eq. (4).
interval      each entry has a θ ∈ C_h of its own.
"""

from collections.abc import Callable, Sequence

from reference.arrays import Features
from reference.ellipsoid import Ellipsoid
from reference.rowwise_sets import RectangularSet, interval_set
from reference.transition_set import TransitionSet


def _shared_set(features: Features, ellipsoids: Sequence[Ellipsoid]) -> TransitionSet:
    from reference.shared_set import SharedSet  # loads SCIP, which the other readings do without

    return SharedSet(features, ellipsoids)


READINGS: dict[str, Callable[[Features, Sequence[Ellipsoid]], TransitionSet]] = {
    "rectangular": RectangularSet,
    "interval": interval_set,
    "shared": _shared_set,
}
