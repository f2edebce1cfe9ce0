from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import chisquare

from reference.interaction import interact, sample_trajectory
from tests.reference.enumeration import paths
from tests.reference.refusals import refused

KERNEL = [np.array([[[0.75, 0.25], [0.0, 1.0]]]), np.ones((2, 2, 1))]
POLICY = [np.array([[0.625, 0.375]]), np.array([[0.5, 0.5], [0.25, 0.75]])]
LOSS = [np.array([[0.1, 0.2]]), np.array([[0.3, 0.4], [0.5, 0.6]])]


class Recorder:
    """Takes a new policy object after each episode, and answers with the number of episodes seen."""

    def __init__(self):
        self.policy, self.seen = POLICY, []

    def observe(self, trajectory):
        self.policy = list(self.policy)
        self.seen.append(trajectory)
        return len(self.seen)


def test_trajectories_follow_the_enumerated_distribution():
    rng, draws = np.random.default_rng(0), 1000
    seen = Counter(tuple(sample_trajectory(KERNEL, POLICY, LOSS, rng).pairs) for _ in range(draws))
    possible = {tuple((s, a) for _, s, a in steps): chance for chance, steps in paths(KERNEL, POLICY) if chance}
    assert seen.keys() == possible.keys()
    assert chisquare([seen[path] for path in possible], draws * np.array(list(possible.values()))).pvalue > 1e-3


@pytest.mark.parametrize("uniform", [0.0, np.nextafter(1, 0)])
def test_an_impossible_action_is_not_drawn_at_either_end_of_the_generators_range(uniform):
    policy = [np.array([[0.0, 1 - 1e-10, 0.0]])]
    trajectory = sample_trajectory([np.ones((1, 3, 1))], policy, policy, SimpleNamespace(random=lambda: uniform))
    assert (trajectory.states, trajectory.actions) == ((0, 0), (1,))


def test_the_adversary_sees_the_policy_and_the_past_and_the_player_only_its_own_losses():
    player, calls = Recorder(), []

    def adversary(k, policy, previous):
        calls.append((k, policy is player.policy, previous))
        return LOSS

    episodes = list(interact(KERNEL, player, adversary, 3, np.random.default_rng(0)))
    assert calls == [(1, True, None), (2, True, player.seen[0]), (3, True, player.seen[1])]
    assert [(e.number, e.update, e.trajectory) for e in episodes] == [(k, k, player.seen[k - 1]) for k in (1, 2, 3)]
    assert episodes[0].policy is POLICY and episodes[0].loss is LOSS
    for trajectory in player.seen:
        assert trajectory.losses == tuple(LOSS[h][pair] for h, pair in enumerate(trajectory.pairs))


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (LOSS[:1], "loss has 1 layers, but H is 2"),
        (
            [np.array([[0, 1.5]]), LOSS[1]],
            "invalid loss in episode 1: layer 0, state 0, action 1: ℓ(s,a) must lie in [0, 1] (off by 0.5)",
        ),
    ],
)
def test_an_adversarys_invalid_loss_is_named(loss, message):
    with refused(message):
        next(interact(KERNEL, Recorder(), lambda *_: loss, 1, np.random.default_rng(0)))
