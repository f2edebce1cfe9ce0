"""A smaller radius than Lemma 1's that has the same guarantee."""

from math import log, sqrt

from reference.arrays import Matrix
from reference.ellipsoid import information_gain


def sharper_radius(gram: Matrix, *, ridge: float, norm_bound: float, delta: float, horizon: int) -> float:
    """β = √(λB² + ¼(2 ln(H/δ) + ln(det M / λ^d))), for the paper's regression on the imaginary next state.

    Its noise is a centred Bernoulli variable, hence ½-sub-Gaussian, where Lemma 1 allows for 1. A mixture centred on
    −θ* moves the term in B under the root.
    """
    return sqrt(ridge * norm_bound**2 + (2 * log(horizon / delta) + information_gain(gram, ridge)) / 4)
