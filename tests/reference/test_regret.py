from fractions import Fraction

import numpy as np
import pytest
import sympy

from reference.regret import RegretLedger, regret, regret_from_occupancies
from tests.reference.enumeration import (
    SHAPES,
    deterministic_policies,
    enumerated_loss,
    exact_kernel,
    exact_loss,
    exact_policy,
)

EPISODES = 3


def exact_run(layers, actions):
    rng = np.random.default_rng(5)
    kernel = exact_kernel(layers, actions, rng)
    return kernel, *([draw(layers, actions, rng) for _ in range(EPISODES)] for draw in (exact_policy, exact_loss))


def total(kernel, policies, losses):
    return sum(enumerated_loss(kernel, policy, loss) for policy, loss in zip(policies, losses, strict=True))


@pytest.mark.parametrize(("layers", "actions"), SHAPES)
def test_all_forms_of_regret_equal_enumeration_of_policies_and_trajectories(layers, actions):
    kernel, policies, losses = exact_run(layers, actions)
    least = min(total(kernel, [rival] * EPISODES, losses) for rival in deterministic_policies(layers, actions))
    ledger = RegretLedger.empty(kernel)
    for policy, loss in zip(policies, losses, strict=True):
        ledger = ledger.after(policy, loss)
    found = [regret(kernel, policies, losses), regret_from_occupancies(kernel, policies, losses), ledger.regret()]
    assert found == [total(kernel, policies, losses) - least] * 3
    assert all(isinstance(value, Fraction) for value in found)
    assert ledger.regret_of(policies[0]) == total(kernel, policies[:1] * EPISODES, losses) - least


@pytest.mark.parametrize("form", [regret, regret_from_occupancies])
def test_regret_against_a_given_comparator(form):
    kernel, policies, losses = exact_run(*SHAPES[0])
    expected = total(kernel, policies, losses) - total(kernel, policies[:1] * EPISODES, losses)
    assert form(kernel, policies, losses, policies[0]) == expected


@pytest.mark.parametrize("form", [regret, regret_from_occupancies])
def test_regret_of_symbols(form):
    p, x, y = sympy.symbols("p x y")
    kernel, first_arm = [np.ones((1, 2, 1), dtype=object)], [np.array([[1, 0]], dtype=object)]
    found = form(kernel, [[np.array([[p, 1 - p]])]], [[np.array([[x, y]])]], first_arm)
    assert sympy.expand(found - (1 - p) * (y - x)) == 0


def test_regret_is_negative_for_a_learner_that_follows_a_switch():
    first, second = [np.array([[1.0, 0.0]])], [np.array([[0.0, 1.0]])]
    assert regret([np.ones((1, 2, 1))], [first, second], [second, first]) == -1


def test_empty_ledger_has_no_regret():
    ledger = RegretLedger.empty([np.ones((1, 2, 1))])
    assert (ledger.regret(), ledger.total_loss[0].tolist()) == (0, [[0, 0]])
