from dataclasses import replace
from math import log, sqrt

import numpy as np
import pytest

from reference.algorithm import Learner, Parts
from reference.errors import EmptyConfidenceSet
from reference.instances.built_in import tiny
from reference.instances.families import kernel_mixture, one_hot, random_loss, rescaled
from reference.interaction import interact
from reference.layered_mdp import Shape
from reference.mirror_descent import mirror_step
from reference.occupancy import occupancy_measure, occupancy_violations
from reference.parameters import Parameters
from reference.rowwise_sets import RectangularSet, interval_set
from reference.trajectory import Trajectory
from reference.upper_occupancy import upper_occupancy
from tests.reference.enumeration import lists
from tests.reference.refusals import refused

READINGS = [RectangularSet, interval_set]
PARAMETERS = Parameters(eta=0.3, gamma=0.05, norm_bound=sqrt(2), ridge=2.0, delta=0.2)
FIRST = Trajectory((0, 1, 0, 0), (0, 1, 1), (0.5, 1.0, 0.25))


def play(mdp, parts, episodes):
    rng = np.random.default_rng(0)
    learner = Learner(mdp.features, replace(PARAMETERS, norm_bound=mdp.norm_bound), parts)
    return list(interact(mdp.kernel, learner, lambda *_: random_loss(mdp.shape, rng), episodes, rng))


@pytest.mark.parametrize("reading", READINGS)
def test_with_one_step_the_learner_is_exp3_ix(reading):
    # Neu (2015): play arm a with probability ∝ exp(−η L̂(a)), and add ℓ / (p(a) + γ) to L̂ of the arm that was played.
    estimated = np.zeros(4)
    for episode in play(one_hot([np.ones((1, 4, 1))]), Parts(transition_set=reading), 60):
        weights = np.exp(-PARAMETERS.eta * estimated)
        chances, arm = weights / weights.sum(), episode.trajectory.actions[0]
        np.testing.assert_allclose(episode.policy[0][0], chances, rtol=1e-8)
        estimated[arm] += episode.trajectory.losses[0] / (chances[arm] + PARAMETERS.gamma)


def test_the_first_episode_worked_out():
    learner = Learner(tiny().mdp.features, PARAMETERS)
    assert lists(learner.policy) == [[[0.5] * 2], [[0.5] * 2] * 2, [[0.5] * 2] * 2]
    np.testing.assert_allclose(np.exp(np.vstack(learner.knowledge.log_q))[:, 0], [0.5, 0.25, 0.25, 0.25, 0.25])
    update = learner.observe(FIRST)

    # Under M_0 = 2I the longest feature is the most uncertain. All three imaginary states came true.
    assert update.imaginary == [1, 0, 0]
    for ellipsoid, phi in zip(update.ellipsoids, np.array([(0.75, -0.5), (0.75, -0.25), (0, 1)]), strict=True):
        np.testing.assert_allclose(ellipsoid.gram, 2 * np.eye(2) + np.outer(phi, phi))
        np.testing.assert_allclose(ellipsoid.center, phi / (2 + phi @ phi), atol=1e-15)
        assert ellipsoid.radius == pytest.approx(2 + sqrt(2 * log(3 / 0.2) + log(1 + phi @ phi / 2)))
    assert update.upper_bounds == [0.5] * 3  # 𝒫_1 can lead anywhere, so u = π
    assert lists(update.loss_estimate) == [[[0.5 / 0.55, 0]], [[0, 0], [0, 1 / 0.55]], [[0, 0.25 / 0.55], [0, 0]]]
    assert update.after is learner.knowledge


