"""Lemma 2 and Theorem 1 with explicit constants. The main text gives orders only; docs/bounds.md derives these."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import e, log, sqrt
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from reference.algorithm import Radius
from reference.arrays import Number
from reference.ellipsoid import confidence_radius
from reference.layered_mdp import Shape
from reference.parameters import Parameters, learning_rate

T = TypeVar("T")

CHORD = e / (e - 1)  # c, the least number with exp(−y) ≤ 1 − y/c on [0, 1]
CONCEIVABLE_EPISODES = range(1, 10**18)


class Terms(NamedTuple, Generic[T]):
    """Theorem 1's proof sketch: one value for each of the four terms of the regret."""

    reg: T
    error: T
    bias1: T
    bias2: T


@dataclass(frozen=True)
class Bounds:
    """The right-hand sides of the chain. They depend on the problem's sizes and the learner's parameters alone."""

    shape: Shape
    dimension: int
    parameters: Parameters
    radius: Radius = confidence_radius

    @property
    def inner_states(self) -> int:
        """S − 2."""
        return self.shape.states - 2

    @property
    def pairs(self) -> int:
        """X = (S − 1)A."""
        return (self.shape.states - 1) * self.shape.actions

    @property
    def states_downstream(self) -> list[int]:
        """N_m = n_{m+1} + ... + n_{H−1}, the states whose occupancy the transitions of layer m can move."""
        return [sum(self.shape.layers[m + 1 : -1]) for m in range(self.shape.horizon)]

    @property
    def log_inverse_delta(self) -> float:
        return -log(self.parameters.delta)

    @property
    def initial_divergence(self) -> float:
        """D_0 = Σ_h ln(n_h A)."""
        return sum(log(states * actions) for states, actions in self.shape.tables)

    def information_gain(self, episodes: Number) -> Number:
        """Ḡ = d ln(1 + K/(dλ))."""
        return self.dimension * np.log1p(episodes / (self.dimension * self.parameters.ridge))

    def largest_radius(self, episodes: int) -> float:
        """β̄, the radius at M = (λ + K/d)I. No M that K episodes can build has a larger determinant."""
        given = self.parameters
        gram = (given.ridge + episodes / self.dimension) * np.eye(self.dimension)
        return self.radius(
            gram, ridge=given.ridge, norm_bound=given.norm_bound, delta=given.delta, horizon=self.shape.horizon
        )

    def occupancy_difference(self, episodes: int) -> float:
        """Lemma 2: Λ = (S − 2) + c [Σ_m N_m √(K Ḡ (n_{m+1}² β̄² + ½)) + N ln(1/δ)]."""
        weights, successors = np.array(self.states_downstream), np.array(self.shape.layers[1:])
        widths = summed_widths(episodes, successors * self.largest_radius(episodes), self.information_gain(episodes))
        return float(self.inner_states + CHORD * (weights @ widths + weights.sum() * self.log_inverse_delta))

    def estimated_loss(self, episodes: Number) -> Number:
        """Σ_k Σ_{s,a} ℓ̂_k ≤ KX + H ln(1/δ)/(2γ)."""
        return episodes * self.pairs + self.shape.horizon * self.log_inverse_delta / (2 * self.parameters.gamma)

    def terms(self, episodes: int, occupancy_difference: float) -> Terms[float]:
        """Theorem 1: the bound on each term, given one on Lemma 2's sum."""
        eta, gamma, horizon = self.parameters.eta, self.parameters.gamma, self.shape.horizon
        deviation = horizon * sqrt(episodes * self.log_inverse_delta / 2)
        return Terms(
            reg=self.initial_divergence / eta + eta / 2 * self.estimated_loss(episodes),
            error=occupancy_difference / 2,
            bias1=occupancy_difference + gamma * episodes * self.pairs + deviation,
            bias2=horizon * log(self.pairs / self.parameters.delta) / (2 * gamma),
        )

    def regret(self, episodes: int) -> float:
        """Theorem 1: the sum of the four bounds, with Λ for Lemma 2's sum."""
        return sum(self.terms(episodes, self.occupancy_difference(episodes)))

    def with_rates(self, eta: float, gamma: float) -> "Bounds":
        return replace(self, parameters=replace(self.parameters, eta=eta, gamma=gamma))

    def tuned(self, episodes: int) -> "Bounds":
        """The same bounds with the η and γ that Theorem 1 prescribes for K episodes."""
        rate = learning_rate(self.shape, episodes, self.parameters.delta)
        return self.with_rates(rate, rate)

    def lemma2_bites_from(self) -> int | None:
        """The first K at which Λ is below the trivial bound K(S − 2)."""
        return _first(lambda episodes: self.occupancy_difference(episodes) < episodes * self.inner_states)

    def theorem1_bites_from(self) -> int | None:
        """The first K at which the regret's bound, tuned for that K, is below the trivial bound HK."""
        return _first(lambda episodes: self.tuned(episodes).regret(episodes) < episodes * self.shape.horizon)


def summed_widths(episodes: Number, scale: Number, information_gain: Number) -> Number:
    """√(K (b² + ½) G), which bounds Σ_k min(1, b w_k) if Σ_k ln(1 + w_k²) ≤ G."""
    return np.sqrt(episodes * (scale**2 + 0.5) * information_gain)


def _first(bites: Callable[[int], bool]) -> int | None:
    """Each bound divided by K falls as K grows, so bisection applies."""
    index = bisect_left(CONCEIVABLE_EPISODES, True, key=bites)
    return CONCEIVABLE_EPISODES[index] if index < len(CONCEIVABLE_EPISODES) else None
