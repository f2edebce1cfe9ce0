"""The count of covered sequences, against the reference's regression run on every sequence."""

from fractions import Fraction
from itertools import product

import pytest

from proofs_numeric.lemma1.coins import fair_coins
from proofs_numeric.lemma1.exact import coin_failure
from proofs_numeric.lemma1.players import Regressor, Trial
from reference.algorithm import PAPER
from reference.trajectory import Trajectory

EPISODES = 8


@pytest.fixture(scope="module")
def largest_ratios():
    mdp = fair_coins()
    learner = Trial(mdp, PAPER, EPISODES).learner()
    start = [learner.ellipsoid(r.estimate(), r.gram) for r in learner.knowledge.regressions]
    ratios = []
    for tosses in product((0, 1), repeat=EPISODES):
        player = Regressor(mdp, learner, steers=False)
        history = [start, *(player.observe(Trajectory((0, s, 0), (0, 0), (0, 0))).ellipsoids for s in tosses)]
        ratios.append(max(c.distance(mdp.theta[h]) / c.radius for step in history for h, c in enumerate(step)))
    return ratios


@pytest.mark.parametrize("scale", [0.2, 0.295, 0.31, 0.34, 0.39, 0.42, 0.46, 1])
def test_lemma1_count_equals_enumeration(largest_ratios, scale):
    expected = Fraction(sum(ratio > scale for ratio in largest_ratios), 2**EPISODES)
    assert coin_failure(PAPER.radius, EPISODES)(scale) == expected
