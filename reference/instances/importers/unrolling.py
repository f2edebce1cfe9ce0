"""What all importers share: an MDP on flat states becomes a layered one by pairing each state with the time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Array, Loss
from reference.errors import InvalidInput
from reference.instances.importers.axes import arranged, distributions, require_entries
from reference.limits import MOST_LAYERS, require_affordable, require_room


class Setting(TypedDict, total=False):
    """The keywords that describe the task beside its kernel."""

    horizon: int  # the number of actions in an episode; an axis h states it too
    start: ArrayLike  # a state's index, or a distribution over the states; 0 by default
    losses: ArrayLike  # with values in [0, 1]
    loss_axes: str  # "s a" by default; may also have k (the episode), h (the step) and s'
    available: ArrayLike  # [s, a], true where the action may be taken
    state_names: Sequence[object]


@dataclass(frozen=True, eq=False)
class Unrolled:
    """The base kernels as [h][s, a, s', i], their weights as [h][i], and the losses and names that go with them."""

    bases: list[Array]
    weights: list[Array]
    losses: list[Loss]
    state_names: list[list[str]]


def unroll(name: str, bases: Array, weights: Array, setting: Setting, *, one_hot: bool) -> Unrolled:
    """Lay out bases[h, s, a, s', i] in time, keeping the states that some base kernel can reach.

    An axis h of length 1 stands for every step. If the features are to be `one_hot`, their size is what must fit.
    """
    if unknown := sorted(setting.keys() - Setting.__annotations__.keys()):
        raise InvalidInput(f"unknown keyword {unknown[0]!r}: choose from {', '.join(Setting.__annotations__)}")
    _, states, actions, successors, dimension = bases.shape
    if successors != states:
        raise InvalidInput(f"{name} has {states} states along s but {successors} along s': check the order of its axes")
    stand_ins = _stand_ins(setting.get("available"), states, actions)
    bases = distributions(name, bases[:, *stand_ins], "h s a s' i", over="s'")
    losses = _losses(setting, states, stand_ins)
    horizon = _horizon(setting.get("horizon"), {name: len(bases), "weights": len(weights), "losses": losses.shape[1]})
    start = _start(setting.get("start", 0), states)
    names = [str(state) for state in setting.get("state_names", range(states))]
    if len(names) != states:
        raise InvalidInput(f"state_names has {len(names)} entries for {states} states")

    layers = _reachable(bases, start, horizon)
    has_root = len(layers[0]) > 1
    _require_fit([1] * has_root + [len(layer) for layer in layers] + [1], bases.shape, len(losses), one_hot)
    kept = [bases[h % len(bases)][layer] for h, layer in enumerate(layers)]
    thetas = [weights[h % len(weights)] for h in range(horizon)]
    tables = [_expected(losses[:, h % losses.shape[1], layer], kept[h] @ thetas[h]) for h, layer in enumerate(layers)]
    kernels = [rows[:, :, following] for rows, following in zip(kept, layers[1:], strict=False)]
    kernels.append(np.ones((len(layers[-1]), actions, 1, dimension)))
    state_names = [[names[state] for state in layer] for layer in layers] + [["end"]]
    if has_root:  # the paper has one initial state, so a free first step draws the true one
        kernels.insert(0, np.tile(start[layers[0], None], (1, actions, 1, dimension)))
        thetas.insert(0, thetas[0])
        tables.insert(0, np.zeros((len(losses), 1, actions)))
        state_names.insert(0, ["start"])
    return Unrolled(kernels, thetas, [list(loss) for loss in zip(*tables, strict=True)], state_names)


def _stand_ins(available: ArrayLike | None, states: int, actions: int) -> tuple[Array, Array]:
    """An index into [s, a] that replaces each unavailable action by its state's first available one."""
    mask = np.ones((states, actions)) if available is None else arranged("available", available, "s a", "s a")
    if mask.shape != (states, actions):
        raise InvalidInput(f"available has the shape {mask.shape}, but its axes [s][a] need {(states, actions)}")
    require_entries("available must be true or false", mask, (mask == 0) | (mask == 1), "s a")
    if not mask.any(axis=1).all():
        raise InvalidInput(f"state {mask.any(axis=1).argmin()} has no available action: let it loop on itself")
    return np.arange(states)[:, None], np.where(mask, np.arange(actions), mask.argmax(axis=1)[:, None])


def _losses(setting: Setting, states: int, stand_ins: tuple[Array, Array]) -> Array:
    """The losses as [k, h, s, a, s'], with no k at all if there are none."""
    pairs = stand_ins[1].shape
    if "losses" not in setting:
        return np.zeros((0, 1, *pairs, 1))
    axes = "k h s a s'"
    losses = arranged("losses", setting["losses"], setting.get("loss_axes", "s a"), axes, optional="k h s'")
    if losses.shape[2:4] != pairs or losses.shape[4] not in (1, states):
        raise InvalidInput(
            f"losses has the shape {np.shape(setting['losses'])}, but there are {states} states and {pairs[1]} actions"
        )
    losses = losses[:, :, *stand_ins]
    require_entries("losses must lie in [0, 1] (see losses_from_rewards)", losses, (losses >= 0) & (losses <= 1), axes)
    return losses


def _expected(losses: Array, kernel: Array) -> Array:
    """[k, s, a, s'] to [k, s, a]: the paper's loss does not depend on s', so it is averaged under P."""
    return losses[..., 0] if losses.shape[-1] == 1 else np.minimum(1, (losses * kernel).sum(axis=-1))


def _horizon(horizon: int | None, steps: dict[str, int]) -> int:
    if horizon is None and (horizon := max(steps.values())) == 1:
        raise InvalidInput("horizon must be given: it is the number of actions in an episode")
    if not (isinstance(horizon, int | np.integer) and 1 <= horizon <= MOST_LAYERS):
        raise InvalidInput(f"horizon must be an integer from 1 to {MOST_LAYERS:,}, not {horizon!r}")
    for name, count in steps.items():
        if count not in (1, horizon):
            raise InvalidInput(f"{name} has {count} steps along h, but the horizon is {horizon}")
    return horizon


def _start(start: ArrayLike, states: int) -> Array:
    if isinstance(start, int | np.integer) and 0 <= start < states:
        return np.asarray(np.arange(states) == start, dtype=float)
    if np.shape(start) != (states,):
        raise InvalidInput(f"start must be a state from 0 to {states - 1}, or a distribution over {states} states")
    return distributions("start", arranged("start", start, "s", "s"), "s", over="s")


def _reachable(bases: Array, start: Array, horizon: int) -> list[Array]:
    """The states of the layers 0..H-1. It follows the base kernels, so that pruning says nothing about the weights."""
    leads_to = bases.max(axis=(2, 4)) > 0
    layers = [np.flatnonzero(start)]
    for h in range(horizon - 1):
        layers.append(np.flatnonzero(leads_to[h % len(bases)][layers[h]].any(axis=0)))
    return layers


def _require_fit(layers: list[int], flat: tuple[int, ...], episodes: int, one_hot: bool) -> None:
    actions, dimension = flat[2], flat[4]
    sizes = [(states, actions, successors) for states, successors in pairwise(layers)]
    if one_hot:
        dimension = max(map(prod, sizes))
    name = f"the {'one-hot embedding' if one_hot else 'mixture'} (S = {sum(layers):,}, d = {dimension:,})"
    require_affordable([(*size, dimension) for size in sizes], name)
    require_room(f"the sequence of {episodes:,} losses", episodes * sum(layers[:-1]) * actions)