@pytest.mark.parametrize("reading", READINGS)
def test_the_bound_uses_the_old_set_and_the_step_the_new_one(reading):
    mdp = tiny().mdp
    episodes = play(mdp, Parts(transition_set=reading, radius=lambda gram, **_: 2.0), 40)
    previous, last = episodes[-2].update, episodes[-1].update
    old, new = (reading(mdp.features, update.ellipsoids) for update in (previous, last))
    under_old, under_new = (
        [
            upper_occupancy(episodes[-1].policy, transitions)[h][pair]
            for h, pair in enumerate(episodes[-1].trajectory.pairs)
        ]
        for transitions in (old, new)
    )
    assert last.before is previous.after
    assert last.upper_bounds == pytest.approx(under_old)
    assert last.upper_bounds != pytest.approx(under_new)
    step = mirror_step(previous.after.log_q, last.loss_estimate, PARAMETERS.eta, new)
    np.testing.assert_allclose(np.vstack(last.after.log_q), np.vstack(step.log_q), atol=1e-8)
    q = np.exp(np.vstack(last.projection.log_q))
    np.testing.assert_allclose(np.vstack(last.after.policy), q / q.sum(axis=1, keepdims=True))


def generic(layers, actions, dimension):
    return kernel_mixture(Shape(layers, actions), dimension, np.random.default_rng(1))


def with_features(change):
    mdp = generic((1, 3, 2, 1), 2, 2)
    return rescaled([phi @ change for phi in mdp.features], [np.linalg.pinv(change) @ theta for theta in mdp.theta])


def with_an_unreachable_state():
    first, *rest = generic((1, 3, 2, 1), 2, 2).features
    first = np.stack([first[:, :, 0] + first[:, :, 1], 0 * first[:, :, 1], first[:, :, 2]], axis=2)
    return rescaled([first, *rest], generic((1, 3, 2, 1), 2, 2).theta)


EDGE_CASES = {
    "one step": lambda: generic((1, 1), 3, 2),
    "one action": lambda: generic((1, 2, 3, 1), 1, 2),
    "one dimension": lambda: generic((1, 2, 3, 1), 2, 1),
    "layers of one state": lambda: generic((1, 1, 2, 1, 1), 2, 2),
    "nothing to choose or learn": lambda: generic((1, 1), 1, 1),
    "unreachable state": with_an_unreachable_state,
    "deterministic rows": lambda: one_hot([np.eye(2)[None], np.array([np.eye(2)] * 2), np.ones((2, 2, 1))]),
    "zero coordinate": lambda: with_features(np.eye(2, 3)),
    "collinear coordinates": lambda: with_features(np.array([[1.0, 0.0, 0.5], [0.0, 1.0, 0.0]])),
}


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("case", EDGE_CASES)
def test_edge_cases_keep_the_learners_invariants(case, reading):
    mdp = EDGE_CASES[case]()
    for episode in play(mdp, Parts(transition_set=reading), 5):
        update, truth = episode.update, occupancy_measure(mdp.kernel, episode.policy)
        q = [np.exp(layer) for layer in update.after.log_q]
        assert occupancy_violations(q, update.projection.kernel, tolerance=1e-7) == []
        assert update.after.transitions.contains(update.projection.kernel, tolerance=1e-7)
        assert update.after.transitions.contains(mdp.kernel)
        for h, pair in enumerate(episode.trajectory.pairs):
            assert truth[h][pair] <= update.upper_bounds[h] + 1e-9


def test_a_failed_episode_leaves_the_learner_as_it_was():
    learner = Learner(tiny().mdp.features, PARAMETERS, Parts(radius=lambda gram, **_: 0.01))
    before = learner.knowledge
    with refused("losses[0] must lie in [0, 1], not 2"):
        learner.observe(replace(FIRST, losses=(2, 0, 0)))
    with pytest.raises(EmptyConfidenceSet):
        learner.observe(FIRST)
    assert learner.knowledge is before


def test_the_learner_keeps_its_own_float_copy_of_the_features():
    features = [np.ones((1, 2, 1, 1), dtype=int)]
    learner = Learner(features, PARAMETERS)
    features[0][:] = 0
    assert learner.features[0].dtype == float
    assert learner.features[0].all()
