"""An argument that lacks a layer or an episode must raise, and never be cut to fit."""

import numpy as np
import pytest

from reference.arrays import inner_product
from reference.ellipsoid import Ellipsoid
from reference.instances.built_in import tiny
from reference.layered_mdp import uniform_policy
from reference.linear_mixture import transition_kernel
from reference.loss_estimator import estimate_loss
from reference.mirror_descent import divergence, unconstrained_step
from reference.occupancy import occupancy_measure
from reference.regret import add_losses, regret, regret_from_occupancies
from reference.rowwise_sets import BoxSet, RectangularSet, all_kernels, interval_set
from reference.trajectory import Trajectory

MDP = tiny().mdp
TABLE = uniform_policy(MDP.shape)
WIDE = [Ellipsoid(theta, np.eye(2), 1.0) for theta in MDP.theta]

CALLS = {
    "inner product": lambda: inner_product(TABLE, TABLE[:-1]),
    "kernel": lambda: transition_kernel(MDP.features, MDP.theta[:-1]),
    "measure": lambda: occupancy_measure(MDP.kernel, TABLE[:-1]),
    "sum of losses": lambda: add_losses(TABLE, TABLE[:-1]),
    "regret": lambda: regret(MDP.kernel, [TABLE], [TABLE] * 2),
    "regret by Eq. (1)": lambda: regret_from_occupancies(MDP.kernel, [TABLE], [TABLE] * 2),
    "loss estimate": lambda: estimate_loss(MDP.shape, Trajectory((0,) * 4, (0,) * 3, (0,) * 3), [1, 1], 0),
    "pairs": lambda: Trajectory((0, 0, 0), (0,), (0,)).pairs,
    "divergence": lambda: divergence(TABLE, TABLE[:-1]),
    "divergence within a layer": lambda: divergence(TABLE[:1], TABLE[1:2]),
    "unconstrained step": lambda: unconstrained_step(TABLE, TABLE[:-1], 1),
    "box": lambda: BoxSet(MDP.kernel, MDP.kernel[:-1]),
    "intervals": lambda: interval_set(MDP.features, WIDE[:-1]),
    "member of a box": lambda: all_kernels(MDP.features).contains(MDP.kernel[:-1]),
    "member of rows": lambda: RectangularSet(MDP.features, WIDE).contains(MDP.kernel[:-1]),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_short_argument_raises(call):
    with pytest.raises(ValueError):
        CALLS[call]()
