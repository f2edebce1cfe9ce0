"""Algorithm 1: LSUOB-REPS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log
from typing import Protocol

import numpy as np

from reference.arrays import Features, LogOccupancy, Loss, Matrix, Policy
from reference.ellipsoid import Ellipsoid, confidence_radius
from reference.layered_mdp import Shape
from reference.linear_mixture import shape_of_features
from reference.loss_estimator import estimate_loss
from reference.mirror_descent import mirror_step
from reference.occupancy import induced_policy_from_log
from reference.parameters import Parameters
from reference.regression import Regression, imaginary_next_state, regress_on_imaginary_state
from reference.rowwise_sets import RectangularSet, all_kernels
from reference.trajectory import Trajectory, require_trajectory
from reference.transition_set import Projection, TransitionSet
from reference.upper_occupancy import upper_occupancy_bound


class Radius(Protocol):
    def __call__(self, gram: Matrix, *, ridge: float, norm_bound: float, delta: float, horizon: int) -> float: ...


@dataclass(frozen=True)
class Parts:
    """The choices that Algorithm 1 is made of. The defaults are the paper's, with Eq. (3) read row by row."""

    initial_set: Callable[[Features], TransitionSet] = all_kernels
    imaginary_state: Callable[[Matrix, Matrix], int] = imaginary_next_state
    estimator: Callable[[Regression, Matrix, int, int], Regression] = regress_on_imaginary_state
    radius: Radius = confidence_radius
    loss_estimator: Callable[[Shape, Trajectory, Sequence[float], float], Loss] = estimate_loss
    transition_set: Callable[[Features, Sequence[Ellipsoid]], TransitionSet] = RectangularSet


PAPER = Parts()


@dataclass(frozen=True, eq=False)
class Knowledge:
    """All that the learner carries into episode k: M_{k-1} and b_{k-1}, 𝒫_k, ln q̂_k and π_k."""

    regressions: Sequence[Regression]
    transitions: TransitionSet
    log_q: LogOccupancy
    policy: Policy


@dataclass(frozen=True, eq=False)
class Update:
    """Every value that the learner computed in episode k."""

    before: Knowledge
    imaginary: Sequence[int]  # s'_{k,h+1}
    upper_bounds: Sequence[float]  # u_k at the visited pairs
    loss_estimate: Loss  # ℓ̂_k
    ellipsoids: Sequence[Ellipsoid]  # C_{k+1}, centred on θ_k
    projection: Projection
    after: Knowledge


class Learner:
    """Algorithm 1. Play `policy` for an episode (lines 5 and 7), then hand the trajectory to `observe`.

    It is given the features and never θ*. If `observe` raises, the learner is as it was before.
    """

    def __init__(self, features: Features, parameters: Parameters, parts: Parts = PAPER) -> None:
        self.features = [np.array(phi, dtype=float) for phi in features]
        self.shape = shape_of_features(self.features)
        self.parameters, self.parts = parameters, parts  # line 1

        transitions = parts.initial_set(self.features)  # line 2
        regressions = [Regression.without_data(phi.shape[-1], parameters.ridge) for phi in self.features]
        log_q = [np.full((states, actions), -log(states * actions)) for states, actions in self.shape.tables]
        self.knowledge = Knowledge(regressions, transitions, log_q, induced_policy_from_log(log_q))

    @property
    def policy(self) -> Policy:
        """π_k, for the coming episode."""
        return self.knowledge.policy

    def observe(self, trajectory: Trajectory) -> Update:
        """Lines 4 to 16, for one episode."""
        require_trajectory(trajectory, self.shape)
        known, parts, parameters = self.knowledge, self.parts, self.parameters
        visited = list(enumerate(trajectory.pairs))

        imaginary, regressions, estimates = [], [], []
        for h, (s, a) in visited:  # line 4
            candidates, regression, arrived = self.features[h][s, a], known.regressions[h], trajectory.states[h + 1]
            imaginary.append(parts.imaginary_state(candidates, regression.gram))  # line 6
            regressions.append(parts.estimator(regression, candidates, imaginary[h], arrived))  # lines 8 and 9
            estimates.append(regressions[h].estimate())  # line 10

        u = [float(upper_occupancy_bound(known.policy, h, s, a, known.transitions)) for h, (s, a) in visited]  # line 12
        loss_estimate = parts.loss_estimator(self.shape, trajectory, u, parameters.gamma)  # line 13
        ellipsoids = [self.ellipsoid(theta, r.gram) for theta, r in zip(estimates, regressions, strict=True)]
        transitions = parts.transition_set(self.features, ellipsoids)  # line 14
        projection = mirror_step(known.log_q, loss_estimate, parameters.eta, transitions)  # line 15
        policy = induced_policy_from_log(projection.log_q)  # line 16

        self.knowledge = Knowledge(regressions, transitions, projection.log_q, policy)
        return Update(known, imaginary, u, loss_estimate, ellipsoids, projection, self.knowledge)

    def ellipsoid(self, estimate: Matrix, gram: Matrix) -> Ellipsoid:
        """Lemma 1: C_{k+1,h}, from θ_{k,h} and M_{k,h}."""
        given = self.parameters
        radius = self.parts.radius(
            gram, ridge=given.ridge, norm_bound=given.norm_bound, delta=given.delta, horizon=self.shape.horizon
        )
        return Ellipsoid(estimate, gram, radius)
