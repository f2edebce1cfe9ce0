"""Wrong parts of the regression and the radius, for the controls of Lemma 1."""

from dataclasses import replace
from typing import Any

import numpy as np

from reference.algorithm import PAPER
from reference.arrays import Matrix
from reference.ellipsoid import confidence_radius
from reference.regression import Regression


def regress_on_true_state(regression: Regression, candidates: Matrix, imaginary: int, next_state: int) -> Regression:
    return regression.with_sample(candidates[next_state], 1)


def longest_feature(candidates: Matrix, gram: Matrix) -> int:
    return int(np.linalg.norm(candidates, axis=1).argmax())


def radius_without_bias(gram: Matrix, **given: Any) -> float:
    return confidence_radius(gram, **given | {"norm_bound": 0})


def radius_without_determinant(gram: Matrix, **given: Any) -> float:
    return confidence_radius(given["ridge"] * np.eye(len(gram)), **given)


TRUE_STATE = replace(PAPER, estimator=regress_on_true_state)
LONGEST_FEATURE = replace(PAPER, imaginary_state=longest_feature)
NO_BIAS_TERM = replace(PAPER, radius=radius_without_bias)
NO_DETERMINANT = replace(PAPER, radius=radius_without_determinant)
