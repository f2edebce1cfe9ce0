"""The four events E2 to E5. Each says that exponential supermartingales stay below a level, by Ville's inequality."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log, sqrt
from typing import TypeAlias

import numpy as np

from proofs_numeric.chain.bounds import CHORD
from proofs_numeric.chain.run import Run
from reference.arrays import Array

LARGEST_EXPONENT = 600  # keeps exp finite. Only a wrong estimator gets near it, and is refuted all the same.


@dataclass(frozen=True, eq=False)
class Process:
    """exp(Z_1 + ... + Z_k), or several such side by side. The event is that no sum ever exceeds `level`."""

    increments: Array  # Z_k
    growth: Array  # E[exp Z_k | past], summed exactly over all trajectories. A supermartingale has at most 1.
    level: float

    @property
    def peak(self) -> float:
        return float(self.increments.cumsum(axis=0).max(initial=0))

    @property
    def stayed_below(self) -> bool:
        return self.peak <= self.level


Event: TypeAlias = Callable[[Run], Process]


def widths_concentrate(run: Run, chord: float = CHORD) -> Process:
    """E2: Z_k = (E[Y_k | past]/c − Y_k)/N from episode 2 on, so Σ E[Y_k | past] ≤ c (Σ Y_k + N ln(1/δ))."""
    share = run.weighted_width / max(1, sum(run.bounds.states_downstream))
    share[:1] = 0
    return _along_trajectory(run, -share, (run.q * share).sum(axis=1) / chord)


def estimates_concentrate(run: Run) -> Process:
    """E3: Z_k = (2γ/H) Σ_{s,a} (ℓ̂_k − q_k ℓ_k/u_k), so that sum over k is at most H ln(1/δ)/(2γ)."""
    rate = 2 * run.setting.parameters.gamma / run.bounds.shape.horizon
    return _along_trajectory(run, rate * run.estimate_if_visited, -rate * _mean_without_gamma(run).sum(axis=1))


def each_estimate_concentrates(run: Run) -> Process:
    """E4: Z_k = 2γ (ℓ̂_k − q_k ℓ_k/u_k) for each pair, so that sum over k is at most ln(X/δ)/(2γ) for all X."""
    rate = 2 * run.setting.parameters.gamma
    drift = -rate * _mean_without_gamma(run)
    growth = np.exp(drift) * (1 + run.q * np.expm1(np.minimum(rate * run.estimate_if_visited, LARGEST_EXPONENT)))
    return Process(rate * run.estimate + drift, growth, log(run.bounds.pairs / run.setting.parameters.delta))


def weighted_estimates_concentrate(run: Run, spread: int | None = None) -> Process:
    """E5: Z_k = t⟨q̂_k, E ℓ̂_k − ℓ̂_k⟩ − t²H²/8 with Azuma's t, so those products sum to at most H√(K ln(1/δ)/2).

    `spread` is the range of ⟨q̂_k, ℓ̂_k⟩, which is H.
    """
    spread = spread or run.bounds.shape.horizon
    t = sqrt(8 * run.bounds.log_inverse_delta / run.setting.episodes) / spread
    weighted = t * run.iterate * run.estimate_if_visited
    return _along_trajectory(run, -weighted, (run.q * weighted).sum(axis=1) - (t * spread) ** 2 / 8)


EVENTS: tuple[Event, ...] = (
    widths_concentrate,
    estimates_concentrate,
    each_estimate_concentrates,
    weighted_estimates_concentrate,
)


def _along_trajectory(run: Run, gain: Array, drift: Array) -> Process:
    """Z_k = drift_k + Σ_h gain_k(s_h, a_h). Its exponential is a product, whose mean comes by backward induction."""
    factors = run.by_layer(np.exp(np.minimum(gain, LARGEST_EXPONENT / run.bounds.shape.horizon)))
    layers = zip(run.by_layer(run.policy), factors, run.setting.instance.mdp.kernel, strict=True)
    mean = np.ones((len(gain), 1))
    for policy, factor, transition in reversed(list(layers)):
        mean = np.einsum("ksa,ksa,say,ky->ks", policy, factor, transition, mean)
    growth = mean[:, 0] * np.exp(np.minimum(drift, LARGEST_EXPONENT))
    return Process(drift + run.at_visited(gain).sum(axis=1), growth, run.bounds.log_inverse_delta)


def _mean_without_gamma(run: Run) -> Array:
    """q_k ℓ_k/u_k, with 0 where u_k is 0."""
    return np.asarray(np.divide(run.q * run.loss, run.upper, out=np.zeros_like(run.q), where=run.upper > 0))
