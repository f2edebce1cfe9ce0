from fractions import Fraction

import pytest

from proofs_numeric.theorem2.bayes import bayes_regret
from proofs_numeric.theorem2.learners import lower_bound
from reference.instances.hard_family import EXAMPLE

HIGH, LOW = Fraction(3, 4), Fraction(1, 4)


def test_two_mirrored_arms():
    """Either arm tells as much, so follow the majority: it errs with probability ½, ¼, ¼ and 5/32, at a cost of ½."""
    expected = (Fraction(1, 2) + LOW + LOW + Fraction(5, 32)) / 2
    assert bayes_regret([[HIGH, LOW], [LOW, HIGH]], 4) == expected


def test_one_pull_can_settle_everything():
    """The second arm is wrong half of the time, at a cost of ½, and one pull of it reveals the world."""
    one, zero, half = Fraction(1), Fraction(0), Fraction(1, 2)
    assert bayes_regret([[half, half], [one, zero]], 3) == Fraction(1, 4)


def test_merging_symmetric_states_changes_nothing():
    chances = [[HIGH if arm == world else LOW for world in range(3)] for arm in range(3)]
    assert bayes_regret(chances, 5, lambda weights: tuple(sorted(weights))) == bayes_regret(chances, 5)


def test_the_bound_on_the_built_in_member():
    assert lower_bound(EXAMPLE) == pytest.approx(0.0375 * 8 * 2 * 1000**0.5 + 0.03 * 8 * 12_000**0.5)
