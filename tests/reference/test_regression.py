import numpy as np
import pytest

from reference.regression import (
    Regression,
    imaginary_next_state,
    regress_on_imaginary_state,
    regression_objective,
    uncertainty,
)


def test_uncertainty_is_the_norm_under_the_inverse():
    gram = np.array([[2.0, 1.0], [1.0, 1.0]])  # its inverse is [[1, −1], [−1, 2]]
    candidates = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, -1.0], [0.0, 0.0]])
    np.testing.assert_allclose(uncertainty(candidates, gram), np.sqrt([1, 2, 5, 0]))


def test_imaginary_state_is_the_most_uncertain_and_not_the_longest():
    assert imaginary_next_state(np.array([[1.0, 0.0], [0.0, 0.5]]), np.diag([9.0, 1.0])) == 1


def test_a_tie_goes_to_the_first_state():
    assert imaginary_next_state(np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]), np.eye(2)) == 1


@pytest.mark.parametrize(("next_state", "moment"), [(1, [0.5, 0.25]), (0, [0, 0])])
def test_the_sample_is_at_the_imaginary_state_whichever_came_true(next_state, moment):
    before = Regression.without_data(2, 3.0)
    after = regress_on_imaginary_state(before, np.array([[1.0, 0.0], [0.5, 0.25]]), 1, next_state)
    assert after.gram.tolist() == [[3.25, 0.125], [0.125, 3.0625]]
    assert after.moment.tolist() == moment
    assert (before.gram.tolist(), before.moment.tolist()) == ([[3, 0], [0, 3]], [0, 0])


def test_estimate_equals_least_squares_with_the_ridge_as_extra_rows():
    rng = np.random.default_rng(0)
    regressors, targets, ridge = rng.standard_normal((7, 3)), rng.random(7), 0.3
    regression = Regression.without_data(3, ridge)
    for regressor, target in zip(regressors, targets, strict=True):
        regression = regression.with_sample(regressor, target)
    theta, residual, *_ = np.linalg.lstsq(np.vstack([regressors, ridge**0.5 * np.eye(3)]), np.pad(targets, (0, 3)))
    np.testing.assert_allclose(regression.estimate(), theta)
    assert regression_objective(theta, regressors, targets, ridge) == pytest.approx(residual[0])
