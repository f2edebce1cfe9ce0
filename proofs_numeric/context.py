"""What a check is given: its randomness, the profile, the user's instance and parts, and shared simulations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from reference.algorithm import PAPER, Parts
from reference.instances.families import FAMILIES
from reference.instances.instance import Instance
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP

T = TypeVar("T")


class Profile(StrEnum):
    QUICK = "quick"
    FULL = "full"


@dataclass(frozen=True)
class Simulation(Generic[T]):
    """Independent runs, which several checks may read and several workers may share out.

    `run(context, index)` makes one of them and returns a small summary. `quick` and `full` say how many there are.
    """

    name: str  # unique, since it seeds the runs
    run: Callable[["Context", int], T] = field(compare=False)
    quick: int = 1
    full: int = 1


@dataclass(frozen=True, eq=False)
class Context:
    """Results depend on these fields alone. `name` keeps the random stream of each check and run apart."""

    seed: int = 0
    profile: Profile = Profile.QUICK
    instance: Instance | None = None
    parts: Parts = PAPER
    name: str = ""
    finished: dict[Simulation[Any], list[Any]] = field(default_factory=dict, repr=False)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=tuple(self.name.encode())))

    def pick(self, quick: T, full: T) -> T:
        """The value for the profile in force."""
        return quick if self.profile == Profile.QUICK else full

    def named(self, name: str) -> "Context":
        """The same settings, with a fresh random stream that depends on the seed and on `name`."""
        return Context(self.seed, self.profile, self.instance, self.parts, name, self.finished)

    def runs(self, simulation: Simulation[T]) -> list[T]:
        """The results of a simulation, which are the same whoever asks and whoever computes them."""
        if simulation not in self.finished:
            self.finished[simulation] = [self.run(simulation, index) for index in self.run_indices(simulation)]
        return self.finished[simulation]

    def run_indices(self, simulation: Simulation[T]) -> range:
        return range(self.pick(simulation.quick, simulation.full))

    def run(self, simulation: Simulation[T], index: int) -> T:
        return simulation.run(self.named(f"run {index} of {simulation.name}"), index)

    @property
    def subject(self) -> str:
        """What `mdp` returns, in words."""
        return "random MDPs" if self.instance is None else "the given instance"

    def mdp(self, index: int = 0) -> LinearMixtureMDP:
        """The user's MDP or, without one, a small random MDP. `index` takes the families in turn."""
        if self.instance is not None:
            return self.instance.mdp
        inner = self.rng.integers(2, 4, size=self.rng.integers(1, 3)).tolist()
        shape = Shape((1, *inner, 1), int(self.rng.integers(2, 4)))
        family = list(FAMILIES.values())[index % len(FAMILIES)]
        return family(shape, int(self.rng.integers(2, 5)), self.rng)

    def mdps(self, count: int) -> Iterator[LinearMixtureMDP]:
        return (self.mdp(index) for index in range(count))
