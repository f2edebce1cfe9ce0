"""Section 4.1: the regression on all successors at once, which the paper sets aside."""

from reference.arrays import Matrix
from reference.regression import Regression


def regress_on_every_state(regression: Regression, candidates: Matrix, imaginary: int, next_state: int) -> Regression:
    """M ← M + Σ_{s'} φ(s')φ(s')ᵀ and b ← b + φ(s_{h+1}): one sample for each s', whose target is 1{s' = s_{h+1}}.

    Lemma 1's radius, computed from this M, still covers θ*. The proof of `sharper_radius` does not carry over.
    """
    return Regression(regression.gram + candidates.T @ candidates, regression.moment + candidates[next_state])
