"""Random inputs for Comp-UOB and the mirror step, with ellipsoids narrow enough to bind. Early episodes have none."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from proofs_numeric.context import Context
from reference.arrays import LogOccupancy, Loss, Policy, Vector
from reference.ellipsoid import Ellipsoid
from reference.instances.families import random_kernel, random_loss, random_policy
from reference.linear_mixture import LinearMixtureMDP
from reference.occupancy import log_occupancy, occupancy_measure
from reference.rowwise_sets import BoxSet, RectangularSet, interval_set

ON_A_GIVEN_INSTANCE = 2  # situations: the instance may be large, and certifying u costs S recursions in ball arithmetic


@dataclass(frozen=True, eq=False)
class Situation:
    """What one episode hands to lines 12 and 15. Each ellipsoid covers θ*_h."""

    name: str
    mdp: LinearMixtureMDP
    ellipsoids: list[Ellipsoid]
    policy: Policy
    log_q: LogOccupancy
    loss_estimate: Loss
    eta: float

    @classmethod
    def draw(cls, name: str, mdp: LinearMixtureMDP, rng: np.random.Generator) -> "Situation":
        ellipsoids = [_ellipsoid_around(theta, rng) for theta in mdp.theta]
        policy = random_policy(mdp.shape, rng)
        log_q = log_occupancy(occupancy_measure(random_kernel(mdp.shape, rng), policy))
        return cls(name, mdp, ellipsoids, policy, log_q, random_loss(mdp.shape, rng), eta=rng.uniform(0.1, 2))


def on_convex_sets(context: Context, count: int) -> Iterator[tuple[Situation, str, RectangularSet | BoxSet]]:
    """Situations on the context's MDPs, each with both convex readings."""
    for index, mdp in enumerate(context.mdps(count if context.instance is None else ON_A_GIVEN_INSTANCE)):
        situation = Situation.draw(f"instance {index}", mdp, context.rng)
        yield situation, "rectangular", RectangularSet(mdp.features, situation.ellipsoids)
        yield situation, "interval", interval_set(mdp.features, situation.ellipsoids)


def _ellipsoid_around(theta: Vector, rng: np.random.Generator) -> Ellipsoid:
    """As after 10 to 1,000 episodes, with θ* anywhere up to nine tenths of the way to the surface."""
    dimension, radius = len(theta), 3.0
    regressors = rng.standard_normal((2 * dimension, dimension)) / dimension
    gram = np.eye(dimension) + 10 ** rng.uniform(1, 3) * regressors.T @ regressors
    direction = rng.standard_normal(dimension)
    return Ellipsoid(
        theta + rng.uniform(0, 0.9) * radius * direction / np.sqrt(direction @ gram @ direction), gram, radius
    )
