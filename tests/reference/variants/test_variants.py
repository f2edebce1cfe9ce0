from math import e, log, sqrt

import numpy as np
import pytest

from reference.algorithm import PAPER
from reference.instances.adversaries import own, seeded_run
from reference.instances.built_in import tiny
from reference.layered_mdp import Shape
from reference.occupancy import occupancy_measure, occupancy_violations
from reference.parameters import Parameters
from reference.regression import Regression
from reference.trajectory import Trajectory
from reference.variants.baselines import LEARNERS, CountingLearner, known_transition_learner
from reference.variants.counts import Counts, bernstein_box
from reference.variants.estimator import regress_on_every_state
from reference.variants.radius import sharper_radius

PARAMETERS = Parameters(eta=0.1, gamma=0.1, norm_bound=sqrt(2))
TINY = tiny()


def test_sharper_radius_in_closed_form():
    gram = 4 * np.diag([e, e**5])  # ln(det M / λ^d) = 6, and 2 ln(H/δ) = 6
    assert sharper_radius(gram, ridge=4, norm_bound=3, delta=2 / e**3, horizon=2) == pytest.approx(sqrt(36 + 3))


def test_full_vector_regression_takes_one_sample_for_each_successor():
    candidates = np.random.default_rng(0).random((3, 2))
    expected = start = Regression.without_data(2, 1.0)
    for regressor, target in zip(candidates, (0, 0, 1), strict=True):
        expected = expected.with_sample(regressor, target)
    found = regress_on_every_state(start, candidates, imaginary=0, next_state=2)
    np.testing.assert_allclose(found.gram, expected.gram)
    np.testing.assert_allclose(found.moment, expected.moment)


def test_bernstein_intervals_in_closed_form():
    counts = Counts(Shape((1, 2, 1), 2), [np.array([[[250, 750], [0, 0]]]), np.ones((2, 2, 1), dtype=int)])
    box, rate = bernstein_box(counts, 1000, 0.1), log(1000 * 4 * 2 / 0.1) / 999
    assert box.lower[0][0, 0, 0] == pytest.approx(0.25 - 2 * sqrt(0.25 * rate) - 14 * rate / 3)
    assert box.upper[0][0, 0, 1] == pytest.approx(0.75 + 2 * sqrt(0.75 * rate) + 14 * rate / 3)
    assert (box.lower[0][0, 1].tolist(), box.upper[0][0, 1].tolist()) == ([0, 0], [1, 1])


def test_the_counting_learner_renews_its_set_when_a_count_doubles():
    learner, renewals = CountingLearner(TINY.mdp.features, PARAMETERS, 100), []
    for k, action in enumerate([0] * 9 + [1], start=1):
        update = learner.observe(Trajectory((0, 1, 0, 0), (action, 0, 1), (0.5,) * 3))
        if update.after.transitions is not update.before.transitions:
            renewals.append(k)
    assert renewals == [1, 2, 4, 8, 10]
    assert learner.counts.transitions[0].tolist() == [[[0, 9], [0, 1]]]


def test_with_a_known_transition_the_bound_and_the_iterate_are_the_true_measure():
    kernel = TINY.mdp.kernel
    for episode in seeded_run(TINY, known_transition_learner(kernel, PARAMETERS), own, 10, seed=0):
        q = occupancy_measure(kernel, episode.policy)
        assert episode.update.upper_bounds == pytest.approx([q[h][x] for h, x in enumerate(episode.trajectory.pairs)])
        assert occupancy_violations([np.exp(layer) for layer in episode.update.after.log_q], kernel, 1e-7) == []


def test_each_named_variant_swaps_just_its_own_part():
    parts = {name: LEARNERS[name](TINY.mdp, PARAMETERS, 1, PAPER).parts for name in ("sharper-radius", "full-vector")}
    assert vars(parts["sharper-radius"]) == vars(PAPER) | {"radius": sharper_radius}
    assert vars(parts["full-vector"]) == vars(PAPER) | {"estimator": regress_on_every_state}
