"""Players that run Algorithm 1's regression under policies of their own. Lemma 1 must hold for any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from proofs_numeric.context import Context
from reference.algorithm import Learner, Parts, Update
from reference.arrays import Policy
from reference.ellipsoid import Ellipsoid
from reference.instances.adversaries import adaptive
from reference.instances.instance import Instance
from reference.interaction import Episode, Player, interact
from reference.layered_mdp import uniform_policy
from reference.linear_mixture import LinearMixtureMDP
from reference.parameters import DEFAULT_RIDGE, Parameters, theorem1_parameters
from reference.regression import Regression
from reference.trajectory import Trajectory

Behaviour: TypeAlias = Literal["uniform play", "steering to the largest error", "Algorithm 1"]
BEHAVIOURS: tuple[Behaviour, ...] = ("uniform play", "steering to the largest error", "Algorithm 1")
RIDGES = (DEFAULT_RIDGE, 0.01, 0.1, 10.0, 1e-4)  # five, so that each meets each behaviour and each family


@dataclass(frozen=True, eq=False)
class Fit:
    """What lines 6 to 10 made of one episode."""

    before: Sequence[Regression]
    imaginary: Sequence[int]
    ellipsoids: Sequence[Ellipsoid]


class Regressor:
    """Lines 6 to 10 without the mirror step, which costs most. To steer, it peeks at θ*, as a policy may."""

    def __init__(self, mdp: LinearMixtureMDP, learner: Learner, steers: bool) -> None:
        self.mdp, self.learner, self.steers = mdp, learner, steers
        self.regressions = learner.knowledge.regressions
        self.policy: Policy = uniform_policy(mdp.shape)

    def observe(self, trajectory: Trajectory) -> Fit:
        before, parts = self.regressions, self.learner.parts
        imaginary, after = [], []
        for phi, regression, pair, arrived in zip(
            self.mdp.features, before, trajectory.pairs, trajectory.states[1:], strict=True
        ):
            imaginary.append(parts.imaginary_state(phi[pair], regression.gram))
            after.append(parts.estimator(regression, phi[pair], imaginary[-1], arrived))
        ellipsoids = [self.learner.ellipsoid(regression.estimate(), regression.gram) for regression in after]
        self.regressions = after
        if self.steers:
            self.policy = self._towards_largest_error(ellipsoids)
        return Fit(before, imaginary, ellipsoids)

    def _towards_largest_error(self, ellipsoids: Sequence[Ellipsoid]) -> Policy:
        certain = np.eye(self.mdp.shape.actions)
        return [
            certain[abs(phi @ ellipsoid.center - truth).max(axis=2).argmax(axis=1)]
            for phi, truth, ellipsoid in zip(self.mdp.features, self.mdp.kernel, ellipsoids, strict=True)
        ]


class WholeLearner:
    """Algorithm 1 itself, reporting as a `Regressor` does."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner

    @property
    def policy(self) -> Policy:
        return self.learner.policy

    def observe(self, trajectory: Trajectory) -> Fit:
        update: Update = self.learner.observe(trajectory)
        return Fit(update.before.regressions, update.imaginary, update.ellipsoids)


@dataclass(frozen=True, eq=False)
class Trial:
    """K episodes on one MDP."""

    mdp: LinearMixtureMDP
    parts: Parts
    episodes: int
    ridge: float = DEFAULT_RIDGE
    behaviour: Behaviour = "uniform play"

    @classmethod
    def varied(cls, context: Context, index: int, episodes: int, parts: Parts | None = None) -> "Trial":
        """Trials that go through the families, the values of λ and the behaviours in turn."""
        behaviour = BEHAVIOURS[index % len(BEHAVIOURS)]
        return cls(context.mdp(index), parts or context.parts, episodes, RIDGES[index % len(RIDGES)], behaviour)

    @property
    def parameters(self) -> Parameters:
        return theorem1_parameters(self.mdp.shape, self.episodes, self.mdp.norm_bound, self.ridge)

    def learner(self) -> Learner:
        return Learner(self.mdp.features, self.parameters, self.parts)

    def play(self, rng: np.random.Generator) -> Iterator[Episode[Fit]]:
        player: Player[Fit]
        if self.behaviour == "Algorithm 1":
            player = WholeLearner(self.learner())
        else:
            player = Regressor(self.mdp, self.learner(), steers=self.behaviour != "uniform play")
        return interact(self.mdp.kernel, player, adaptive(Instance(self.mdp), self.episodes, rng), self.episodes, rng)

    def __str__(self) -> str:
        return f"layers {self.mdp.shape.layers}, d = {self.mdp.dimension}, λ = {self.ridge:g}, {self.behaviour}"
