"""The bowtie: a four-state MDP on which Eq. (3) as printed differs from its convex readings."""

import numpy as np

from reference.instances.instance import Instance
from reference.linear_mixture import LinearMixtureMDP


def bowtie() -> Instance:
    """Layers (1, 2, 1) with the middle states x and y, A = d = 2 and B = 1. Action 0 costs 1 at x.

    θ = (t, 1 − t) sends action 0 to x with probability t, and action 1 with probability 1 − t. The truth is t = ½.
    """
    e1, e2 = np.eye(2)
    crossing = np.array([[[e1, e2], [e2, e1]]])
    ending = np.tile(e1, (2, 2, 1, 1))
    mdp = LinearMixtureMDP([crossing, ending], [(e1 + e2) / 2, e1], norm_bound=1.0)
    loss = [np.zeros((1, 2)), np.array([[1.0, 0.0], [0.0, 0.0]])]
    return Instance(mdp, [loss], state_names=[["start"], ["x", "y"], ["end"]])
