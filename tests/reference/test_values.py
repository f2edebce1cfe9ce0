from fractions import Fraction

import numpy as np
import pytest

from reference.values import best_policy, expected_loss, policy_values
from tests.reference.enumeration import (
    SHAPES,
    deterministic_policies,
    enumerated_loss,
    exact_kernel,
    exact_loss,
    exact_policy,
    lists,
)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("layers", "actions"), SHAPES)
def test_expected_loss_and_best_policy_equal_enumeration(layers, actions, seed):
    rng = np.random.default_rng(seed)
    kernel, policy, loss = (draw(layers, actions, rng) for draw in (exact_kernel, exact_policy, exact_loss))
    value = expected_loss(kernel, policy, loss)
    assert isinstance(value, Fraction)
    assert value == enumerated_loss(kernel, policy, loss)
    least = min(enumerated_loss(kernel, rival, loss) for rival in deterministic_policies(layers, actions))
    assert enumerated_loss(kernel, best_policy(kernel, loss), loss) == least


def test_values_of_a_worked_example():
    kernel = [np.array([[[0.75, 0.25], [0.0, 1.0]]]), np.ones((2, 2, 1))]
    policy = [np.array([[0.5, 0.5]]), np.array([[1.0, 0.0], [0.25, 0.75]])]
    loss = [np.array([[0.0, 0.5]]), np.array([[0.5, 1.0], [1.0, 0.0]])]
    action_values, state_values = policy_values(kernel, policy, loss)
    assert lists(action_values) == [[[0.75 * 0.5 + 0.25 * 0.25, 0.5 + 0.25]], [[0.5, 1.0], [1.0, 0.0]]]
    assert lists(state_values) == [[(0.4375 + 0.75) / 2], [0.5, 0.25], [0.0]]


def test_best_policy_accepts_a_loss_now_to_avoid_a_larger_one_and_breaks_ties_to_the_first_action():
    kernel = [np.eye(2)[None], np.ones((2, 2, 1))]
    loss = [np.array([[0.0, 0.25]]), np.array([[1.0, 0.75], [0.25, 0.25]])]
    assert lists(best_policy(kernel, loss)) == [[[0, 1]], [[0, 1], [1, 0]]]


def test_best_policy_sees_a_gap_below_the_precision_of_floats():
    kernel, loss = [np.ones((1, 2, 1), dtype=object)], [np.array([[1, 1 - Fraction("1e-30")]])]
    assert lists(best_policy(kernel, loss)) == [[[0, 1]]]
