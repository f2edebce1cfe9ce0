"""Section 3: the layered MDP, and the conditions on its kernels, policies and losses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reference.arrays import Array, Kernel, Layered, Loss, Policy
from reference.errors import InvalidInput
from reference.violations import ROUNDING, Violation, violations_of


@dataclass(frozen=True)
class Shape:
    """Section 3: the sizes |S_0|, ..., |S_H| of the layers, of which the first and the last are 1, and A."""

    layers: tuple[int, ...]
    actions: int

    def __post_init__(self) -> None:
        if len(self.layers) < 2 or self.layers[0] != 1 or self.layers[-1] != 1 or min(self.layers) < 1:
            raise InvalidInput(f"layers must be two or more positive sizes that begin and end with 1: {self.layers}")
        if self.actions < 1:
            raise InvalidInput(f"A must be at least 1, not {self.actions}")

    @property
    def horizon(self) -> int:
        """H, the number of actions in an episode."""
        return len(self.layers) - 1

    @property
    def states(self) -> int:
        """S, which counts the initial and the terminal state."""
        return sum(self.layers)

    @property
    def tables(self) -> list[tuple[int, int]]:
        """The size of each layer of a policy, a loss or an occupancy measure."""
        return [(size, self.actions) for size in self.layers[:-1]]


def shape_of(transitions: Layered, name: str = "kernel", axes: Sequence[str] = ("s", "a", "s'")) -> Shape:
    """Section 3: the shape of arrays [h][s, a, s', ...], which must lead from each layer to the next one only."""
    spelled = "".join(f"[{axis}]" for axis in axes)
    if len(transitions) == 0:
        raise InvalidInput(f"{name} must have at least one layer")
    for h, layer in enumerate(transitions):
        if layer.ndim != len(axes) or layer.size == 0:
            raise InvalidInput(f"{name}[{h}] must have the non-empty axes {spelled}, but has the shape {layer.shape}")
    shape = (1, *(layer.shape[2] for layer in transitions[:-1]), 1)
    actions, _, *rest = transitions[0].shape[1:]
    for h, layer in enumerate(transitions):
        expected = (shape[h], actions, shape[h + 1], *rest)
        if layer.shape != expected:
            raise InvalidInput(
                f"{name}[{h}] has the shape {layer.shape} where {expected} fits the other layers: the axes are "
                f"{spelled}, the first and the last layer hold one state, and s' runs over the next layer"
            )
    return Shape(shape, actions)


def require_tables(name: str, tables: Layered, shape: Shape) -> None:
    """Raise `InvalidInput` unless `tables` has one number for each state-action pair."""
    if len(tables) != shape.horizon:
        raise InvalidInput(f"{name} has {len(tables)} layers, but H is {shape.horizon}")
    for h, (table, expected) in enumerate(zip(tables, shape.tables, strict=True)):
        if table.shape != expected:
            raise InvalidInput(f"{name}[{h}] has the shape {table.shape}, but its axes [s][a] need {expected}")


def kernel_violations(kernel: Kernel, tolerance: float = ROUNDING) -> list[Violation]:
    """Section 3: each P_h(·|s,a) is a distribution over the next layer."""
    return _distribution_violations("P(·|s,a)", kernel, tolerance)


def policy_violations(policy: Policy, tolerance: float = ROUNDING) -> list[Violation]:
    """Section 3: each π(·|s) is a distribution over the actions."""
    return _distribution_violations("π(·|s)", policy, tolerance)


def loss_violations(loss: Loss) -> list[Violation]:
    """Section 3: ℓ(s,a) ∈ [0, 1]."""
    return [
        violation
        for h, layer in enumerate(loss)
        if not 0 <= layer.min() <= layer.max() <= 1  # this runs in every episode, so look closer only on failure
        for violation in violations_of("ℓ(s,a) must lie in [0, 1]", h, np.maximum(-layer, layer - 1), 0)
    ]


def uniform_policy(shape: Shape) -> list[Array]:
    """π(a|s) = 1/A."""
    return [np.full(table, 1 / shape.actions) for table in shape.tables]


def _distribution_violations(symbol: str, distributions: Layered, tolerance: float) -> list[Violation]:
    found = []
    for h, layer in enumerate(distributions):
        found += violations_of(f"{symbol} must not be negative", h, -layer, tolerance)
        found += violations_of(f"{symbol} must sum to 1", h, abs(layer.sum(axis=-1) - 1), tolerance)
    return found
