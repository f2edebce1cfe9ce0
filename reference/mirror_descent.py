"""Section 4.2: the potential F, its divergence D_F, and the mirror step of Eq. (4)."""

from collections.abc import Callable
from math import log

import numpy as np

from reference.arrays import Array, LogOccupancy, Loss, Number, Occupancy, inner_product
from reference.transition_set import Projection, TransitionSet


def potential(q: Occupancy, ln: Callable[[Number], Number] = log) -> Number:
    """Section 4.2: F(q) = Σ q ln q − Σ q, with 0 ln 0 = 0. Exact numbers bring their own `ln`."""
    return sum(x * ln(x) - x for layer in q for x in layer.flat if x != 0)


def divergence(q: Occupancy, other: Occupancy, ln: Callable[[Number], Number] = log) -> Number:
    """Section 4.2: D_F(q, q') = Σ q ln(q/q') − Σ (q − q'), which is ∞ if q has mass where q' has none."""
    entries = [entry for pair in zip(q, other, strict=True) for entry in zip(pair[0].flat, pair[1].flat, strict=True)]
    if any(x != 0 and y == 0 for x, y in entries):
        return np.inf
    return sum(x * (ln(x) - ln(y)) for x, y in entries if x != 0) - sum(x - y for x, y in entries)


def mirror_objective(
    q: Occupancy, previous: Occupancy, loss_estimate: Loss, eta: Number, ln: Callable[[Number], Number] = log
) -> Number:
    """Eq. (4), the objective: η⟨q, ℓ̂⟩ + D_F(q, q̂_k)."""
    return eta * inner_product(q, loss_estimate) + divergence(q, previous, ln)


def unconstrained_step(log_q: LogOccupancy, loss_estimate: Loss, eta: float) -> list[Array]:
    """Eq. (4), first step: q̃ = q̂_k exp(−ηℓ̂) minimises the objective over all q ≥ 0. Takes and returns logarithms."""
    return [layer - eta * estimate for layer, estimate in zip(log_q, loss_estimate, strict=True)]


def mirror_step(log_q: LogOccupancy, loss_estimate: Loss, eta: float, transitions: TransitionSet) -> Projection:
    """Eq. (4) and line 15: q̂_{k+1} = argmin_{q ∈ Δ(𝒫)} η⟨q, ℓ̂⟩ + D_F(q, q̂_k) = argmin_{q ∈ Δ(𝒫)} D_F(q, q̃)."""
    return transitions.project(unconstrained_step(log_q, loss_estimate, eta))
