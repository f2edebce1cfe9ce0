import pickle
from dataclasses import replace

import numpy as np
import pytest

from proofs_numeric.situations import Situation
from reference.algorithm import Learner, Parts
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet, InvalidInput
from reference.instances.adversaries import own
from reference.instances.bowtie import bowtie
from reference.instances.built_in import tiny
from reference.instances.families import kernel_mixture, sparse_mixture
from reference.interaction import interact
from reference.layered_mdp import Shape, uniform_policy
from reference.linear_mixture import transition_kernel
from reference.mirror_descent import divergence, unconstrained_step
from reference.occupancy import log_occupancy, occupancy_measure, occupancy_violations
from reference.parameters import theorem1_parameters
from reference.readings import READINGS
from reference.rowwise_sets import BoxSet
from reference.shared_set import SharedSet
from reference.solvers.global_search import WIDTH, OpenGap
from reference.transition_set import LARGEST, SMALLEST
from reference.upper_occupancy import upper_occupancy

BOWTIE = bowtie().mdp
SMALL = Shape((1, 2, 2, 1), 2)


def around(theta, radius):
    return [Ellipsoid(center, np.eye(len(center)), radius) for center in theta]


def on_bowtie(radius=3.0):
    return SharedSet(BOWTIE.features, around(BOWTIE.theta, radius))


def projected(transitions, target):
    projection = transitions.project(log_occupancy([np.array(layer, dtype=float) for layer in target]))
    return [np.exp(layer) for layer in projection.log_q]


def grid_of_members(situation, points=15):
    """With d = 2 the θ of a mixture of kernels that give distributions lie on a line, so a grid can cover them."""
    mdp, layers = situation.mdp, []
    for phi, theta, ellipsoid in zip(mdp.features[:-1], mdp.theta, situation.ellipsoids, strict=False):
        line = [theta + step * np.array([1, -1]) for step in np.linspace(-4, 4, 2001)]
        members = [phi @ x for x in line if ellipsoid.contains(x) and (phi @ x).min() >= 0]
        layers.append([members[i] for i in np.linspace(0, len(members) - 1, points).astype(int)])
    return [[first, second, mdp.kernel[-1]] for first in layers[0] for second in layers[1]]


@pytest.mark.parametrize(("reading", "expected"), [("shared", 1 / 4), ("rectangular", 1 / 2), ("interval", 1 / 2)])
def test_the_readings_differ_on_the_bowtie(reading, expected):
    """Uniform play reaches x with probability t/2 + (1 − t)/2 for one t, and 1 if each action has its own."""
    transitions = READINGS[reading](BOWTIE.features, around(BOWTIE.theta, 3.0))
    assert upper_occupancy(uniform_policy(BOWTIE.shape), transitions)[1] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("sense", [LARGEST, SMALLEST])
def test_reach_where_the_ellipsoid_binds(sense):
    """A radius of √2/10 allows |t − ½| ≤ 0.1, and q(x) = ½ + (2p − 1)(t − ½)."""
    policy = [np.array([[0.75, 0.25]]), np.full((2, 2), 0.5)]
    reach = on_bowtie(2**0.5 / 10).extreme_reach(policy, 1, 0, sense)
    assert reach.probability == pytest.approx(0.5 + sense * 0.05, abs=1e-9)
    assert reach.enclosure.lower <= reach.probability <= reach.enclosure.upper <= reach.enclosure.lower + WIDTH


def test_projection_leaves_a_stationary_point_for_a_global_minimiser():
    """Descent starts at t = ½, where the slope is 0. The minimisers are those of proofs_numeric.errata.pythagorean."""
    q = projected(on_bowtie(), [[[1 / 2, 1 / 2]], [[31 / 200, 1 / 4], [1 / 4, 1 / 4]]])
    assert (q[0].min(), q[1][0].sum()) == pytest.approx((9 / 19, 9 / 19), abs=1e-8)


def test_a_state_without_mass_keeps_none():
    """x must be avoided, which takes t = 0 with action 0 or t = 1 with action 1. The heavier action wins."""
    q = projected(on_bowtie(), [[[0.4, 0.6]], [[0, 0], [0.25, 0.75]]])
    assert q[0].tolist() == [[0, pytest.approx(1)]]
    assert q[1].tolist() == [[0, 0], pytest.approx([0.25, 0.75])]


def test_mass_forced_on_a_zero_is_refused():
    """Each row can avoid the first state of layer 2 by itself, but not both rows under one θ."""
    crossing = BOWTIE.features[0].reshape(2, 1, 2, 2)
    features = [np.full((1, 1, 2, 2), [0.5, 0.0]), crossing, BOWTIE.features[1][:, :1]]
    transitions = SharedSet(features, around(np.array([[1.0, 0.0], [0.5, 0.5], [1.0, 0.0]]), 3.0))
    with pytest.raises(InvalidInput, match="q is 0 at a state"):
        projected(transitions, [[[1]], [[0.5], [0.5]], [[0], [1]]])


@pytest.mark.parametrize("seed", range(6))
def test_no_member_on_a_grid_is_better(seed):
    rng = np.random.default_rng(seed)
    situation = Situation.draw("", (kernel_mixture, sparse_mixture)[seed % 2](SMALL, 2, rng), rng)
    transitions, members = SharedSet(situation.mdp.features, situation.ellipsoids), grid_of_members(situation)

    reach = transitions.extreme_reach(situation.policy, 2, 0, LARGEST)
    on_grid = max(occupancy_measure(kernel, situation.policy)[2][0].sum() for kernel in members)
    assert on_grid - 1e-9 <= reach.probability <= on_grid + 0.02  # the grid's spacing
    assert transitions.contains([*reach.kernel, situation.mdp.kernel[-1]])

    log_target = unconstrained_step(situation.log_q, situation.loss_estimate, situation.eta)

    def cost(projection):
        return divergence(*([np.exp(layer) for layer in tables] for tables in (projection.log_q, log_target)))

    projection = transitions.project(log_target)
    assert cost(projection) == pytest.approx(projection.enclosure.upper, abs=1e-12)
    assert cost(projection) <= min(cost(BoxSet(kernel, kernel).project(log_target)) for kernel in members) + 1e-9
    assert transitions.contains(projection.kernel)
    assert not occupancy_violations([np.exp(layer) for layer in projection.log_q], projection.kernel)


