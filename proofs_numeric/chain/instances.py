"""Small MDPs, each made so that one link has little slack, or so that a wrong variant shows at once."""

from collections.abc import Sequence

import numpy as np

from reference.arrays import Array, Kernel
from reference.instances.instance import Instance
from reference.linear_mixture import LinearMixtureMDP


def bandit(losses: Sequence[float]) -> Instance:
    """H = 1: there is no transition to learn, and Λ = 0."""
    return _with_known_kernel([np.ones((1, len(losses), 1))], [np.array([losses], dtype=float)])


def one_step(probabilities: Sequence[float], losses: Sequence[float]) -> Instance:
    """A single action leads to one inner layer. Its states have these probabilities and losses."""
    kernel = [np.array([[probabilities]], dtype=float), np.ones((len(losses), 1, 1))]
    return _with_known_kernel(kernel, [np.zeros((1, 1)), np.array(losses, dtype=float)[:, None]])


def corridor(width: int) -> Instance:
    """Of `width` inner states only the first is ever visited, so an uninformed kernel can be wrong by 1 at each."""
    return one_step([1] + [0] * (width - 1), [1] * width)


def lanes(horizon: int) -> Instance:
    """The first action picks one of two lanes for good. Each later step costs 1 in the first, and 0 in the other."""
    stay = np.repeat(np.eye(2)[:, None], 2, axis=1)
    kernel = [np.eye(2)[None], *[stay] * (horizon - 2), np.ones((2, 2, 1))]
    return _with_known_kernel(kernel, [np.zeros((1, 2)), *[np.array([[1.0, 1.0], [0.0, 0.0]])] * (horizon - 1)])


def fork() -> Instance:
    """Layers (1, 2, 1), with three actions that are learnt fast and one that is not, so Y_k is soon truly random."""
    certain, coin = [(1, 0), (0, 0)], [(0.5, 0.75), (0.5, -0.75)]
    features = [np.array([[certain, certain, certain, coin]], dtype=float), np.tile([1.0, 0.0], (2, 4, 1, 1))]
    return Instance(LinearMixtureMDP(features, [np.array([1.0, 0.0])] * 2, 1.0))


def two_coins() -> Instance:
    """Layers (1, 2, 1), A = d = 2 and B = 1: as small as an unknown transition gets, so Λ bites early."""
    coins = [[(0.75, 0.5), (0.25, -0.5)], [(0.25, -0.5), (0.75, 0.5)]]
    features = [np.array([coins]), np.tile([1.0, 0.0], (2, 2, 1, 1))]
    loss = [np.array([[0.5, 0.25]]), np.array([[0.0, 0.5], [1.0, 0.75]])]
    return Instance(LinearMixtureMDP(features, [np.array([1.0, 0.0])] * 2, 1.0), [loss])


def _with_known_kernel(kernel: Kernel, loss: list[Array]) -> Instance:
    """With d = 1 and φ = P, only θ = 1 gives distributions. From episode 2 on, the rectangular set is {P}."""
    return Instance(LinearMixtureMDP([layer[..., None] for layer in kernel], [np.ones(1)] * len(kernel), 1.0), [loss])
