"""Seeded mirror steps in which more constraints meet than a row has coordinates, beside states of very little mass.

A barrier can misprice those states and still meet every optimality condition to 1e-9, so only the polisher can judge.
"""

import numpy as np

from checks.stress_cases import StressCase
from reference.arrays import Array
from reference.ellipsoid import Ellipsoid
from reference.instances.families import random_policy
from reference.layered_mdp import Shape

ACTIONS = 2


def corner_case(seed: int) -> StressCase:
    """One layer of choices, and then the terminal state. The two convex sets take turns."""
    rng = np.random.default_rng(seed)
    states = int(rng.integers(4, 7))
    set_name, make = (("rectangular", _small_integers), ("interval", _dyadic_intervals))[seed % 2]
    phi, ellipsoid = make(states, rng)
    first = np.eye(phi.shape[-1])[0]
    features = [phi, np.tile(first, (states, ACTIONS, 1, 1))]
    depths = (rng.random((states, 1)) < 0.5) * rng.uniform(30, 250, (states, 1))
    log_target = [np.array([[0, -rng.uniform(0, 60)]]), -5 * rng.random((states, ACTIONS)) - depths]
    ellipsoids = [ellipsoid, Ellipsoid(first, np.eye(len(first)), 1.0)]
    policy = random_policy(Shape((1, states, 1), ACTIONS), rng)
    return StressCase(seed, "corners", set_name, features, ellipsoids, policy, log_target)


def _small_integers(states: int, rng: np.random.Generator) -> tuple[Array, Ellipsoid]:
    """θ_0 = 1, and many faces pass through the centre. The radii keep the sphere off every corner."""
    dimension = int(rng.integers(3, 5))
    phi = rng.choice([0, 0, 0, 0, 1, 1, 2, -1], (1, ACTIONS, states, dimension)) / 16
    phi[0, 0, :, 0], phi[0, 1, :, 0] = 0, rng.choice([0, 0, 1 / 8], states)
    phi[:, :, 0] = np.eye(dimension)[0] - phi[:, :, 1:].sum(axis=2)
    return phi, Ellipsoid(np.eye(dimension)[0], np.eye(dimension), float(rng.choice([1.03, 20.03])))


def _dyadic_intervals(states: int, rng: np.random.Generator) -> tuple[Array, Ellipsoid]:
    """Each probability has a coordinate of its own, and bounds that are multiples of 1/4 often sum to exactly 1."""
    half_widths = rng.choice([1 / 8, 1 / 4, 1 / 4, 1 / 2], (ACTIONS, states))
    lower = rng.choice([0, 0, 0, 1 / 4], (ACTIONS, states)) * (np.arange(states) < 3)
    phi = np.eye(ACTIONS * states).reshape(1, ACTIONS, states, -1)
    return phi, Ellipsoid((lower + half_widths).ravel(), np.diag(half_widths.ravel() ** -2), 1.0)
