"""Section 3: the protocol by which a learner, an adversary and the MDP interact."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from reference.arrays import Kernel, Loss, Policy, Vector
from reference.layered_mdp import loss_violations, require_tables, shape_of
from reference.trajectory import Trajectory
from reference.violations import require_valid

Lesson = TypeVar("Lesson", covariant=True)

# (k, π_k, the trajectory of episode k − 1) ↦ ℓ_k. It may remember the past, but never sees episode k's trajectory.
Adversary: TypeAlias = Callable[[int, Policy, Trajectory | None], Loss]


class Player(Protocol[Lesson]):
    """Anything that plays a policy and learns from bandit feedback."""

    @property
    def policy(self) -> Policy: ...

    def observe(self, trajectory: Trajectory) -> Lesson: ...


@dataclass(frozen=True, eq=False)
class Episode(Generic[Lesson]):
    """Episode k, counted from 1: π_k, ℓ_k, the trajectory, and what the player made of it."""

    number: int
    policy: Policy
    loss: Loss
    trajectory: Trajectory
    update: Lesson


def sample_trajectory(kernel: Kernel, policy: Policy, loss: Loss, rng: np.random.Generator) -> Trajectory:
    """Lines 5 and 7: a_h ~ π(·|s_h), the learner suffers ℓ(s_h, a_h), and s_{h+1} ~ P_h(·|s_h, a_h)."""
    states, actions, losses = [0], [], []
    for h, transition in enumerate(kernel):
        actions.append(_draw(policy[h][states[h]], rng))
        losses.append(float(loss[h][states[h], actions[h]]))
        states.append(_draw(transition[states[h], actions[h]], rng))
    return Trajectory(tuple(states), tuple(actions), tuple(losses))


def interact(
    kernel: Kernel, player: Player[Lesson], adversary: Adversary, episodes: int, rng: np.random.Generator
) -> Iterator[Episode[Lesson]]:
    """Section 3 and line 3: K episodes, each yielded as soon as it ends."""
    shape = shape_of(kernel)
    trajectory = None
    for k in range(1, episodes + 1):
        policy = player.policy
        loss = adversary(k, policy, trajectory)
        require_tables("loss", loss, shape)
        require_valid(f"loss in episode {k}", loss_violations(loss))
        trajectory = sample_trajectory(kernel, policy, loss, rng)
        yield Episode(k, policy, loss, trajectory, player.observe(trajectory))


def _draw(probabilities: Vector, rng: np.random.Generator) -> int:
    """Invert the distribution function. `Generator.choice` does the same at ten times the cost."""
    cumulative = list(accumulate(probabilities.tolist()))
    return bisect_right(cumulative, rng.random() * cumulative[-1])
