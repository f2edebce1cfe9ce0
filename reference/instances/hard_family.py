"""Theorem 2's two-phase family of hard MDPs: a reconstruction from the proof sketch, without the paper's appendix.

Phase 1 is H/4 linear bandits. In each, the action picks d − 1 signs, and every sign that matches a hidden one makes
the next state likelier to be the good one. Phase 2 is H/4 bandits with nA arms, one of which is slightly cheaper.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from reference.arrays import Array, Loss
from reference.errors import InvalidInput
from reference.instances.adversaries import iid
from reference.instances.instance import Instance
from reference.layered_mdp import Shape, uniform_policy
from reference.linear_mixture import LinearMixtureMDP

GOOD, BAD = 0, 1


@dataclass(frozen=True, eq=False)
class Member:
    """One MDP of the family, what is hidden in it, and the mean of its losses, which are independent Bernoulli."""

    mdp: LinearMixtureMDP
    mean_loss: Loss
    hidden_signs: Array  # σ as [block, i]
    hidden_arms: Array  # sA + a for each block


@dataclass(frozen=True)
class HardFamily:
    """The family for H, n states in each layer of phase 2, A, d and K."""

    horizon: int
    width: int
    actions: int
    dimension: int
    episodes: int

    def __post_init__(self) -> None:
        hypotheses = {
            "H must be a multiple of 4 and at least 8": self.horizon % 4 == 0 and self.horizon >= 8,
            "d and n must be at least 2": min(self.dimension, self.width) >= 2,
            "A must be at least 2^(d−1) and n": self.actions >= max(2**self.signs, self.width),
            "K must be at least (d−1)² and nA": self.episodes >= max(self.signs**2, self.arms),
        }
        if broken := [rule for rule, met in hypotheses.items() if not met]:
            raise InvalidInput(f"invalid {self}: " + "; ".join(broken))

    @property
    def blocks(self) -> int:
        """H/4, the number of bandits in each phase."""
        return self.horizon // 4

    @property
    def signs(self) -> int:
        """m = d − 1."""
        return self.dimension - 1

    @property
    def arms(self) -> int:
        """nA."""
        return self.width * self.actions

    @property
    def sign_gap(self) -> float:
        """Δ = 1/(4√K): what a right sign adds to the probability of the good state, and a wrong one takes from it."""
        return 1 / (4 * sqrt(self.episodes))

    @property
    def arm_gap(self) -> float:
        """ε = ¼√(nA/K), by which the hidden arm is cheaper."""
        return sqrt(self.arms / self.episodes) / 4

    @property
    def shape(self) -> Shape:
        """The layers, which hold the S = 2 + 3H/4 + n(H/2 − 1) states of Theorem 2."""
        return Shape((1, 2) * self.blocks + (1,) + (self.width,) * (2 * self.blocks - 1) + (1,), self.actions)

    @property
    def action_signs(self) -> Array:
        """v(a) ∈ {±1}^m as [a, i]: the low bits of a."""
        return np.array([[1 - 2 * (a >> i & 1) for i in range(self.signs)] for a in range(self.actions)])

    def draw(self, rng: np.random.Generator) -> Member:
        """A uniformly random member."""
        signs, arms = rng.choice([-1, 1], (self.blocks, self.signs)), rng.integers(self.arms, size=self.blocks)
        return Member(self._mdp(signs), self._mean_loss(arms), signs, arms)

    def _mdp(self, hidden_signs: Array) -> LinearMixtureMDP:
        """Block j has P(good|a) = ½ + Δ⟨v(a), σ_j⟩, and B² = 1 + m²/(4K)."""
        layers, root = self.shape.layers, sqrt(self.signs)
        features = [self._steering(layers[h], layers[h + 1]) for h in range(self.horizon)]
        theta = [np.eye(self.dimension)[0] for _ in range(self.horizon)]
        for j, sigma in enumerate(hidden_signs):
            features[2 * j][0, :, :, 0] = 1 / 2
            features[2 * j][0, :, GOOD, 1:] = self.action_signs / (2 * root)
            features[2 * j][0, :, BAD, 1:] = -self.action_signs / (2 * root)
            theta[2 * j][1:] = 2 * root * self.sign_gap * sigma
        return LinearMixtureMDP(features, theta, sqrt(1 + self.signs**2 / (4 * self.episodes)))

    def _mean_loss(self, hidden_arms: Array) -> list[Array]:
        """E ℓ_k: 1 in a bad state and, in every other layer of phase 2, ½, or ½ − ε at the hidden arm."""
        mean = [np.zeros(table) for table in self.shape.tables]
        for j, arm in enumerate(hidden_arms):
            mean[2 * j + 1][BAD] = 1
            bandit = mean[2 * (self.blocks + j) + 1]
            bandit[:] = 1 / 2
            bandit.flat[arm] -= self.arm_gap
        return mean

    def _steering(self, states: int, successors: int) -> Array:
        """The features under which θ = e₁ takes action a to state a mod `successors` for sure."""
        features = np.zeros((states, self.actions, successors, self.dimension))
        features[..., 0] = np.eye(successors)[np.arange(self.actions) % successors]
        return features


# H = 8 and n = 3 are the least that the printed hypotheses allow.
EXAMPLE = HardFamily(horizon=8, width=3, actions=4, dimension=3, episodes=1000)


def hard_instance() -> Instance:
    """One member of the reconstructed family of Theorem 2, with S = 17, and its losses for 1,000 episodes."""
    rng = np.random.default_rng(0)
    member = EXAMPLE.draw(rng)
    adversary = iid(Instance(member.mdp, [member.mean_loss]), EXAMPLE.episodes, rng)
    policy = uniform_policy(EXAMPLE.shape)  # which this adversary ignores
    return Instance(member.mdp, [adversary(k, policy, None) for k in range(1, EXAMPLE.episodes + 1)])
