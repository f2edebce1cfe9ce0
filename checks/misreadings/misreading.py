"""A misreading is the reference with one part replaced, and so a complete wrong implementation of every op."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from checks.protocol.formulas import Formulas
from reference.algorithm import Knowledge, Learner, Parts, Update
from reference.arrays import Array, Features, Matrix, Occupancy, Policy
from reference.occupancy import log_occupancy
from reference.parameters import Parameters
from reference.regression import Regression, regress_on_imaginary_state
from reference.trajectory import Trajectory
from reference.transition_set import TransitionSet


def iterate_of(knowledge: Knowledge) -> list[Array]:
    """q̂, from its logarithm."""
    return [np.exp(layer) for layer in knowledge.log_q]


@dataclass(frozen=True)
class Version(Formulas):
    """The formulas, and how a learner wires them together. The wiring picks from what the right learner computed."""

    parameters: Callable[[Parameters], Parameters] = lambda given: given
    start: Callable[[Learner], Knowledge] = lambda learner: learner.knowledge
    estimator: Callable[[Regression, Matrix, int, int], Regression] = regress_on_imaginary_state
    line12_set: Callable[[Update], TransitionSet] = lambda update: update.before.transitions
    line13_bounds: Callable[[Update, Occupancy], Occupancy] = lambda update, u: u
    line15_start: Callable[[Update], Occupancy] = lambda update: iterate_of(update.before)
    line15_set: Callable[[Update], TransitionSet] = lambda update: update.after.transitions
    line16_policy: Callable[[Update, Policy], Policy] = lambda update, policy: policy

    def learner(self, features: Features, parameters: Parameters, set_name: str) -> Learner:
        return _MisreadLearner(features, parameters, set_name, self)


class _MisreadLearner(Learner):
    """Takes the right step, and then lines 12 to 16 again as its version has them."""

    def __init__(self, features: Features, parameters: Parameters, set_name: str, version: Version) -> None:
        parts = Parts(
            imaginary_state=version.imaginary_next_state,
            estimator=version.estimator,
            radius=version.radius,
            transition_set=partial(version.transition_set, set_name),
        )
        super().__init__(features, version.parameters(parameters), parts)
        self.version, self.knowledge = version, version.start(self)

    def observe(self, trajectory: Trajectory) -> Update:
        right, version = super().observe(trajectory), self.version
        bounds = version.line13_bounds(right, version.upper_occupancy(right.before.policy, version.line12_set(right)))
        u = [float(layer[pair]) for layer, pair in zip(bounds, trajectory.pairs, strict=True)]
        estimate = version.loss_estimate(self.shape, trajectory, u, self.parameters.gamma)
        q = version.mirror_step(version.line15_start(right), estimate, self.parameters.eta, version.line15_set(right))
        policy = version.line16_policy(right, version.induced_policy(q))
        self.knowledge = replace(right.after, log_q=log_occupancy(q), policy=policy)
        return replace(right, upper_bounds=u, loss_estimate=estimate, after=self.knowledge)


_RIGHT = Version()
_FORMULAS = [field.name for field in fields(Formulas)]
_NOT_IN_A_LEARNER = ("transition", "occupancy", "expected_loss", "regret", "regression", "learning_rate")


@dataclass(frozen=True)
class Misreading:
    """If it is `strict`, it shows only on input that default cases are too fair to have."""

    name: str
    summary: str
    version: Version
    strict: bool = False

    @property
    def ops(self) -> list[str]:
        """The ops whose answers it can change."""
        (part,) = (name for name, value in vars(self.version).items() if value is not getattr(_RIGHT, name))
        direct = ["upper_occupancy", "mirror_step"] if part == "transition_set" else [part] * (part in _FORMULAS)
        return direct + ["replay"] * (part not in _NOT_IN_A_LEARNER)
