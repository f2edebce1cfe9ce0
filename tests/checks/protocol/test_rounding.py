import numpy as np
import pytest
from hypothesis import given

from checks.protocol.instance_draft import InstanceDraft
from checks.strategies import mdps
from reference.ellipsoid import Ellipsoid
from reference.instances.built_in import BUILT_IN, tiny
from reference.instances.families import FAMILIES
from reference.layered_mdp import Shape, uniform_policy
from reference.linear_mixture import definition1_violations
from reference.readings import READINGS
from reference.upper_occupancy import upper_occupancy


def in_float32(arrays):
    return [np.asarray(array, dtype=np.float32).astype(float) for array in arrays]


def saved_as_float32(mdp):
    return InstanceDraft(in_float32(mdp.features), in_float32(mdp.theta), float(np.float32(mdp.norm_bound)))


def example(name):
    if name in BUILT_IN:
        return BUILT_IN[name]().mdp
    return FAMILIES[name](Shape((1, 3, 2, 1), 2), 3, np.random.default_rng(5))


@given(mdps())
def test_float32_data_becomes_an_exact_mdp_nearby(mdp):
    repaired = saved_as_float32(mdp).instance().mdp
    assert not definition1_violations(repaired.features, repaired.theta, repaired.norm_bound, 1e-13)
    for phi, clean in zip(repaired.features, mdp.features, strict=True):
        assert abs(phi - clean).max() < 1e-6
        assert not phi[~clean.any(axis=-1)].any()


@pytest.mark.parametrize("set_name", ["rectangular", "interval"])
@pytest.mark.parametrize("name", [*FAMILIES, "frozenlake"])
def test_no_set_around_the_truth_is_empty_however_small(name, set_name):
    mdp = saved_as_float32(example(name)).instance().mdp
    ellipsoids = [Ellipsoid(theta, 1e20 * np.eye(len(theta)), 1.0) for theta in mdp.theta]  # of radius 1e-10
    assert READINGS[set_name](mdp.features, ellipsoids).contains(mdp.kernel, 1e-12)


@pytest.mark.parametrize("set_name", READINGS)
@pytest.mark.parametrize("name", ["mixture", "sparse"])
def test_the_sets_are_those_of_the_clean_file(name, set_name):
    def upper_bounds(mdp):
        ellipsoids = [Ellipsoid(theta, 100 * np.eye(len(theta)), 2.0) for theta in mdp.theta]
        return upper_occupancy(uniform_policy(mdp.shape), READINGS[set_name](mdp.features, ellipsoids))[-1]

    clean = example(name)
    assert upper_bounds(saved_as_float32(clean).instance().mdp) == pytest.approx(upper_bounds(clean), abs=1e-5)


def test_a_probability_that_rounds_below_zero_becomes_zero():
    features = [np.array([[[[0.3, -0.1], [0.1, 0.3]]]]), np.full((2, 1, 1, 2), 0.25)]  # P = (0, 1) at θ = (1, 3)
    draft = InstanceDraft(features, [np.array([1, 3 + 3e-7]), np.array([1.0, 3.0])])
    assert draft.instance().mdp.kernel[0].ravel() == pytest.approx([0, 1], abs=1e-15)


def test_a_loss_that_rounds_beyond_1_becomes_1():
    mdp = tiny().mdp
    losses = [[np.full(table, 1 + 1e-7) for table in mdp.shape.tables]]
    assert InstanceDraft(mdp.features, mdp.theta, None, losses).instance().losses[0][0].tolist() == [[1, 1]]
