"""The learners that the paper measures itself against, made of Algorithm 1's own parts.

All take the divergence over q(s,a), as Eq. (4) does. The paper of UOB-REPS takes it over q(s,a,s').
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from reference.algorithm import Knowledge, Learner, Parts, Update
from reference.arrays import Features, Kernel, Policy
from reference.interaction import Player
from reference.layered_mdp import Shape, uniform_policy
from reference.linear_mixture import LinearMixtureMDP, shape_of_features
from reference.parameters import Parameters
from reference.rowwise_sets import BoxSet
from reference.trajectory import Trajectory, require_trajectory
from reference.variants.counts import Counts, bernstein_box
from reference.variants.estimator import regress_on_every_state
from reference.variants.radius import sharper_radius


class UniformPlayer:
    """Plays π(a|s) = 1/A and learns nothing."""

    def __init__(self, shape: Shape) -> None:
        self.policy = uniform_policy(shape)

    def observe(self, trajectory: Trajectory) -> None:
        pass


def known_transition_learner(kernel: Kernel, parameters: Parameters) -> Learner:
    """O-REPS with implicit exploration: Algorithm 1 with 𝒫_k = {P} throughout, so that u_k = q^{P,π_k}.

    It starts as line 2 does, with the uniform policy and a q̂_1 that the first step projects onto Δ(P).
    """
    truth = BoxSet(kernel, kernel)
    parts = Parts(initial_set=lambda features: truth, transition_set=lambda features, ellipsoids: truth)
    return Learner(_blank(kernel), parameters, parts)


class CountingLearner:
    """UOB-REPS: Algorithm 1 with 𝒫_k from `bernstein_box`, renewed when a count doubles. It reads only φ's shape."""

    def __init__(self, features: Features, parameters: Parameters, episodes: int) -> None:
        self.episodes = episodes
        self.counts = self.counts_at_renewal = Counts.without_data(shape_of_features(features))
        self.box = bernstein_box(self.counts, episodes, parameters.delta)
        self.learner = Learner(_blank(features), parameters, Parts(transition_set=lambda *_: self.box))

    @property
    def policy(self) -> Policy:
        return self.learner.policy

    @property
    def knowledge(self) -> Knowledge:
        return self.learner.knowledge

    def observe(self, trajectory: Trajectory) -> Update:
        require_trajectory(trajectory, self.learner.shape)
        self.counts = self.counts.after(trajectory)
        if self.counts.doubled_since(self.counts_at_renewal):
            self.box = bernstein_box(self.counts, self.episodes, self.learner.parameters.delta)
            self.counts_at_renewal = self.counts
        return self.learner.observe(trajectory)


# (MDP, parameters, K, parts) ↦ player. The parts matter only to the learners that use the features.
PlayerFactory: TypeAlias = Callable[[LinearMixtureMDP, Parameters, int, Parts], Player[object]]

LEARNERS: dict[str, PlayerFactory] = {
    "lsuob-reps": lambda mdp, parameters, _, parts: Learner(mdp.features, parameters, parts),
    "sharper-radius": lambda mdp, parameters, _, parts: Learner(
        mdp.features, parameters, replace(parts, radius=sharper_radius)
    ),
    "full-vector": lambda mdp, parameters, _, parts: Learner(
        mdp.features, parameters, replace(parts, estimator=regress_on_every_state)
    ),
    "uob-reps": lambda mdp, parameters, episodes, _: CountingLearner(mdp.features, parameters, episodes),
    "o-reps": lambda mdp, parameters, *_: known_transition_learner(mdp.kernel, parameters),
    "uniform": lambda mdp, *_: UniformPlayer(mdp.shape),
}


def _blank(transitions: Kernel | Features) -> Features:
    """φ = 0 with d = 1, which leaves the regression nothing to learn and little to do."""
    return [np.zeros((*layer.shape[:3], 1)) for layer in transitions]
