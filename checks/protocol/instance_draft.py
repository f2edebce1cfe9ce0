"""An instance as a file has it: the arrays fit each other, but may break Definition 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from checks.protocol.limits import require_moderate
from checks.protocol.rounding import FILE_ROUNDING, without_rounding
from reference.arrays import Features, Layered, Loss
from reference.errors import InvalidInput
from reference.instances.instance import Instance
from reference.layered_mdp import Shape, loss_violations, require_tables
from reference.limits import require_affordable
from reference.linear_mixture import definition1_violations, least_norm_bound, require_theta, shape_of_features
from reference.parameters import require_positive
from reference.violations import Violation, require_valid


@dataclass(frozen=True, eq=False)
class InstanceDraft:
    features: Features
    theta: Layered
    stated_bound: float | None = None
    losses: Sequence[Loss] = ()
    state_names: Sequence[Sequence[str]] | None = None

    def __post_init__(self) -> None:
        require_affordable([phi.shape for phi in self.features])
        shape = self.shape
        require_theta(self.theta, self.features)
        for k, loss in enumerate(self.losses):
            require_tables(f"losses[{k}]", loss, shape)
        if self.stated_bound is not None:
            require_positive("B", self.stated_bound)
            require_moderate("B", [np.array(self.stated_bound)])
        require_moderate("features", self.features)
        require_moderate("theta", self.theta)

    @classmethod
    def of(cls, instance: Instance) -> "InstanceDraft":
        mdp = instance.mdp
        return cls(mdp.features, mdp.theta, mdp.norm_bound, instance.losses, instance.state_names)

    @property
    def shape(self) -> Shape:
        return shape_of_features(self.features)

    @property
    def norm_bound(self) -> float:
        return least_norm_bound(self.theta) if self.stated_bound is None else self.stated_bound

    def violations(self) -> list[Violation]:
        """Every rule that is broken by more than a file's rounding explains."""
        with np.errstate(invalid="ignore"):  # θ = 0 makes the default B zero
            found = definition1_violations(self.features, self.theta, self.norm_bound, FILE_ROUNDING)
        for k, loss in enumerate(self.losses):
            broken = [violation for violation in loss_violations(loss) if violation.size > FILE_ROUNDING]
            found += [replace(violation, place=f"losses[{k}], {violation.place}") for violation in broken]
        return found

    def advice(self) -> list[str]:
        """How to mend the violations that are only a matter of scale."""
        longest = max(float(np.linalg.norm(phi, axis=-1).max()) for phi in self.features)
        least = least_norm_bound(self.theta)
        advice = []
        if longest > 1 + FILE_ROUNDING:
            advice.append(f"Divide the features by {longest:.9g}, and multiply theta and B by it: P stays as it is.")
        if least > self.norm_bound * (1 + FILE_ROUNDING):
            advice.append(f"B is too small: this theta needs B ≥ {least:.9g}. Without B, the least one is taken.")
        return advice

    def instance(self) -> Instance:
        """The instance with its rounding undone. Raises `InvalidInput` if there is any violation."""
        try:
            require_valid("instance", self.violations())
        except InvalidInput as error:
            raise InvalidInput("\n".join([str(error), *self.advice()])) from None
        losses = [
            [layer.clip(0, 1) for layer in loss] if loss_violations(loss) else loss  # no copy of a long sequence
            for loss in self.losses
        ]
        return Instance(without_rounding(self.features, self.theta, self.norm_bound), losses, self.state_names)
