"""Import one of Gymnasium's toy-text environments from its transition table."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from reference.arrays import Array
from reference.errors import InvalidInput
from reference.instances.importers.tables import from_mixture, from_tabular, losses_from_rewards
from reference.instances.importers.unrolling import Setting
from reference.instances.instance import Instance
from reference.limits import require_room


class Outcome(NamedTuple):
    """One entry of `env.P[s][a]`. A row may list the same successor more than once."""

    probability: float
    successor: int
    reward: float
    terminated: bool


Rows: TypeAlias = list[list[list[Outcome]]]  # [s][a][j]


def from_gymnasium(environment: Any, horizon: int) -> Instance:
    """`horizon` steps of FrozenLake, CliffWalking, Taxi or any environment with their `P` and start distribution.

    `environment` is the environment or its id. If all random rows have the same probabilities, the j-th
    outcomes form the j-th base kernel of a mixture. Otherwise the features are one-hot. The loss is the expected
    reward, mapped from the table's range to [1, 0].
    """
    if isinstance(environment, str):
        environment = _make(environment)
    core = getattr(environment, "unwrapped", environment)
    if not (hasattr(core, "P") and hasattr(core, "initial_state_distrib")):
        raise InvalidInput(f"{type(core).__name__} has no transition table: it needs P and initial_state_distrib")
    if getattr(core, "fickle_passenger", False):
        raise InvalidInput("Taxi's table leaves out the fickle passenger: make it with fickle_passenger=False")
    rows, names = _with_ended_states(core.P)
    rewards = [outcome.reward for state in rows for row in state for outcome in row]
    losses = [[_expected_reward(row) for row in state] for state in rows]
    setting = Setting(
        horizon=horizon,
        start=np.pad(core.initial_state_distrib, (0, len(rows) - len(core.P))),
        losses=losses_from_rewards(np.clip(losses, min(rewards), max(rewards)), (min(rewards), max(rewards))),
        state_names=names,
    )
    weights = _shared_probabilities(rows)
    bases = _base_kernels(rows, len(weights) or 1)
    if weights:
        return from_mixture(bases, "s a s' i", weights, **setting)
    return from_tabular(bases[..., 0], "s a s'", **setting)


def _make(name: str) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InvalidInput("importing an environment needs Gymnasium: install lsuob[gymnasium]") from None
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InvalidInput(f"cannot make {name!r}: {error}") from None


def _with_ended_states(table: Mapping[int, Mapping[int, Sequence[Any]]]) -> tuple[Rows, list[str]]:
    """The rows and the states' names, where a transition that terminates leads to an absorbing copy of its successor.

    The table's own rows for such a successor cannot be used: CliffWalking's walk on from the goal.
    """
    rows = [[[Outcome(*entry) for entry in table[s][a]] for a in range(len(table[s]))] for s in range(len(table))]
    ended = sorted({outcome.successor for state in rows for row in state for outcome in row if outcome.terminated})
    copy_of = {state: len(rows) + position for position, state in enumerate(ended)}
    for row in (row for state in rows for row in state):
        row[:] = [entry._replace(successor=copy_of[entry.successor]) if entry.terminated else entry for entry in row]
    absorbing = [[[Outcome(1.0, copy, 0.0, True)]] * len(rows[0]) for copy in copy_of.values()]
    return rows + absorbing, [str(state) for state in range(len(rows))] + [f"{state} (ended)" for state in ended]


def _expected_reward(row: list[Outcome]) -> float:
    return sum(outcome.probability * outcome.reward for outcome in row)


def _shared_probabilities(rows: Rows) -> tuple[float, ...]:
    """The probabilities that every row with several outcomes has, or () if they differ or there is no such row."""
    found = {tuple(outcome.probability for outcome in row) for state in rows for row in state if len(row) > 1}
    return found.pop() if len(found) == 1 else ()


def _base_kernels(rows: Rows, count: int) -> Array:
    """[s, a, s', i]. Base kernel i takes a random row's i-th outcome. If there is only one, it is P itself."""
    size = (len(rows), len(rows[0]), len(rows), count)
    require_room("the flat kernel", prod(size))
    bases = np.zeros(size)
    for s, a in np.ndindex(size[:2]):
        for i, outcome in enumerate(rows[s][a]):
            if count > 1 and len(rows[s][a]) > 1:
                bases[s, a, outcome.successor, i] = 1
            else:
                bases[s, a, outcome.successor] += outcome.probability
    return bases
