"""Ways to choose the losses ℓ_1, ..., ℓ_K. Each is a function (instance, K, rng) ↦ adversary."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np

from reference.arrays import Loss
from reference.errors import InvalidInput
from reference.instances.families import random_loss
from reference.instances.instance import Instance
from reference.interaction import Adversary, Episode, Lesson, Player, interact
from reference.regret import add_losses

AdversaryFactory: TypeAlias = Callable[[Instance, int, np.random.Generator], Adversary]


def base_loss(instance: Instance, rng: np.random.Generator) -> Loss:
    """The loss that an adversary varies: the mean of the instance's own, or a random one if it has none."""
    if not instance.losses:
        return random_loss(instance.mdp.shape, rng)
    return [layer / len(instance.losses) for layer in reduce(add_losses, instance.losses)]


def sequence(losses: Sequence[Loss], episodes: int) -> Adversary:
    """ℓ_k is the k-th of `losses`. A single loss is played in every episode."""
    if len(losses) == 1:
        return lambda k, policy, trajectory: losses[0]
    if len(losses) < episodes:
        raise InvalidInput(
            f"there are {len(losses)} losses for {episodes} episodes: give one loss, or one for each episode"
        )
    return lambda k, policy, trajectory: losses[k - 1]


def own(instance: Instance, episodes: int, rng: np.random.Generator) -> Adversary:
    """The instance's own losses in their order, or `fixed` if it has none."""
    return sequence(instance.losses, episodes) if instance.losses else fixed(instance, episodes, rng)


def fixed(instance: Instance, episodes: int, rng: np.random.Generator) -> Adversary:
    """The base loss in every episode."""
    return sequence([base_loss(instance, rng)], episodes)


def iid(instance: Instance, episodes: int, rng: np.random.Generator) -> Adversary:
    """Each ℓ_k(s,a) is an independent Bernoulli variable, whose mean is the base loss."""
    means = base_loss(instance, rng)
    return lambda k, policy, trajectory: [(rng.random(mean.shape) < mean).astype(float) for mean in means]


def switching(instance: Instance, episodes: int, rng: np.random.Generator) -> Adversary:
    """The base loss ℓ, then 1 − ℓ, then ℓ again, for times in the ratio 1 : 2 : 4, so each phase overturns π*."""
    base = base_loss(instance, rng)
    opposite = [1 - layer for layer in base]
    return lambda k, policy, trajectory: opposite if episodes < 7 * k <= 3 * episodes else base


def adaptive(instance: Instance, episodes: int, rng: np.random.Generator) -> Adversary:
    """ℓ_k(s,a) = (base loss + π_k(a|s)) / 2: the more the learner favours an action, the more it costs."""
    base = base_loss(instance, rng)
    return lambda k, policy, trajectory: [(layer + pi) / 2 for layer, pi in zip(base, policy, strict=True)]


ADVERSARIES: dict[str, AdversaryFactory] = {
    "own": own,
    "fixed": fixed,
    "iid": iid,
    "switching": switching,
    "adaptive": adaptive,
}


def seeded_run(
    instance: Instance, player: Player[Lesson], adversary: AdversaryFactory, episodes: int, seed: int
) -> Iterator[Episode[Lesson]]:
    """K episodes. The adversary has a generator to itself, so one seed gives all players the same random losses."""
    adversary_rng, trajectory_rng = np.random.default_rng(seed).spawn(2)
    return interact(instance.mdp.kernel, player, adversary(instance, episodes, adversary_rng), episodes, trajectory_rng)
