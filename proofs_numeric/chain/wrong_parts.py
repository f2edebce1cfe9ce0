"""Learners that break one premise of the proofs each, for the controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reference.algorithm import Parts
from reference.arrays import Features, Kernel, LogOccupancy, Loss, Policy
from reference.ellipsoid import Ellipsoid
from reference.layered_mdp import Shape
from reference.loss_estimator import estimate_loss
from reference.regression import uncertainty
from reference.rowwise_sets import BoxSet, RectangularSet, all_kernels
from reference.trajectory import Trajectory
from reference.transition_set import Projection, Reach, Sense, TransitionSet
from reference.violations import ROUNDING


@dataclass(frozen=True)
class _WithOtherProjection:
    """A set that bounds occupancies as `inner` does, but projects in another way."""

    inner: TransitionSet
    projection: Callable[[LogOccupancy], Projection]

    def contains(self, kernel: Kernel, tolerance: float = ROUNDING) -> bool:
        return self.inner.contains(kernel, tolerance)

    def extreme_reach(self, policy: Policy, layer: int, state: int, sense: Sense) -> Reach:
        return self.inner.extreme_reach(policy, layer, state, sense)

    def project(self, log_target: LogOccupancy) -> Projection:
        return self.projection(log_target)


def _projecting_on_all_kernels(features: Features, ellipsoids: Sequence[Ellipsoid]) -> TransitionSet:
    return _WithOtherProjection(RectangularSet(features, ellipsoids), all_kernels(features).project)


def _ignoring_the_losses(features: Features, ellipsoids: Sequence[Ellipsoid]) -> TransitionSet:
    inner = RectangularSet(features, ellipsoids)
    return _WithOtherProjection(inner, lambda target: inner.project([np.zeros_like(layer) for layer in target]))


def _wrong_kernel(features: Features, ellipsoids: Sequence[Ellipsoid]) -> TransitionSet:
    """One kernel, under which the first state of a layer is a twentieth as likely as each other."""
    weights = [np.ones(phi.shape[:3]) for phi in features]
    for layer in weights:
        layer[..., 0] = 1 / 20
    kernel = [layer / layer.sum(axis=-1, keepdims=True) for layer in weights]
    return BoxSet(kernel, kernel)


def _without_gamma(shape: Shape, trajectory: Trajectory, upper_bounds: Sequence[float], gamma: float) -> Loss:
    return estimate_loss(shape, trajectory, upper_bounds, 0.0)


def _halved(shape: Shape, trajectory: Trajectory, upper_bounds: Sequence[float], gamma: float) -> Loss:
    return [layer / 2 for layer in estimate_loss(shape, trajectory, upper_bounds, gamma)]


NEVER_SHRINKS = Parts(transition_set=lambda features, ellipsoids: all_kernels(features))
WRONG_KERNEL = Parts(transition_set=_wrong_kernel)
PROJECTS_ON_ALL_KERNELS = Parts(transition_set=_projecting_on_all_kernels)
IGNORES_LOSSES = Parts(transition_set=_ignoring_the_losses)
NO_GAMMA = Parts(loss_estimator=_without_gamma)
HALVED_ESTIMATE = Parts(loss_estimator=_halved)
LEAST_UNCERTAIN_STATE = Parts(imaginary_state=lambda candidates, gram: int(uncertainty(candidates, gram).argmin()))
NEVER_REGRESSES = Parts(estimator=lambda regression, candidates, imaginary, arrived: regression)
DOUBLED_FEATURES = Parts(
    estimator=lambda regression, candidates, imaginary, arrived: regression.with_sample(
        2 * candidates[imaginary], 2 * (arrived == imaginary)
    )
)