def test_an_attained_relaxation_needs_no_branching():
    mdp = tiny().mdp
    member = occupancy_measure(mdp.kernel, uniform_policy(mdp.shape))
    projection = SharedSet(mdp.features, around([theta + 0.01 for theta in mdp.theta], 0.1)).project(
        log_occupancy(member)
    )
    assert projection.enclosure.nodes == 0
    assert projection.enclosure.upper - projection.enclosure.lower <= 1e-12
    assert np.exp(projection.log_q[2]) == pytest.approx(member[2], abs=1e-7)


def test_an_open_gap_raises_with_the_enclosure():
    rng = np.random.default_rng(0)
    situation = Situation.draw("", kernel_mixture(Shape((1, 3, 3, 3, 1), 2), 4, rng), rng)
    transitions = SharedSet(situation.mdp.features, [replace(c, radius=30.0) for c in situation.ellipsoids], 1)
    with pytest.raises(OpenGap, match=r"floating-point bounds.*after 1 nodes") as raised:
        transitions.extreme_reach(situation.policy, 3, 0, LARGEST)
    enclosure = pickle.loads(pickle.dumps(raised.value)).enclosure  # as when it crosses from a worker
    truth = occupancy_measure(situation.mdp.kernel, situation.policy)[3][0].sum()
    assert truth <= enclosure.lower < enclosure.upper - WIDTH
    assert enclosure.upper <= transitions.relaxation.extreme_reach(situation.policy, 3, 0, LARGEST).probability


def test_a_program_beyond_the_limits_raises_without_a_search():
    rng = np.random.default_rng(0)
    situation = Situation.draw("", kernel_mixture(Shape((1, 40, 1), 4), 2, rng), rng)
    with pytest.raises(OpenGap, match="after 0 nodes"):
        SharedSet(situation.mdp.features, situation.ellipsoids).project(situation.log_q)
    with pytest.raises(InvalidInput, match="up to 100,000 numbers"):
        SharedSet([np.ones((1, 100_001, 1, 1))], around(np.ones((1, 1)), 1.0))


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([[[1, 0], [0, 0]], [[2, 0], [0, 0]]], id="row sums that disagree"),
        pytest.param([[[1, 0], [0, 0]], [[0, 0.5], [0, 0]]], id="the common solution is outside the ellipsoid"),
        pytest.param([[[-0.5, 1], [1.5, -1]], [[0.4, -1], [0.6, 1]]], id="opposite faces"),
    ],
)
def test_a_layer_can_be_empty_although_no_row_is(rows):
    features = [np.array([rows], dtype=float), BOWTIE.features[1]]
    ellipsoids = [Ellipsoid(np.array([0.0, 0.0]), np.eye(2), 2.1), *around(BOWTIE.theta[1:], 1.0)]
    READINGS["rectangular"](features, ellipsoids)
    with pytest.raises(EmptyConfidenceSet, match=r"layer 0$"):
        SharedSet(features, ellipsoids)


def test_membership_takes_one_parameter_for_the_whole_layer():
    both_to_x = [np.array([[[1.0, 0.0], [1.0, 0.0]]]), BOWTIE.kernel[1]]
    assert on_bowtie().relaxation.contains(both_to_x)
    assert not on_bowtie().contains(both_to_x)
    corner = transition_kernel(BOWTIE.features, np.array([[1.0, 0.0], [1.0, 0.0]]))
    assert on_bowtie().contains(corner)
    assert not on_bowtie(0.5).contains(corner)


def test_a_set_of_one_kernel():
    mdp = tiny().mdp
    policy, transitions = uniform_policy(mdp.shape), SharedSet(mdp.features, around(mdp.theta, 0.0))
    q = occupancy_measure(mdp.kernel, policy)
    assert upper_occupancy(policy, transitions)[2] == pytest.approx(q[2])
    assert projected(transitions, q)[2] == pytest.approx(q[2])


def test_rounded_features_do_not_pin_the_parameter_down():
    """In float32 the row sums differ by 1e-8. As separate equations they would leave a single kernel."""
    rng = np.random.default_rng(1)
    situation = Situation.draw("", kernel_mixture(SMALL, 3, rng), rng)
    rounded = [phi.astype(np.float32).astype(float) for phi in situation.mdp.features]
    clean, rough = (SharedSet(phi, situation.ellipsoids) for phi in (situation.mdp.features, rounded))
    assert upper_occupancy(situation.policy, rough)[2] == pytest.approx(
        upper_occupancy(situation.policy, clean)[2], 1e-5
    )


def test_the_learner_runs_silently_and_repeatably(capfd):
    def last_iterate():
        instance, rng, episodes = tiny(), np.random.default_rng(0), 12
        parameters = theorem1_parameters(instance.mdp.shape, episodes, instance.mdp.norm_bound)
        learner = Learner(instance.mdp.features, parameters, Parts(transition_set=READINGS["shared"]))
        *_, last = interact(instance.mdp.kernel, learner, own(instance, episodes, rng), episodes, rng)
        return np.concatenate(last.update.after.log_q).tobytes()

    assert last_iterate() == last_iterate()
    assert capfd.readouterr() == ("", "")
