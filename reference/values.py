"""Section 3: the values Q and V of a policy, its expected loss, and the best policy for a loss."""

import numpy as np

from reference.arrays import Array, Kernel, Loss, Number, Policy


def action_value(loss: Array, transition: Array, next_value: Array) -> Array:
    """Section 3, for one layer: Q_h(s,a) = ℓ(s,a) + Σ_{s'} P_h(s'|s,a) V_{h+1}(s')."""
    return np.asarray(loss + transition @ next_value)


def state_value(policy: Array, action_values: Array) -> Array:
    """Section 3, for one layer: V_h(s) = Σ_a π(a|s) Q_h(s,a)."""
    return np.asarray((policy * action_values).sum(axis=1))


def policy_values(kernel: Kernel, policy: Policy, loss: Loss) -> tuple[list[Array], list[Array]]:
    """Section 3: Q_h for h = 0..H-1 and V_h for h = 0..H, backwards from V_H = 0."""
    action_values: list[Array] = []
    state_values = [np.zeros(1, dtype=kernel[-1].dtype)]
    for h in reversed(range(len(kernel))):
        action_values.append(action_value(loss[h], kernel[h], state_values[-1]))
        state_values.append(state_value(policy[h], action_values[-1]))
    return action_values[::-1], state_values[::-1]


def expected_loss(kernel: Kernel, policy: Policy, loss: Loss) -> Number:
    """Section 3: ℓ(π) = E[Σ_h ℓ(s_h, a_h) | P, π] = V_0(s_0)."""
    _, state_values = policy_values(kernel, policy, loss)
    return state_values[0][0]


def best_policy(kernel: Kernel, loss: Loss) -> list[Array]:
    """Section 3: π* ∈ argmin_π ℓ(π), by backward induction. A tie goes to the first action."""
    policy = []
    value = np.zeros(1, dtype=kernel[-1].dtype)
    for h in reversed(range(len(kernel))):
        action_values = action_value(loss[h], kernel[h], value)
        certain = np.eye(action_values.shape[1], dtype=action_values.dtype)
        policy.append(certain[action_values.argmin(axis=1)])
        value = state_value(policy[-1], action_values)
    return policy[::-1]
