"""Section 4.2: the upper occupancy bound, and the Comp-UOB procedure of Jin et al. (2020) that computes it."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from reference.arrays import Array, Number, Policy, Vector
from reference.transition_set import LARGEST, SMALLEST, Reach, Sense, TransitionSet

BestRows: TypeAlias = Callable[[int, Vector], Array]  # (h, f) ↦ [s, a, s']: each row's maximiser of p·f


def upper_occupancy_bound(policy: Policy, layer: int, state: int, action: int, transitions: TransitionSet) -> Number:
    """Line 12: u(s,a) = max_{P ∈ 𝒫} q^{P,π}(s,a)."""
    return policy[layer][state, action] * transitions.extreme_reach(policy, layer, state, LARGEST).probability


def upper_occupancy(policy: Policy, transitions: TransitionSet) -> list[Array]:
    """u(s,a) for every pair."""
    return _extreme_occupancy(policy, transitions, LARGEST)


def lower_occupancy(policy: Policy, transitions: TransitionSet) -> list[Array]:
    """min_{P ∈ 𝒫} q^{P,π}(s,a) for every pair."""
    return _extreme_occupancy(policy, transitions, SMALLEST)


def comp_uob(policy: Policy, layer: int, state: int, best_rows: BestRows, sense: Sense = LARGEST) -> Reach:
    """Comp-UOB: f(x) = 1{x = s} in the layer of s and, backwards, f(x) = Σ_a π(a|x) max_p Σ_y p(y) f(y).

    Then f(s_0) is the largest probability of reaching s, provided that the set constrains each row by itself.
    """
    reach = np.zeros(len(policy[layer]), dtype=policy[layer].dtype)
    reach[state] = 1
    kernel = []
    for h in reversed(range(layer)):
        kernel.append(best_rows(h, sense * reach))
        reach = (policy[h] * (kernel[-1] @ reach)).sum(axis=1)
    return Reach(reach[0], kernel[::-1])


def _extreme_occupancy(policy: Policy, transitions: TransitionSet, sense: Sense) -> list[Array]:
    return [
        np.array([pi[s] * transitions.extreme_reach(policy, h, s, sense).probability for s in range(len(pi))])
        for h, pi in enumerate(policy)
    ]
