"""Random values that the recipes share."""

from collections.abc import Callable
from math import exp, log, sqrt
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from checks.conformance.case import Size
from reference.arrays import Array, Layered, Matrix
from reference.ellipsoid import Ellipsoid
from reference.instances.families import FAMILIES, random_kernel, rescaled
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP
from reference.regression import uncertainty

Family: TypeAlias = Callable[[Shape, int, Generator], LinearMixtureMDP]

FAIR_CONDITION = 1e3  # up to here, an ordinary solver meets the default tolerances
ORDINARY_CONDITION = 50.0
ILL_CONDITIONED = 1e6  # beyond it, float64 loses in M itself the digits that --strict asks for


def between(low: float, high: float, rng: Generator) -> float:
    """A number whose logarithm is uniform, cut to three digits so that a case is easy to read."""
    return float(f"{exp(rng.uniform(log(low), log(high))):.3g}")


def draw_mdp(family: Family, size: Size, rng: Generator) -> LinearMixtureMDP:
    return family(size.shape, size.dimension, rng)


def dense_family(shape: Shape, dimension: int, rng: Generator) -> LinearMixtureMDP:
    """A mixture of kernels, whose rows sum to 1 for the same θ, or signed features, whose rows do not."""
    return FAMILIES["mixture" if rng.random() < 0.5 else "signed"](shape, dimension, rng)


def redundant_family(shape: Shape, dimension: int, rng: Generator) -> LinearMixtureMDP:
    """One more coordinate that repeats the first, and one that is 0 throughout."""
    mdp = dense_family(shape, dimension, rng)
    features = [np.concatenate([phi, phi[..., :1], 0 * phi[..., :1]], axis=-1) for phi in mdp.features]
    return rescaled(features, [np.pad(theta, (0, 2)) for theta in mdp.theta])


def dead_end_family(shape: Shape, dimension: int, rng: Generator) -> LinearMixtureMDP:
    """No θ reaches the last state of a layer that has several."""
    mdp = FAMILIES["mixture"](shape, dimension, rng)
    features = [phi.copy() for phi in mdp.features]
    for phi in features:
        if phi.shape[2] > 1:
            phi[:, :, 0] += phi[:, :, -1]
            phi[:, :, -1] = 0
    return rescaled(features, mdp.theta)


def lopsided_family(shape: Shape, dimension: int, rng: Generator) -> LinearMixtureMDP:
    """Most mass goes to the first state, so that a uniform q̂ is outside the set, and θ can shift only a little of it.

    The shift is small enough for the set to bind from the start, and large enough for one sample to move the set.
    """
    features = []
    for kernel in random_kernel(shape, rng):
        (lopsided,) = normalised([(1 + kernel) * np.geomspace(1, 0.05, kernel.shape[2])])
        shifts = rng.choice([-1, 1], (*kernel.shape, dimension - 1)) * rng.uniform(0.1, 0.14, (*kernel.shape, 1))
        features.append(np.concatenate([lopsided[..., None], shifts], axis=-1))
    return rescaled(features, [np.eye(dimension)[0]] * shape.horizon)


def dyadic_family(shape: Shape, dimension: int, rng: Generator) -> LinearMixtureMDP:
    """Multiples of 1/64, which sum to 1 exactly. Where a row has room, two of its faces are opposed and force zeros."""
    features = []
    for kernel in random_kernel(shape, rng):
        counts = rng.multinomial(16, kernel)
        noise = rng.integers(-3, 4, (*kernel.shape, dimension - 1))
        if kernel.shape[2] > 2:
            counts[0, 0] = [0, 0, *rng.multinomial(16, np.full(kernel.shape[2] - 2, 1 / (kernel.shape[2] - 2)))]
            noise[0, 0, 1] = -noise[0, 0, 0]
        features.append(np.concatenate([counts[..., None] / 32, noise / 64], axis=-1))
    return LinearMixtureMDP(features, [2 * np.eye(dimension)[0]] * shape.horizon, 2.0)


def random_gram(dimension: int, condition: float, rng: Generator) -> Matrix:
    """Eigenvalues from 1 to `condition`, along random axes."""
    axes = np.linalg.qr(rng.standard_normal((dimension, dimension))).Q
    gram = (axes * np.geomspace(1, condition, dimension)) @ axes.T
    return np.asarray((gram + gram.T) / 2)


def short_rows(count: int, dimension: int, rng: Generator) -> Matrix:
    """Signed vectors of lengths from 0.3 to 1."""
    rows = rng.standard_normal((count, dimension))
    return np.asarray(rows * rng.uniform(0.3, 1, (count, 1)) / np.linalg.norm(rows, axis=1, keepdims=True))


def ellipsoids_around(
    mdp: LinearMixtureMDP, width: float, rng: Generator, condition: float = ORDINARY_CONDITION
) -> list[Ellipsoid]:
    """Each holds θ*, off its centre. A typical β‖φ‖_{M⁻¹} is `width` times a typical probability."""
    ellipsoids = []
    for phi, theta in zip(mdp.features, mdp.theta, strict=True):
        radius, gram = between(0.4, 6, rng), random_gram(mdp.dimension, condition, rng)
        row_width = uncertainty(phi.reshape(-1, mdp.dimension), gram).mean() * phi.shape[2]
        gram *= (radius * row_width / (width * rng.uniform(0.7, 1.3))) ** 2
        offset = rng.standard_normal(mdp.dimension)
        offset *= rng.uniform(0.3, 0.8) * radius / sqrt(offset @ gram @ offset)
        ellipsoids.append(Ellipsoid(theta + offset, gram, radius))
    return ellipsoids


def normalised(weights: Layered, axis: int | None = -1) -> list[Array]:
    """Distributions along `axis`, or over a whole layer if it is None."""
    return [layer / layer.sum(axis=axis, keepdims=True) for layer in weights]


def thinned(distributions: Layered, rng: Generator) -> list[Array]:
    """About half of the entries become 0, though never a row's largest."""
    largest = [layer == layer.max(axis=-1, keepdims=True) for layer in distributions]
    kept = [is_largest | (rng.random(is_largest.shape) < 0.3) for is_largest in largest]
    return normalised([layer * keep for layer, keep in zip(distributions, kept, strict=True)])


def spread(weights: Layered, orders: float, rng: Generator) -> list[Array]:
    """Each entry is made smaller by up to `orders` powers of ten."""
    return [layer * 10 ** -rng.uniform(0, orders, layer.shape) for layer in weights]


def random_masses(shape: Shape, rng: Generator) -> list[Array]:
    """Each layer sums to 1, but as in q̂_1 no kernel need carry one into the next."""
    return normalised(
        [rng.uniform(0.05, 1, table) * rng.uniform(0.1, 1, (table[0], 1)) for table in shape.tables], None
    )
