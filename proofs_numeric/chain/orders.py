"""From the explicit bounds to the orders that the paper prints, tried on sizes far beyond any run."""

from collections.abc import Callable, Iterator
from math import log, sqrt

import numpy as np

from proofs_numeric.chain.bounds import Bounds
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.symbolic import shape_name
from proofs_numeric.verdicts import at_most, in_every_trial
from reference.layered_mdp import Shape
from reference.parameters import theorem1_parameters

FEWEST_EPISODES = 3  # from here on ln(K/δ) > 1


def check_on_sizes(sides: Callable[[Bounds, int], tuple[float, float]], context: Context) -> Outcome:
    """left ≤ right, for bounds that have Theorem 1's η and γ."""
    comparisons = [
        at_most(*sides(bounds, episodes), _describe(bounds, episodes))
        for bounds, episodes in _random_sizes(context.pick(500, 20_000), context.rng)
    ]
    return in_every_trial(comparisons, "Random sizes up to H = 20, d = 30, K = 1e15 and B = 1,000, with δ ≤ λ ≤ 1e6.")


def lemma2_order(bounds: Bounds, episodes: int, prior: float | None = None) -> tuple[float, float]:
    """min(Λ, K(S − 2)) ≤ (10 + 3B√λ) dS²√K ln(K/δ). `prior` stands for B√λ."""
    given = bounds.parameters
    prior = given.norm_bound * sqrt(given.ridge) if prior is None else prior
    order = bounds.dimension * bounds.shape.states**2 * sqrt(episodes) * log(episodes / given.delta)
    return min(bounds.occupancy_difference(episodes), episodes * bounds.inner_states), (10 + 3 * prior) * order


def theorem1_order(bounds: Bounds, episodes: int, mistuning: float = 1) -> tuple[float, float]:
    """The bound without its 1.5Λ is at most 4√(HSAK ln(HSA/δ)) + ¼H ln(1/δ)."""
    rate = mistuning * bounds.parameters.eta
    complexity, volume = _rate_tradeoff(bounds, episodes)
    order = 4 * sqrt(complexity * volume) + bounds.shape.horizon * bounds.log_inverse_delta / 4
    return sum(bounds.with_rates(rate, rate).terms(episodes, 0)), order


def rate_is_optimal(bounds: Bounds, episodes: int, mistuning: float = 1) -> tuple[float, float]:
    """a/η + bη is never below 2√(ab), so an η that reaches this value minimises it."""
    rate = mistuning * bounds.parameters.eta
    complexity, volume = _rate_tradeoff(bounds, episodes)
    return complexity / rate + volume * rate, 2 * sqrt(complexity * volume)


def _rate_tradeoff(bounds: Bounds, episodes: int) -> tuple[float, float]:
    """a = H ln(HSA/δ) and b = KSA."""
    horizon, pairs = bounds.shape.horizon, bounds.shape.states * bounds.shape.actions
    return horizon * log(horizon * pairs / bounds.parameters.delta), episodes * pairs


def _random_sizes(count: int, rng: np.random.Generator) -> Iterator[tuple[Bounds, int]]:
    def between(low: float, high: float) -> float:
        return float(low * (high / low) ** rng.random())

    for _ in range(count):
        inner = [round(between(1, 100)) for _ in range(1, round(between(1, 20)))]
        shape = Shape((1, *inner, 1), round(between(1, 1000)))
        episodes, delta = round(between(FEWEST_EPISODES, 1e15)), between(1e-9, 0.99)
        parameters = theorem1_parameters(shape, episodes, between(1, 1000), between(delta, 1e6), delta)
        yield Bounds(shape, round(between(1, 30)), parameters), episodes


def _describe(bounds: Bounds, episodes: int) -> str:
    given = bounds.parameters
    return (
        f"layers {shape_name(bounds.shape)}, d = {bounds.dimension}, K = {episodes:,}, B = {given.norm_bound:.3g}, "
        f"λ = {given.ridge:.3g}, δ = {given.delta:.3g}"
    )
