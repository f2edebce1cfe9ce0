"""The definitions that the ops are answered with. A misreading is the same record with one of them replaced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reference.arrays import Features, Kernel, Layered, Loss, Matrix, Number, Occupancy, Policy, Vector
from reference.ellipsoid import Ellipsoid, confidence_radius
from reference.layered_mdp import Shape
from reference.linear_mixture import transition_kernel
from reference.loss_estimator import estimate_loss
from reference.mirror_descent import mirror_step
from reference.occupancy import induced_policy, log_occupancy, occupancy_measure
from reference.parameters import Parameters, learning_rate
from reference.regression import Regression, imaginary_next_state
from reference.regret import regret
from reference.trajectory import Trajectory
from reference.transition_set import TransitionSet
from reference.upper_occupancy import upper_occupancy
from reference.values import expected_loss

if TYPE_CHECKING:
    from reference.algorithm import Learner, Radius


def ridge_regression(regressors: Matrix, targets: Vector, ridge: float) -> tuple[Matrix, Vector]:
    """Lines 8 to 10 for a batch of samples: M and θ."""
    regression = Regression.without_data(regressors.shape[1], ridge)
    for regressor, target in zip(regressors, targets, strict=True):
        regression = regression.with_sample(regressor, target)
    return regression.gram, regression.estimate()


def named_set(name: str, features: Features, ellipsoids: Sequence[Ellipsoid]) -> TransitionSet:
    """Line 14, under the reading of Eq. (3) that has this name."""
    from reference.readings import READINGS  # loads the solvers, which the closed forms do without

    return READINGS[name](features, ellipsoids)


def next_occupancy(q: Occupancy, loss_estimate: Loss, eta: float, transitions: TransitionSet) -> Occupancy:
    """Line 15, from q to q rather than from logarithm to logarithm."""
    return [np.exp(layer) for layer in mirror_step(log_occupancy(q), loss_estimate, eta, transitions).log_q]


@dataclass(frozen=True)
class Formulas:
    """The defaults are the reference's."""

    transition: Callable[[Features, Layered], Kernel] = transition_kernel
    occupancy: Callable[[Kernel, Policy], Occupancy] = occupancy_measure
    induced_policy: Callable[[Occupancy], Policy] = induced_policy
    expected_loss: Callable[[Kernel, Policy, Loss], Number] = expected_loss
    regret: Callable[[Kernel, Sequence[Policy], Sequence[Loss]], Number] = regret
    imaginary_next_state: Callable[[Matrix, Matrix], int] = imaginary_next_state
    regression: Callable[[Matrix, Vector, float], tuple[Matrix, Vector]] = ridge_regression
    radius: "Radius" = confidence_radius
    learning_rate: Callable[[Shape, int, float], float] = learning_rate
    transition_set: Callable[[str, Features, Sequence[Ellipsoid]], TransitionSet] = named_set
    upper_occupancy: Callable[[Policy, TransitionSet], Occupancy] = upper_occupancy
    loss_estimate: Callable[[Shape, Trajectory, Sequence[float], float], Loss] = estimate_loss
    mirror_step: Callable[[Occupancy, Loss, float, TransitionSet], Occupancy] = next_occupancy

    def learner(self, features: Features, parameters: Parameters, set_name: str) -> "Learner":
        """Algorithm 1 as the reference has it."""
        from reference.algorithm import Learner, Parts
        from reference.readings import READINGS

        return Learner(features, parameters, Parts(transition_set=READINGS[set_name]))


REFERENCE = Formulas()
