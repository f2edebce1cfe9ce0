from dataclasses import replace

import numpy as np
import pytest

from reference.instances.adversaries import ADVERSARIES, adaptive, fixed, iid, own, seeded_run, switching
from reference.instances.families import one_hot
from reference.instances.instance import Instance
from reference.variants.baselines import UniformPlayer
from tests.reference.refusals import refused

BANDIT = Instance(one_hot([np.ones((1, 2, 1))]), [[np.array([[0.25, 1.0]])]])
ALTERNATING = replace(BANDIT, losses=[[np.array([[0.0, 1.0]])], [np.array([[0.5, 0.0]])]])


def losses_of(adversary, instance, episodes, seed=0, policy=(0.5, 0.5)):
    player = UniformPlayer(instance.mdp.shape)
    player.policy = [np.array([policy])]
    return [episode.loss[0][0].tolist() for episode in seeded_run(instance, player, adversary, episodes, seed)]


def test_own_losses_are_played_in_order_and_a_single_one_throughout():
    assert losses_of(own, ALTERNATING, 2) == [[0, 1], [0.5, 0]]
    assert losses_of(own, BANDIT, 3) == [[0.25, 1]] * 3


def test_too_few_losses_are_refused_before_the_run():
    with refused("there are 2 losses for 3 episodes: give one loss, or one for each episode"):
        own(ALTERNATING, 3, np.random.default_rng(0))


def test_fixed_plays_the_mean_of_a_sequence():
    assert losses_of(fixed, ALTERNATING, 3) == [[0.25, 0.5]] * 3


def test_iid_losses_are_bernoulli_with_the_base_as_their_mean():
    losses = np.array(losses_of(iid, BANDIT, 400))
    assert set(losses.flat) == {0, 1}
    assert losses.mean(axis=0) == pytest.approx([0.25, 1], abs=4 * (0.25 * 0.75 / 400) ** 0.5)


def test_each_switch_overturns_the_best_arm():
    totals = np.cumsum(losses_of(switching, BANDIT, 14), axis=0)
    assert totals[[1, 5, 13]].argmin(axis=1).tolist() == [0, 1, 0]


def test_adaptive_raises_the_loss_of_the_favoured_arm():
    assert losses_of(adaptive, BANDIT, 1, policy=(1.0, 0.0)) == [[0.625, 0.5]]


@pytest.mark.parametrize("name", ADVERSARIES)
def test_without_own_losses_the_seed_decides(name):
    first, again, other = (losses_of(ADVERSARIES[name], Instance(BANDIT.mdp), 20, seed) for seed in (0, 0, 1))
    assert first == again != other
