"""A problem as users bring it: an MDP, perhaps with its own losses and names for its states."""

from collections.abc import Sequence
from dataclasses import dataclass

from reference.arrays import Loss
from reference.errors import InvalidInput
from reference.layered_mdp import loss_violations, require_tables
from reference.linear_mixture import LinearMixtureMDP
from reference.violations import require_valid


@dataclass(frozen=True, eq=False)
class Instance:
    """`losses` holds ℓ_1, ℓ_2, ..., or one fixed loss, or none. `state_names` has the axes [h][s], for h = 0..H."""

    mdp: LinearMixtureMDP
    losses: Sequence[Loss] = ()
    state_names: Sequence[Sequence[str]] | None = None

    def __post_init__(self) -> None:
        for k, loss in enumerate(self.losses):
            require_tables(f"losses[{k}]", loss, self.mdp.shape)
            require_valid(f"losses[{k}]", loss_violations(loss))
        if self.state_names is not None:
            sizes = tuple(len(layer) for layer in self.state_names)
            if sizes != self.mdp.shape.layers:
                raise InvalidInput(f"state_names has layers of {sizes} names, but the MDP has {self.mdp.shape.layers}")
