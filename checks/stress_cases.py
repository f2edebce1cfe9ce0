"""Seeded inputs for Comp-UOB and the mirror step, from ordinary to extreme, with every kind of degeneracy we know.

The features are dyadic, so that a case that is meant to be degenerate is so exactly, and not only up to rounding.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import ceil, log2

import numpy as np

from reference.arrays import Array, Features, LogOccupancy, Policy
from reference.ellipsoid import Ellipsoid, confidence_radius
from reference.instances.families import random_policy
from reference.layered_mdp import Shape
from reference.occupancy import induced_policy_from_log, log_occupancy, occupancy_measure
from reference.readings import READINGS
from reference.transition_set import TransitionSet

GRAIN = 64  # probabilities are multiples of 1/GRAIN
SPANS = (3, 10, 40, 150, 600)
SAMPLES = (0, 10, 10**3, 10**5, 10**7, 10**9)

Size = tuple[int, int, int]
Layer = tuple[Array, Array]  # φ as [s, a, s', i], and θ*
LayerMaker = Callable[[Size, int, np.random.Generator], Layer]


@dataclass(frozen=True, eq=False)
class StressCase:
    """Comp-UOB is asked about `policy`, and the mirror step projects exp(`log_target`)."""

    seed: int
    kind: str
    set_name: str
    features: Features
    ellipsoids: Sequence[Ellipsoid]
    policy: Policy
    log_target: LogOccupancy

    def transitions(self) -> TransitionSet:
        return READINGS[self.set_name](self.features, self.ellipsoids)

    @property
    def condition(self) -> float:
        """The largest condition number of a Gram matrix."""
        return max(float(np.linalg.cond(ellipsoid.gram)) for ellipsoid in self.ellipsoids)


def stress_case(seed: int, wide: bool = False) -> StressCase:
    """The kinds take turns, on each of the two convex sets. A wide case has up to 20 states a layer, and d up to 20."""
    rng = np.random.default_rng(seed)
    kind, set_name = list(KINDS)[seed % len(KINDS)], ("rectangular", "interval")[seed // len(KINDS) % 2]
    shape = _shape(kind, wide, rng)
    dimension = {"d = 1": 1, "d = 64": 64}.get(kind, int(rng.integers(2, 21 if wide else 7)))
    if kind == "one-hot":
        dimension = max(n * shape.actions * m for n, m in pairwise(shape.layers))
    layers = [_normalised(*KINDS[kind]((n, shape.actions, m), dimension, rng)) for n, m in pairwise(shape.layers)]
    features = [phi for phi, _ in layers]
    ridge, samples = 10 ** rng.uniform(-6, 3), int(rng.choice(SAMPLES))
    ellipsoids = [_ellipsoid(phi, theta, ridge, samples, shape.horizon, rng) for phi, theta in layers]

    span = rng.choice(SPANS)
    log_target: LogOccupancy = [-span * rng.random(table) for table in shape.tables]
    if kind == "already feasible":
        kernel = [phi @ theta for phi, theta in layers]
        log_target = log_occupancy(occupancy_measure(kernel, induced_policy_from_log([x / 10 for x in log_target])))
    if kind == "projected again":
        log_target = READINGS[set_name](features, ellipsoids).project(log_target).log_q
    if kind == "zeros in q":
        log_target = [
            np.where((rng.random(x.shape) < 0.3) & (np.arange(shape.actions) > 0), -np.inf, x) for x in log_target
        ]
    return StressCase(seed, kind, set_name, features, ellipsoids, random_policy(shape, rng), log_target)


def _shape(kind: str, wide: bool, rng: np.random.Generator) -> Shape:
    horizon = {"H = 20": 20, "one-hot": 3, "grid": 6}.get(kind, int(rng.integers(2, 6)))
    inner = rng.integers(2, 4 if kind == "one-hot" else 21 if wide else 6, horizon - 1)
    if kind == "layers of one state":
        inner[rng.random(len(inner)) < 0.5] = 1
    if kind == "grid":
        inner[:] = 9
    actions = {"A = 1": 1, "grid": 4}.get(kind, int(rng.integers(2, 4)))
    return Shape((1, *inner.tolist(), 1), actions)


def _normalised(phi: Array, theta: Array) -> Layer:
    scale = 2.0 ** max(0, ceil(log2(np.linalg.norm(phi, axis=-1).max())))
    return phi / scale, theta * scale


def _ellipsoid(
    phi: Array, theta: Array, ridge: float, samples: int, horizon: int, rng: np.random.Generator
) -> Ellipsoid:
    """Lemma 1's ellipsoid after `samples` unevenly spread samples, or a smaller one that still holds θ*."""
    regressors = phi.reshape(-1, len(theta))
    counts = rng.multinomial(samples, rng.dirichlet(np.full(len(regressors), 0.5)))
    gram = ridge * np.eye(len(theta)) + (regressors.T * counts) @ regressors
    center = np.linalg.solve(gram, regressors.T @ rng.binomial(counts, np.clip(regressors @ theta, 0, 1)))
    beta = confidence_radius(gram, ridge=ridge, norm_bound=float(np.linalg.norm(theta)), delta=0.1, horizon=horizon)
    return Ellipsoid(
        center, gram, max(beta * rng.choice([1, 0.3, 0.05]), 1.1 * Ellipsoid(center, gram, 0).distance(theta))
    )


