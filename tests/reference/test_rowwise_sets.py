from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from checks import strategies
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet
from reference.rowwise_sets import BoxSet, RectangularSet, all_kernels, interval_set
from reference.transition_set import LARGEST, SMALLEST
from tests.reference.enumeration import lists

READINGS = [RectangularSet, interval_set]
LAST = Ellipsoid(np.array([1.0, 0.0, 0.0]), np.eye(3), 0.5)


def fan(reading, center=(0.5, 0.25, 0.25), gram=(16, 16, 16), radius=0.5):
    """Layers (1, 3, 1) with two actions, where both first rows are θ itself. By default θ lies in a ball of ⅛."""
    features = [np.tile(np.eye(3), (1, 2, 1, 1)), np.tile(np.eye(3)[0], (3, 2, 1, 1))]
    return reading(features, [Ellipsoid(np.array(center), np.diag(gram).astype(float), radius), LAST])


def fan_kernel(first, second=(0.5, 0.25, 0.25), last=1.0):
    return [np.array([[first, second]]), np.full((3, 2, 1), last)]


def moved(distance):
    """The centre of `fan`, moved that far within the simplex."""
    return np.array([0.5, 0.25, 0.25]) + distance * np.array([1, -1, 0]) / sqrt(2)


@pytest.mark.parametrize(("reading", "edge"), [(RectangularSet, 1 / 8), (interval_set, sqrt(2) / 8)])
def test_membership_ends_at_the_balls_or_the_cubes_edge(reading, edge):
    transitions = fan(reading)
    assert transitions.contains(fan_kernel(moved(edge), moved(-edge)))  # each row has a θ of its own
    assert not transitions.contains(fan_kernel(moved(edge + 1e-7)))
    assert not transitions.contains(fan_kernel(moved(0), moved(-edge - 1e-7)))
    assert transitions.contains(fan_kernel(moved(edge + 1e-7), last=1 + 1e-7), tolerance=1e-6)


@pytest.mark.parametrize("reading", READINGS)
def test_a_member_must_be_a_transition_function(reading):
    assert not fan(reading).contains(fan_kernel((0.5, 0.25, 0.26)))
    assert not fan(reading, radius=40).contains(fan_kernel((1.25, -0.25, 0)))


def test_membership_under_a_tilted_ellipsoid_is_its_own_inequality():
    rng = np.random.default_rng(0)
    ellipsoid = Ellipsoid(np.full(3, 1 / 3), np.array([[40.0, 25, 0], [25, 20, 3], [0, 3, 9]]), 1.5)
    transitions = RectangularSet([np.eye(3)[None, None], np.tile(np.eye(3)[0], (3, 1, 1, 1))], [ellipsoid, LAST])
    rows = rng.dirichlet(np.ones(3), 30)
    found = [transitions.contains([row[None, None], np.ones((3, 1, 1))]) for row in rows]
    assert found == [ellipsoid.contains(row) for row in rows]
    assert set(found) == {True, False}


def test_collinear_and_zero_features_tie_the_entries_of_a_row_together():
    features = [np.array([[[[0.25], [0.75], [0.0]]]]), np.ones((3, 1, 1, 1))]
    ellipsoids = [Ellipsoid(np.ones(1), np.eye(1), 100.0)] * 2
    truth, shifted, leaking = (
        [np.array([[row]]), np.ones((3, 1, 1))] for row in np.array([(0.25, 0.75, 0), (0.5, 0.5, 0), (0.25, 0.5, 0.25)])
    )
    rectangular, interval = (reading(features, ellipsoids) for reading in READINGS)
    assert [rectangular.contains(kernel) for kernel in (truth, shifted, leaking)] == [True, False, False]
    assert [interval.contains(kernel) for kernel in (truth, shifted, leaking)] == [True, True, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reading", READINGS)
def test_radius_zero_leaves_the_centre_alone_even_without_tolerance(reading):
    point = reading([np.ones((1, 1, 1, 1))], [Ellipsoid(np.ones(1), np.eye(1), 0.0)])
    assert point.contains([np.ones((1, 1, 1))], tolerance=0)
    assert not fan(reading, radius=0).contains(fan_kernel(moved(1e-7)))


def test_intervals_are_cut_off_at_zero_and_one():
    box = fan(interval_set, center=(0.875, 0.125, 0), gram=(4, 16, 64))
    assert lists([box.lower[0][0, 0], box.upper[0][0, 0]]) == [[0.625, 0, 0], [1, 0.25, 0.0625]]


def test_a_box_checks_each_end_by_itself():
    box = BoxSet(fan_kernel((0.25, 0, 0), (0, 0, 0)), fan_kernel((0.5, 1, 1), (1, 1, 1)))
    members = [box.contains(fan_kernel((p, 1 - p, 0)), tolerance=0) for p in (0.125, 0.25, 0.5, 0.625)]
    assert members == [False, True, True, False]


@pytest.mark.parametrize(("reading", "slack"), [(RectangularSet, sqrt(2 / 3) / 8), (interval_set, 1 / 8)])
@pytest.mark.parametrize("sense", [LARGEST, SMALLEST])
def test_extreme_reach_in_closed_form(reading, slack, sense):
    policy = [np.full((1, 2), 0.5), np.full((3, 2), 0.5)]
    assert fan(reading).extreme_reach(policy, 1, 0, sense).probability == pytest.approx(0.5 + sense * slack)


@pytest.mark.parametrize("reading", READINGS)
def test_an_empty_row_is_named_even_in_the_last_layer(reading):
    features = [np.full((1, 2, 2, 1), 0.5), np.array([1, 1, 0.25, 1]).reshape(2, 2, 1, 1)]
    with pytest.raises(EmptyConfidenceSet, match=r"layer 1, state 1, action 0$"):
        reading(features, [Ellipsoid(np.ones(1), np.eye(1), 0.5)] * 2)


def test_the_first_set_holds_every_kernel():
    everything = all_kernels([np.zeros((1, 2, 3, 5)), np.zeros((3, 2, 1, 5))])
    assert everything.contains(fan_kernel((1, 0, 0), (0, 0, 1)), tolerance=0)


@given(st.data())
def test_a_covered_truth_is_a_member(data):
    mdp = data.draw(strategies.mdps(strategies.shapes(max_states=2, max_actions=2)))
    ellipsoids = data.draw(strategies.ellipsoids(mdp))
    assert all(reading(mdp.features, ellipsoids).contains(mdp.kernel) for reading in READINGS)
