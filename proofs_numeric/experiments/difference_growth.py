"""How Lemma 2's sum grows in K, d, S and A. Remark 2 says that A does not matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from checks.entries import flattened
from proofs_numeric.chain.run import worst_difference
from proofs_numeric.experiments.power_law import Sweep
from proofs_numeric.parallel import Pool
from reference.arrays import Policy
from reference.ellipsoid import Ellipsoid, confidence_radius
from reference.instances.families import kernel_mixture
from reference.interaction import sample_trajectory
from reference.layered_mdp import Shape, uniform_policy
from reference.linear_mixture import LinearMixtureMDP
from reference.occupancy import occupancy_measure
from reference.parameters import DEFAULT_DELTA, DEFAULT_RIDGE
from reference.regression import Regression, imaginary_next_state, regress_on_imaginary_state
from reference.rowwise_sets import RectangularSet, all_kernels
from reference.upper_occupancy import lower_occupancy, upper_occupancy

STRATA = 100  # D_k is computed at one random episode of each, so the sum is estimated without bias


@dataclass(frozen=True)
class Size:
    """Layers (1, width, width, 1)."""

    episodes: int
    dimension: int = 4
    width: int = 2
    actions: int = 2

    @property
    def shape(self) -> Shape:
        return Shape((1, self.width, self.width, 1), self.actions)


def difference_growth(episodes: int, seeds: Sequence[int], pool: Pool) -> list[Sweep]:
    """One sweep for each of K, d, S and A, with the other three held fixed. Each seed draws its own mixtures."""
    base = Size(episodes)
    axes = {
        "K": {k: replace(base, episodes=k) for k in (episodes // 4, episodes, 4 * episodes)},
        "d": {d: replace(base, dimension=d) for d in (2, 4, 8, 16)},
        "S": {size.shape.states: size for size in (replace(base, width=n) for n in (2, 4, 7, 11))},
        "A": {a: replace(base, actions=a) for a in (2, 8, 32)},
    }
    runs = list(product(dict.fromkeys(size for axis in axes.values() for size in axis.values()), seeds))
    sums = dict(zip(runs, pool.map(_on_random_mixture, runs), strict=True))
    return [
        Sweep(name, list(axis), np.array([[sums[size, seed] for size in axis.values()] for seed in seeds]))
        for name, axis in axes.items()
    ]


def summed_difference(mdp: LinearMixtureMDP, policy: Policy, episodes: int, rng: np.random.Generator) -> float:
    """Σ_k D_k under a fixed policy. Lemma 2 holds for any policies, and no mirror step is needed."""
    ends = np.unique(np.geomspace(1, episodes + 1, STRATA + 1).round().astype(int))
    weights = {int(rng.integers(start, end)): int(end - start) for start, end in pairwise(ends)}
    q, total = flattened(occupancy_measure(mdp.kernel, policy)), 0.0
    for k, regressions in zip(range(1, max(weights) + 1), _regressions(mdp, policy, rng), strict=False):
        if k in weights:
            ellipsoids = [_ellipsoid(mdp, regression) for regression in regressions]
            transitions = all_kernels(mdp.features) if k == 1 else RectangularSet(mdp.features, ellipsoids)
            lower, upper = (
                flattened(lower_occupancy(policy, transitions)),
                flattened(upper_occupancy(policy, transitions)),
            )
            total += weights[k] * float(worst_difference(q, lower, upper))
    return total


def _on_random_mixture(run: tuple[Size, int]) -> float:
    size, seed = run
    rng = np.random.default_rng(seed)
    mdp = kernel_mixture(size.shape, size.dimension, rng)
    return summed_difference(mdp, uniform_policy(size.shape), size.episodes, rng)


def _regressions(mdp: LinearMixtureMDP, policy: Policy, rng: np.random.Generator) -> Iterator[list[Regression]]:
    """Lines 5 to 9 alone: M_{k−1} and b_{k−1}, for k = 1, 2, ..."""
    regressions = [Regression.without_data(mdp.dimension, DEFAULT_RIDGE)] * mdp.shape.horizon
    no_loss = [np.zeros(table) for table in mdp.shape.tables]
    while True:
        yield list(regressions)
        trajectory = sample_trajectory(mdp.kernel, policy, no_loss, rng)
        for h, pair in enumerate(trajectory.pairs):
            candidates, known = mdp.features[h][pair], regressions[h]
            imaginary = imaginary_next_state(candidates, known.gram)
            regressions[h] = regress_on_imaginary_state(known, candidates, imaginary, trajectory.states[h + 1])


def _ellipsoid(mdp: LinearMixtureMDP, regression: Regression) -> Ellipsoid:
    radius = confidence_radius(
        regression.gram, ridge=DEFAULT_RIDGE, norm_bound=mdp.norm_bound, delta=DEFAULT_DELTA, horizon=mdp.shape.horizon
    )
    return Ellipsoid(regression.estimate(), regression.gram, radius)
