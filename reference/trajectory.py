"""Section 3: what the learner sees of an episode."""

from dataclasses import dataclass

from reference.errors import InvalidInput
from reference.layered_mdp import Shape


@dataclass(frozen=True)
class Trajectory:
    """The states s_0..s_H, the actions a_0..a_{H-1}, and the bandit feedback ℓ(s_h, a_h)."""

    states: tuple[int, ...]
    actions: tuple[int, ...]
    losses: tuple[float, ...]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The visited pairs (s_h, a_h), for h = 0..H-1."""
        return list(zip(self.states[:-1], self.actions, strict=True))


def require_trajectory(trajectory: Trajectory, shape: Shape) -> None:
    """Raise `InvalidInput` unless the trajectory fits the layers and its losses lie in [0, 1]."""
    for name, indices, sizes in (
        ("states", trajectory.states, shape.layers),
        ("actions", trajectory.actions, (shape.actions,) * shape.horizon),
    ):
        if len(indices) != len(sizes):
            raise InvalidInput(f"{name} must have {len(sizes)} entries for H = {shape.horizon}, not {len(indices)}")
        for h, (index, size) in enumerate(zip(indices, sizes, strict=True)):
            if not (hasattr(index, "__index__") and 0 <= index < size):
                raise InvalidInput(f"{name}[{h}] must be an integer from 0 to {size - 1}, not {index!r}")
    if len(trajectory.losses) != shape.horizon:
        raise InvalidInput(f"losses must have H = {shape.horizon} entries, not {len(trajectory.losses)}")
    for h, loss in enumerate(trajectory.losses):
        if not 0 <= loss <= 1:
            raise InvalidInput(f"losses[{h}] must lie in [0, 1], not {loss}")
