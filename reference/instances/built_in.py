"""The instances that have a name."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from reference.instances.bowtie import bowtie
from reference.instances.hard_family import hard_instance
from reference.instances.importers.tables import from_mixture, losses_from_rewards
from reference.instances.instance import Instance
from reference.linear_mixture import LinearMixtureMDP

LAKE = ("SFFF", "FHFH", "FFFH", "HFFG")  # start, frozen, hole and goal, as on Gymnasium's 4×4 map
MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))  # left, down, right and up, as (row, column)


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


def riverswim(length: int = 4, horizon: int = 8) -> Instance:
    """A short RiverSwim. Action 0 drifts downstream. Action 1 swims up, and gains, holds or loses ground (d = 3).

    Drifting at the mouth, state 0, is rewarded with 0.005 and swimming at the source with 1.
    """
    bases = np.zeros((length, 2, length, 3))
    for s in range(length):
        bases[s, 0, max(s - 1, 0)] = 1
        for i, gain in enumerate((1, 0, -1)):
            bases[s, 1, np.clip(s + gain, 0, length - 1), i] = 1
    rewards = np.zeros((length, 2))
    rewards[0, 0], rewards[-1, 1] = 0.005, 1
    return from_mixture(bases, "s a s' i", (0.6, 0.35, 0.05), horizon=horizon, losses=losses_from_rewards(rewards))


def frozenlake(horizon: int = 8) -> Instance:
    """Gymnasium's slippery 4×4 lake: a move veers one way, goes straight or veers the other way (d = 3).

    The states are named by Gymnasium's numbers. Holes and the goal absorb. A step costs 1 in a hole, and elsewhere a
    sixth of the distance to the goal: Gymnasium's own reward comes too seldom to learn much from in a short run.
    """
    side, cells = len(LAKE), np.array(list("".join(LAKE)))
    bases = np.zeros((len(cells), len(MOVES), len(cells), 3))
    for s, a, i in np.ndindex(len(cells), len(MOVES), 3):
        move = (0, 0) if cells[s] in "HG" else MOVES[(a + i - 1) % len(MOVES)]
        row, column = np.clip(np.add(divmod(s, side), move), 0, side - 1)
        bases[s, a, row * side + column, i] = 1
    progress = np.add(*divmod(np.arange(len(cells)), side))
    losses = np.where(cells == "H", 1, 1 - progress / progress.max())[:, None].repeat(len(MOVES), axis=1)
    return from_mixture(bases, "s a s' i", np.full(3, 1 / 3), horizon=horizon, losses=losses)


BUILT_IN: dict[str, Callable[[], Instance]] = {
    "tiny": tiny,
    "riverswim": riverswim,
    "frozenlake": frozenlake,
    "bowtie": bowtie,
    "hard": hard_instance,
}
