import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from checks import strategies
from reference.ellipsoid import require_ellipsoids
from reference.layered_mdp import kernel_violations, loss_violations, policy_violations
from reference.trajectory import require_trajectory


@pytest.mark.parametrize("family", strategies.FAMILY_NAMES)
@settings(max_examples=10)
@given(st.data())
def test_mdps_are_valid_and_their_ellipsoids_hold_the_truth(family, data):
    mdp = data.draw(strategies.mdps(families=(family,)))
    ellipsoids = data.draw(strategies.ellipsoids(mdp))
    require_ellipsoids(ellipsoids, mdp.features)
    assert kernel_violations(mdp.kernel) == []
    assert all(ellipsoid.contains(theta) for ellipsoid, theta in zip(ellipsoids, mdp.theta, strict=True))


@given(strategies.shapes(), st.data())
def test_policies_losses_and_trajectories_are_valid(shape, data):
    policy = data.draw(strategies.policies(shape, positive=True))
    assert policy_violations(policy) == loss_violations(data.draw(strategies.losses(shape))) == []
    assert min(layer.min() for layer in policy) > 0
    require_trajectory(data.draw(strategies.trajectories(shape)), shape)


def test_a_counterexample_shrinks_to_one_row_of_a_few_numbers():
    mdp = find(strategies.mdps(), lambda mdp: mdp.kernel[0].min() < 0.25, settings=settings(max_examples=200))
    assert (mdp.shape.horizon, mdp.shape.actions) == (2, 1)
    assert mdp.features[0].size <= 4  # two successors in two dimensions, or three in one
