from fractions import Fraction

import numpy as np
import sympy

from reference.layered_mdp import Shape
from reference.loss_estimator import estimate_loss
from reference.trajectory import Trajectory
from tests.reference.enumeration import (
    SHAPES,
    enumerated_occupancy,
    exact_kernel,
    exact_loss,
    exact_policy,
    lists,
    paths,
)


def test_only_visited_pairs_are_charged():
    estimate = estimate_loss(Shape((1, 2, 1), 2), Trajectory((0, 1, 0), (1, 0), (0.75, 0.5)), [0.375, 0.125], 0.125)
    assert lists(estimate) == [[[0, 1.5]], [[0, 0], [2, 0]]]
    assert estimate[0].dtype == float


def test_estimate_of_symbols():
    loss, u, gamma = sympy.symbols("l u gamma")
    assert lists(estimate_loss(Shape((1, 1), 2), Trajectory((0, 0), (1,), (loss,)), [u], gamma)) == [
        [[0, loss / (u + gamma)]]
    ]


def test_mean_over_all_trajectories_is_the_loss_shrunk_by_gamma():
    layers, actions = SHAPES[0]
    rng, gamma = np.random.default_rng(1), Fraction(1, 10)
    kernel, policy, loss = (draw(layers, actions, rng) for draw in (exact_kernel, exact_policy, exact_loss))
    q = enumerated_occupancy(kernel, policy)
    mean = [0] * len(q)
    for probability, steps in paths(kernel, policy):
        _, states, taken = zip(*steps, strict=True)
        trajectory = Trajectory((*states, 0), taken, tuple(loss[h][s, a] for h, s, a in steps))
        estimate = estimate_loss(Shape(layers, actions), trajectory, [q[h][s, a] for h, s, a in steps], gamma)
        mean = [so_far + probability * layer for so_far, layer in zip(mean, estimate, strict=True)]
    assert lists(mean) == lists(loss[h] * q[h] / (q[h] + gamma) for h in range(len(q)))