def _weights(count: int, rng: np.random.Generator) -> Array:
    return rng.multinomial(GRAIN, rng.dirichlet(np.ones(count))) / GRAIN


def _mixture(size: Size, dimension: int, rng: np.random.Generator, concentration: float = 2.0) -> Layer:
    chances = rng.dirichlet(np.full(size[2], concentration), (*size[:2], dimension))
    return rng.multinomial(GRAIN, chances).swapaxes(2, 3) / GRAIN, _weights(dimension, rng)


def _deterministic(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    return np.eye(size[2])[rng.integers(size[2], size=(*size[:2], dimension))].swapaxes(2, 3), _weights(dimension, rng)


def _collinear(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    phi, theta = _mixture(size, dimension, rng)
    return phi[..., np.arange(dimension) % max(1, dimension // 2)], theta


def _with_zeros(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    """One coordinate is zero everywhere, and so are all features of the last successor."""
    phi, theta = _mixture((*size[:2], max(1, size[2] - 1)), dimension - 1, rng)
    return np.pad(phi, ((0, 0), (0, 0), (0, size[2] - phi.shape[2]), (0, 1))), np.append(theta, 0.5)


def _single_points(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    """In about half of the rows, all base kernels agree."""
    phi, theta = _mixture(size, dimension, rng)
    return np.where(rng.random((*size[:2], 1, 1)) < 0.5, phi[..., :1], phi), theta


def _opposed(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    """Two successors have opposite features, so that no member of the row's set is strictly positive."""
    if size[2] < 3:
        return _mixture(size, dimension, rng)
    phi, theta = _mixture((*size[:2], size[2] - 2), dimension, rng)
    across = np.zeros((*size[:2], 1, dimension))
    across[..., 0], across[..., 1] = theta[1], -theta[0]
    phi = np.concatenate([phi, across, -across / 2], axis=2)
    return rng.permutation(phi, axis=2), theta


def _proportional(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    """The first successor of a sparse mixture is split in the ratio 1 : 3."""
    if size[2] < 3:
        return _mixture(size, dimension, rng)
    phi, theta = _mixture((*size[:2], size[2] - 1), dimension, rng, concentration=0.3)
    return np.concatenate([phi[:, :, :1] / 4, 3 * phi[:, :, :1] / 4, phi[:, :, 1:]], axis=2), theta


def _signed(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    phi, theta = _mixture(size, dimension, rng)
    phi[..., 1:] = rng.integers(-GRAIN, GRAIN, phi[..., 1:].shape) / (4 * GRAIN)
    theta[:] = np.eye(dimension)[0]
    return phi, theta


def _one_hot(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    kernel, _ = _mixture(size, 1, rng)
    return np.eye(kernel.size, dimension).reshape(*size, dimension), np.pad(
        kernel.ravel(), (0, dimension - kernel.size)
    )


def _grid(size: Size, dimension: int, rng: np.random.Generator) -> Layer:
    """A slippery 3 × 3 grid, as in FrozenLake: most states are unreachable in the first layers."""
    moves = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
    cells = np.stack(np.divmod(np.arange(size[0]), 3), axis=1)
    headings = (np.arange(4)[:, None] + np.arange(-1, 2)) % 4
    targets = np.clip(cells[:, None, None] + moves[headings], 0, 2) @ np.array([3, 1])
    return np.eye(size[2])[targets % size[2]].swapaxes(2, 3), np.array([0.25, 0.5, 0.25])


KINDS: dict[str, LayerMaker] = {
    "mixture": _mixture,
    "sparse rows": partial(_mixture, concentration=0.15),
    "deterministic rows": _deterministic,
    "collinear features": _collinear,
    "zero features": _with_zeros,
    "rows of one point": _single_points,
    "no positive member": _opposed,
    "proportional faces": _proportional,
    "signed features": _signed,
    "one-hot": _one_hot,
    "grid": _grid,
    "already feasible": _mixture,
    "projected again": _mixture,
    "zeros in q": partial(_mixture, concentration=0.5),
    "layers of one state": _mixture,
    "A = 1": _mixture,
    "H = 20": partial(_mixture, concentration=0.5),
    "d = 1": _mixture,
    "d = 64": _mixture,
}
