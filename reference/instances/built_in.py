"""The instances that have a name."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from reference.instances.instance import Instance
from reference.linear_mixture import LinearMixtureMDP


def tiny() -> Instance:
    """Layers (1, 2, 2, 1), A = d = 2 and B = √2. Every entry is dyadic, so floats hold this MDP exactly.

    Before the last layer a row's features are (p, w) and (1 − p, −w). They sum to 1 under any θ = (1, t), so the
    features alone do not give the kernel away.
    """
    towards_first_state = [
        np.array([[(2, 4), (5, -4)]]) / 8,
        np.array([[(6, 4), (3, -6)], [(5, 6), (6, -2)]]) / 8,
    ]
    features = [np.stack([phi, (1, 0) - phi], axis=2) for phi in towards_first_state]
    features.append(np.array([[[(1.0, 0.0)], [(0.0, 1.0)]], [[(0.0, 1.0)], [(1.0, 0.0)]]]))
    theta = [np.array([1.0, 1.0]), np.array([1.0, -0.5]), np.array([1.0, 1.0])]
    loss = [np.array([[1, 7]]) / 8, np.array([[7, 0], [2, 8]]) / 8, np.array([[0, 6], [8, 1]]) / 8]
    return Instance(LinearMixtureMDP(features, theta, sqrt(2)), [loss])


BUILT_IN: dict[str, Callable[[], Instance]] = {"tiny": tiny}
