"""Seeded random families of linear mixture MDPs, and random policies and losses for them."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from reference.arrays import Array, Layered
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP, least_norm_bound


def rescaled(features: Layered, theta: Layered) -> LinearMixtureMDP:
    """The MDP with P = ⟨φ, θ⟩, where φ is divided and θ multiplied by whatever makes ‖φ‖ ≤ 1, and B is least."""
    scale = max(1.0, *(float(np.linalg.norm(phi, axis=-1).max()) for phi in features))
    theta = [theta_h * scale for theta_h in theta]
    return LinearMixtureMDP([phi / scale for phi in features], theta, least_norm_bound(theta))


def kernel_mixture(shape: Shape, dimension: int, rng: np.random.Generator) -> LinearMixtureMDP:
    """P_h is a convex combination of d dense random kernels."""
    features = [_random_kernels(size, dimension, rng) for size in _kernel_sizes(shape)]
    return rescaled(features, list(rng.dirichlet(np.ones(dimension), shape.horizon)))


def sparse_mixture(shape: Shape, dimension: int, rng: np.random.Generator) -> LinearMixtureMDP:
    """As `kernel_mixture`, but each row of each base kernel has one or two successors. States may be unreachable."""
    features = []
    for size in _kernel_sizes(shape):
        dense = _random_kernels(size, dimension, rng)
        ranks = (-dense).argsort(axis=2).argsort(axis=2)
        kept = dense * (ranks < rng.integers(1, 3, (*size[:2], 1, dimension)))
        features.append(kept / kept.sum(axis=2, keepdims=True))
    return rescaled(features, list(rng.dirichlet(np.ones(dimension), shape.horizon)))


def signed_features(shape: Shape, dimension: int, rng: np.random.Generator) -> LinearMixtureMDP:
    """A random kernel along θ*, and Gaussian features across it. Most θ give no distribution."""
    features, theta = [], []
    for size in _kernel_sizes(shape):
        direction = rng.standard_normal(dimension)
        direction /= np.linalg.norm(direction)
        noise = rng.standard_normal((*size, dimension)) / (size[2] * np.sqrt(dimension))
        features.append((_random_kernels(size, 1, rng) - (noise @ direction)[..., None]) * direction + noise)
        theta.append(direction)
    return rescaled(features, theta)


def one_hot(kernel: Layered) -> LinearMixtureMDP:
    """A tabular MDP: each (s,a,s') of a layer has a coordinate of its own, and θ_h lists P_h."""
    dimension = max(layer.size for layer in kernel)
    features = [np.eye(layer.size, dimension).reshape(*layer.shape, dimension) for layer in kernel]
    theta = [np.pad(layer.ravel(), (0, dimension - layer.size)) for layer in kernel]
    return LinearMixtureMDP(features, theta, least_norm_bound(theta))


def tabular(shape: Shape, dimension: int, rng: np.random.Generator) -> LinearMixtureMDP:
    """A dense random kernel with one-hot features. The shape decides d, whatever `dimension` is."""
    return one_hot(random_kernel(shape, rng))


FAMILIES: dict[str, Callable[[Shape, int, np.random.Generator], LinearMixtureMDP]] = {
    "mixture": kernel_mixture,
    "sparse": sparse_mixture,
    "signed": signed_features,
    "tabular": tabular,
}


def random_kernel(shape: Shape, rng: np.random.Generator) -> list[Array]:
    return [_random_kernels(size, 1, rng)[..., 0] for size in _kernel_sizes(shape)]


def random_policy(shape: Shape, rng: np.random.Generator) -> list[Array]:
    return [rng.dirichlet(np.ones(actions), states) for states, actions in shape.tables]


def random_loss(shape: Shape, rng: np.random.Generator) -> list[Array]:
    return [rng.random(table) for table in shape.tables]


def _kernel_sizes(shape: Shape) -> list[tuple[int, int, int]]:
    return [(states, shape.actions, successors) for states, successors in pairwise(shape.layers)]


def _random_kernels(size: tuple[int, int, int], count: int, rng: np.random.Generator) -> Array:
    """`count` kernels of one layer as [s, a, s', i], with rows uniform on the simplex."""
    return np.ascontiguousarray(rng.dirichlet(np.ones(size[2]), (*size[:2], count)).swapaxes(2, 3))
