from fractions import Fraction

import numpy as np
import pytest
import sympy

from reference.layered_mdp import Shape
from reference.linear_mixture import (
    LinearMixtureMDP,
    definition1_violations,
    least_norm_bound,
    shape_of_features,
    transition_kernel,
)
from tests.reference.enumeration import fractions, lists
from tests.reference.refusals import refused, spelled


def fork():
    """Layers (1, 2, 1) with one action, where P_0 = θ_0 = (¼, ¾)."""
    return [np.eye(2)[None, None], np.array([[[[1.0, 0.0]]], [[[1.0, 0.0]]]])], [np.array([0.25, 0.75]), np.eye(2)[0]]


def test_a_valid_mdp():
    mdp = LinearMixtureMDP(*fork(), 1)
    assert (mdp.shape, mdp.dimension) == (Shape((1, 2, 1), 1), 2)
    assert lists(mdp.kernel) == [[[[0.25, 0.75]]], [[[1.0]], [[1.0]]]]


def test_kernel_of_symbols():
    x, y, t = sympy.symbols("x y t")
    assert lists(transition_kernel([np.array([[[[x, y]]]])], [np.array([t, 1 - t])])) == [[[[x * t + y * (1 - t)]]]]


def test_every_violation_is_listed():
    features, theta = fork()
    features[1][1, 0, 0] = (0.75, 1.0)  # of length 1.25
    theta[1] = np.array([3.0, 4.0])  # of length 5
    assert spelled(definition1_violations(features, theta, 3)) == [
        "layer 1, state 1, action 0, next state 0: ‖φ(s'|s,a)‖ must be at most 1 (off by 0.25)",
        "layer 1: ‖θ‖ must be at most B (off by 2)",
        "layer 1, state 0, action 0: P(·|s,a) must sum to 1 (off by 2)",
        "layer 1, state 1, action 0: P(·|s,a) must sum to 1 (off by 5.25)",
    ]
    assert definition1_violations(features, theta, 3, tolerance=6) == []


def test_violations_of_all_layers_are_kept():
    features, theta = fork()
    assert [violation.place for violation in definition1_violations(features, theta, 0.5)] == ["layer 0", "layer 1"]


def test_the_tolerance_on_the_norm_is_relative_to_its_bound():
    features, theta = [np.full((1, 1, 1, 1), 2.0**-20)], [np.array([2.0**20])]
    assert definition1_violations(features, theta, 2.0**20 - 1e-4) == []
    assert len(definition1_violations(features, theta, 2.0**20 - 1e-2)) == 1


def test_norms_of_fractions_are_compared_exactly():
    unit = fractions(["3/5", "4/5"])
    features = [unit.reshape(1, 1, 1, 2)]
    assert LinearMixtureMDP(features, [unit], 1).kernel[0].item() == 1
    assert definition1_violations(features, [unit], 1, tolerance=0) == []
    assert spelled(definition1_violations(features, [unit], 1 - Fraction("1e-40"), tolerance=0)) == [
        "layer 0: ‖θ‖ must be at most B (off by 1e-40)"
    ]


def test_an_invalid_mdp_cannot_be_built():
    with refused("invalid linear mixture MDP: layer 1: ‖θ‖ must be at most B (off by 0.125)"):
        LinearMixtureMDP(*fork(), 0.875)


@pytest.mark.parametrize("bound", [0, -1, np.inf, np.nan])
def test_invalid_norm_bound(bound):
    with refused(f"B must be positive and finite, not {bound}"):
        LinearMixtureMDP(*fork(), bound)


def test_theta_must_fit_the_features():
    features, theta = fork()
    with refused("theta has 1 layers, but features has 2"):
        LinearMixtureMDP(features, theta[:1], 1)
    with refused("theta[1] has the shape (3,), but the features have d = 2"):
        LinearMixtureMDP(features, [theta[0], np.ones(3)], 1)


def test_features_must_be_finite():
    features, theta = fork()
    features[1][1, 0, 0, 1] = np.inf
    with refused("features must be finite: layer 1, state 1, action 0, next state 0, coordinate 1"):
        LinearMixtureMDP(features, theta, 1)


def test_features_need_four_axes():
    with refused("features[0] must have the non-empty axes [s][a][s'][i], but has the shape (1, 1, 1)"):
        shape_of_features([np.ones((1, 1, 1))])


def test_least_norm_bound():
    assert least_norm_bound([np.array([1.0, 0.0]), np.array([3.0, -4.0])]) == 5
