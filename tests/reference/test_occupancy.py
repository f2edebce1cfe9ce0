from fractions import Fraction

import numpy as np
import pytest
import sympy

from reference.occupancy import (
    flow_residuals,
    induced_policy,
    induced_policy_from_log,
    log_occupancy,
    mass_residuals,
    occupancy_measure,
    occupancy_violations,
)
from tests.reference.enumeration import SHAPES, enumerated_occupancy, exact_kernel, exact_policy, fractions, lists
from tests.reference.refusals import spelled

FORK = [np.array([[[0.75, 0.25], [0.25, 0.75]]]), np.ones((2, 2, 1))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("layers", "actions"), SHAPES)
def test_measure_equals_the_sum_over_all_trajectories(layers, actions, seed):
    rng = np.random.default_rng(seed)
    kernel, policy = exact_kernel(layers, actions, rng), exact_policy(layers, actions, rng)
    q = occupancy_measure(kernel, policy)
    assert lists(q) == lists(enumerated_occupancy(kernel, policy))
    assert all(isinstance(x, Fraction) for layer in q for x in layer.flat)
    assert occupancy_violations(q, kernel, tolerance=0) == []
    assert lists(occupancy_measure(kernel, induced_policy(q))) == lists(q)


def test_measure_of_symbols():
    p, t = sympy.symbols("p t")
    kernel = [np.array([[[t, 1 - t], [1 - t, t]]]), np.ones((2, 2, 1), dtype=object)]
    policy = [np.array([[p, 1 - p]]), np.eye(2, dtype=object)]
    q = occupancy_measure(kernel, policy)
    assert q[1][0, 0] == p * t + (1 - p) * (1 - t)  # the two ways into the first state
    assert [sympy.expand(residual) for residual in mass_residuals(q)] == [0, 0]


def test_residuals_have_the_sign_of_their_formulas():
    q = [np.array([[1.0, 0.5]]), np.array([[0.25, 0.25], [0.0, 0.25]])]
    assert mass_residuals(q) == [0.5, -0.25]
    assert lists(flow_residuals(q, FORK)) == [[0.875 - 0.5, 0.625 - 0.25]]


def test_every_violation_is_listed():
    q = [np.array([[1.125, -0.125]]), np.array([[1.0625, -0.25], [0.0, 0.0625]])]
    assert spelled(occupancy_violations(q, FORK)) == [
        "layer 0, state 0, action 1: q(s,a) must not be negative (off by 0.125)",
        "layer 1, state 0, action 1: q(s,a) must not be negative (off by 0.25)",
        "layer 1: q must sum to 1 over a layer (off by 0.125)",
        "layer 1, state 1: the flow out of a state must equal the flow into it (off by 0.125)",
    ]
    assert occupancy_violations(q, FORK, tolerance=0.25) == []


def test_induced_policy_is_uniform_where_there_is_no_mass():
    q = [fractions([["1/8", "3/8", 0], [0, 0, 0], ["1/2", 0, "1/2"]])]
    expected = fractions([["1/4", "3/4", 0], ["1/3", "1/3", "1/3"], ["1/2", 0, "1/2"]])
    assert lists(induced_policy(q)) == lists([expected])


@pytest.mark.filterwarnings("error")
def test_induced_policy_from_logarithms_survives_underflow():
    log_q = [np.array([[-2000.0, -2000.0 + np.log(3), -np.inf], [-np.inf] * 3, [0.0, -np.inf, -np.inf]])]
    expected = [[0.25, 0.75, 0], [1 / 3] * 3, [1, 0, 0]]
    np.testing.assert_allclose(induced_policy_from_log(log_q)[0], expected, rtol=1e-12)


@pytest.mark.filterwarnings("error")
def test_logarithm_of_no_mass_is_minus_infinity():
    assert lists(log_occupancy([np.array([[1.0, 0.0]])])) == [[[0.0, -np.inf]]]
