from math import inf, log, nan, sqrt

import pytest

from reference.layered_mdp import Shape
from reference.parameters import Parameters, learning_rate, theorem1_parameters
from tests.reference.refusals import refused

SHAPE = Shape((1, 2, 2, 1), 5)  # H = 3 and SA = 30


def test_the_papers_rate():
    rate = learning_rate(SHAPE, 1000, 0.25)
    assert rate == pytest.approx(sqrt(3 * log(360) / 30_000))
    assert theorem1_parameters(SHAPE, 1000, 2.0, 7.0, 0.25) == Parameters(rate, rate, 2.0, 7.0, 0.25)


def test_defaults_and_no_implicit_exploration():
    assert Parameters(eta=1, gamma=0, norm_bound=2) == Parameters(1, 0, 2, ridge=1, delta=0.1)


@pytest.mark.parametrize("value", [0, -1, inf, nan])
@pytest.mark.parametrize(("field", "name"), [("eta", "eta"), ("norm_bound", "B"), ("ridge", "ridge")])
def test_parameters_that_must_be_positive(field, name, value):
    with refused(f"{name} must be positive and finite, not {value}"):
        Parameters(**{"eta": 1, "gamma": 1, "norm_bound": 1, field: value})


@pytest.mark.parametrize("gamma", [-0.5, inf, nan])
def test_invalid_gamma(gamma):
    with refused(f"gamma must be finite and not negative, not {gamma}"):
        Parameters(1, gamma, 1)


@pytest.mark.parametrize("delta", [0, 1, nan])
def test_invalid_delta(delta):
    with refused(f"delta must lie strictly between 0 and 1, not {delta}"):
        Parameters(1, 1, 1, delta=delta)
    with refused(f"delta must lie strictly between 0 and 1, not {delta}"):
        learning_rate(SHAPE, 10, delta)


def test_no_episodes():
    with refused("the number of episodes K must be positive and finite, not 0"):
        learning_rate(SHAPE, 0, 0.1)


def test_parameters_that_float64_cannot_carry():
    assert Parameters(1, 1, 1, ridge=1e-12, delta=1e-290).ridge == 1e-12
    with refused("ridge must be at least 1e-12, or float64 loses it in M, but is 1e-20"):
        Parameters(1, 1, 1, ridge=1e-20)
    with refused("delta must be at least 1e-290, or H/δ overflows, but is 1e-320"):
        Parameters(1, 1, 1, delta=1e-320)
