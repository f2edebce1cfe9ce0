"""The definitions of section 3 by brute force, in exact arithmetic. Nothing here calls the reference."""

from fractions import Fraction
from itertools import pairwise, product
from math import prod

import numpy as np

# (layers, A): a general shape, H = 1, A = 1, and a layer of one state in the middle.
SHAPES = [((1, 2, 3, 1), 2), ((1, 1), 3), ((1, 3, 2, 1), 1), ((1, 2, 1, 2, 1), 2)]

fractions = np.vectorize(Fraction, otypes=[object])


def lists(layers):
    return [np.asarray(layer).tolist() for layer in layers]


def exact_distributions(size, rng):
    """About a third of the entries are 0, so some rows are deterministic and some states unreachable."""
    weights = rng.integers(1, 9, size) * (rng.random(size) < 0.7)
    weights[..., -1] += weights.sum(axis=-1) == 0
    return fractions(weights.astype(object)) / weights.sum(axis=-1, keepdims=True).astype(object)


def exact_kernel(layers, actions, rng):
    return [exact_distributions((here, actions, there), rng) for here, there in pairwise(layers)]


def exact_policy(layers, actions, rng):
    return [exact_distributions((size, actions), rng) for size in layers[:-1]]


def exact_loss(layers, actions, rng):
    return [fractions(rng.integers(0, 8, (size, actions)).astype(object)) / 7 for size in layers[:-1]]


def paths(kernel, policy):
    """Every trajectory, as its probability and its list of (h, s, a)."""
    for pairs in product(*(np.ndindex(pi.shape) for pi in policy)):
        steps = [(h, s, a) for h, (s, a) in enumerate(pairs)]
        successors = [s for s, _ in pairs[1:]] + [0]
        yield prod(policy[h][s, a] * kernel[h][s, a, successors[h]] for h, s, a in steps), steps


def enumerated_occupancy(kernel, policy):
    q = [np.zeros(pi.shape, dtype=object) for pi in policy]
    for probability, steps in paths(kernel, policy):
        for h, s, a in steps:
            q[h][s, a] += probability
    return q


def enumerated_loss(kernel, policy, loss):
    return sum(probability * sum(loss[h][s, a] for h, s, a in steps) for probability, steps in paths(kernel, policy))


def deterministic_policies(layers, actions):
    certain = np.eye(actions, dtype=object)
    for choices in product(*(product(range(actions), repeat=size) for size in layers[:-1])):
        yield [certain[list(choice)] for choice in choices]
