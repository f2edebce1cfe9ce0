"""Misreadings of Section 3: the kernel, occupancy measures, the induced policy, expected loss and regret."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from checks.misreadings.misreading import Misreading, Version
from reference.arrays import Array, Features, Kernel, Layered, Loss, Number, Policy
from reference.linear_mixture import transition_kernel
from reference.occupancy import induced_policy, occupancy_measure
from reference.regret import add_losses, best_policy_in_hindsight, regret
from reference.values import expected_loss


def swapped_where_square(layers: Layered, first: int, second: int) -> list[Array]:
    """Swapped axes raise an error unless they have the same length, so only then does the slip survive."""
    return [x.swapaxes(first, second) if x.shape[first] == x.shape[second] else x for x in layers]


def _repaired_kernel(features: Features, theta: Layered) -> Kernel:
    clipped = [layer.clip(min=0) for layer in transition_kernel(features, theta)]
    return [layer / layer.sum(axis=2, keepdims=True).clip(min=1e-300) for layer in clipped]


def _regret_by_episode(kernel: Kernel, policies: Sequence[Policy], losses: Sequence[Loss]) -> Number:
    return sum(regret(kernel, [policy], [loss]) for policy, loss in zip(policies, losses, strict=True))


def _myopic_policy(losses: Sequence[Loss]) -> Policy:
    return [np.eye(layer.shape[1])[layer.argmin(axis=1)] for layer in reduce(add_losses, losses)]


def _worst_policy(kernel: Kernel, losses: Sequence[Loss]) -> Policy:
    return best_policy_in_hindsight(kernel, [[-layer for layer in loss] for loss in losses])


# fmt: off
MISREADINGS = [
    Misreading("one-theta", "θ_0 serves for every layer",
               Version(transition=lambda phi, theta: transition_kernel(phi, [theta[0]] * len(phi)))),
    Misreading("repaired-kernel", "⟨φ, θ⟩ is clipped and normalised", Version(transition=_repaired_kernel)),
    Misreading("swapped-features", "the axes s and a of φ are swapped where they have the same length",
               Version(transition=lambda phi, theta: transition_kernel(swapped_where_square(phi, 0, 1), theta))),
    Misreading("swapped-state-and-action", "the axes s and a of P are swapped where they have the same length",
               Version(occupancy=lambda kernel, pi: occupancy_measure(swapped_where_square(kernel, 0, 1), pi))),
    Misreading("transposed-kernel", "the axes s and s' of P are swapped where they have the same length",
               Version(occupancy=lambda kernel, pi: occupancy_measure(swapped_where_square(kernel, 0, 2), pi))),
    Misreading("unit-total-mass", "q sums to 1 over all layers, not over each",
               Version(occupancy=lambda kernel, pi: [q / len(pi) for q in occupancy_measure(kernel, pi)])),
    Misreading("policy-over-states", "q is normalised over the states, not over the actions",
               Version(induced_policy=lambda q: [pi.T for pi in induced_policy([layer.T for layer in q])])),
    Misreading("policy-epsilon", "π = q(s,a) / (q(s) + 1e-8)",
               Version(induced_policy=lambda q: [x / (x.sum(axis=1, keepdims=True) + 1e-8) for x in q])),
    Misreading("policy-of-zeros", "where q(s) = 0, π(·|s) is all 0 and so no distribution",
               Version(induced_policy=lambda q: [pi * x.any(axis=1, keepdims=True)
                                                 for pi, x in zip(induced_policy(q), q, strict=True)])),
    Misreading("last-loss-dropped", "the loss of the last step is left out",
               Version(expected_loss=lambda p, pi, loss: expected_loss(p, pi, [*loss[:-1], 0 * loss[-1]]))),
    Misreading("mean-loss", "the losses of an episode are averaged, not summed",
               Version(expected_loss=lambda p, pi, loss: expected_loss(p, pi, loss) / len(loss))),
    Misreading("dynamic-regret", "each episode has a best policy of its own", Version(regret=_regret_by_episode)),
    Misreading("mean-regret", "the regret is divided by K",
               Version(regret=lambda p, pis, losses: regret(p, pis, losses) / len(losses))),
    Misreading("clipped-regret", "a negative regret is raised to 0",
               Version(regret=lambda p, pis, losses: max(0.0, regret(p, pis, losses)))),
    Misreading("myopic-comparator", "π* minimises each state's own loss and ignores where it leads",
               Version(regret=lambda p, pis, losses: regret(p, pis, losses, _myopic_policy(losses)))),
    Misreading("reward-comparator", "π* maximises the loss, as if it were a reward",
               Version(regret=lambda p, pis, losses: regret(p, pis, losses, _worst_policy(p, losses)))),
]
# fmt: on
