"""Cases for the closed forms of Algorithm 1: Eq. (2), the regression, β, η and the loss estimator."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from checks.conformance.case import Size
from checks.conformance.recipes.ingredients import (
    FAIR_CONDITION,
    ILL_CONDITIONED,
    ORDINARY_CONDITION,
    between,
    random_gram,
    short_rows,
)
from checks.conformance.recipes.planning import EVERY_SIZE
from checks.conformance.recipes.recipe import EDGES, ORDINARY, Input, Recipe, dimensions_and_counts, ordinary_size
from checks.protocol.formulas import ridge_regression
from reference.arrays import Matrix
from reference.regression import uncertainty

Range = tuple[float, float]


def _candidates(size: Size, rng: Generator) -> Input:
    gram = between(0.05, 50, rng) * random_gram(size.dimension, ORDINARY_CONDITION, rng)
    return {"candidates": short_rows(size.count, size.dimension, rng), "gram": gram}


def _close_race(
    size: Size,
    rng: Generator,
    lead: float = 1e-3,
    winner: int | None = None,
    scale: Range = (0.05, 50),
    condition: float = ORDINARY_CONDITION,
) -> Input:
    """All candidates but one have the same ‖φ‖_{M⁻¹}, so any other norm is likely to choose another."""
    gram = between(*scale, rng) * random_gram(size.dimension, condition, rng)
    candidates = short_rows(size.count, size.dimension, rng)
    candidates /= uncertainty(candidates, gram)[:, None]
    candidates[rng.integers(size.count) if winner is None else winner] *= 1 + lead
    return {"candidates": 0.9 * candidates / np.linalg.norm(candidates, axis=1).max(), "gram": gram}


def _exact_tie(size: Size, rng: Generator) -> Input:
    given = _candidates(size, rng)
    best = given["candidates"][uncertainty(**given).argmax()]
    return given | {"candidates": rng.permutation([*given["candidates"], best, -best])}


def _zero_candidates(size: Size, rng: Generator, kept: int = 0) -> Input:
    given = _candidates(size, rng)
    given["candidates"][: size.count - kept] = 0
    return given


def _samples(
    size: Size, rng: Generator, ridge: Range = (0.2, 8), rows: Callable[[int, int, Generator], Matrix] = short_rows
) -> Input | None:
    regressors, targets = rows(size.count, size.dimension, rng), rng.integers(0, 2, size.count).astype(float)
    targets[-1] = 1
    weight = between(*ridge, rng)
    fair = np.linalg.cond(ridge_regression(regressors, targets, weight)[0]) <= FAIR_CONDITION
    return {"regressors": regressors, "targets": targets, "ridge": weight} if fair else None


def _repeated_rows(count: int, dimension: int, rng: Generator) -> Matrix:
    """Two rows and the zero row, over and over."""
    return np.vstack([short_rows(2, dimension, rng), np.zeros(dimension)])[rng.integers(0, 3, count)]


def _faint_rows(count: int, dimension: int, rng: Generator) -> Matrix:
    return short_rows(count, dimension, rng) / 100


def _other_targets(size: Size, rng: Generator, scale: float) -> Input | None:
    given = _samples(size, rng)
    return given and given | {"targets": scale * rng.random(size.count)}


def _barely_regularised(size: Size, rng: Generator) -> Input | None:
    given = _samples(size, rng)
    return given and given | {"ridge": between(2, 5, rng) / ILL_CONDITIONED}


def _radius_input(
    size: Size,
    rng: Generator,
    ridge: Range = (0.05, 20),
    growth: Range = (1, 100),
    delta: Range = (0.005, 0.5),
    condition: float = ORDINARY_CONDITION,
) -> Input:
    weight = between(*ridge, rng)
    gram = weight * between(*growth, rng) * random_gram(size.dimension, condition, rng)
    return {"gram": gram, "ridge": weight, "B": between(1.1, 30, rng), "delta": between(*delta, rng), "H": size.count}


def _rate_input(size: Size, rng: Generator, episodes: Range = (10, 1e6), delta: Range = (0.005, 0.9)) -> Input:
    return {
        "layers": size.layers,
        "A": size.actions,
        "K": round(between(*episodes, rng)),
        "delta": between(*delta, rng),
    }


def _episode(size: Size, rng: Generator, u: Range = (0.02, 1), gamma: Range = (0.005, 0.8)) -> Input:
    horizon = size.shape.horizon
    return {
        "layers": size.layers,
        "A": size.actions,
        "states": rng.integers(size.layers),
        "actions": rng.integers(size.actions, size=horizon),
        "losses": rng.random(horizon),
        "u": [between(*u, rng) for _ in range(horizon)],
        "gamma": between(*gamma, rng),
    }


def _episode_at_the_ends(size: Size, rng: Generator) -> Input:
    steps = np.arange(size.shape.horizon) + rng.integers(2)
    last = {"states": np.array(size.layers) - 1, "actions": [size.actions - 1] * len(steps)}
    return _episode(size, rng) | last | {"losses": 1.0 * (steps % 3 < 2), "u": 1.0 * (steps % 2)}


_FEW = dimensions_and_counts([(2, 2), (2, 5), (3, 3), (4, 7), (6, 4)])
_ALL = [*dimensions_and_counts([(1, 1), (1, 4), (3, 1), (12, 3), (3, 40), (33, 70)]), *_FEW]
_TALL = dimensions_and_counts([(1, 5), (2, 9), (3, 20), (5, 40)])
_HIGH = dimensions_and_counts([(64, 3)])

# fmt: off
RECIPES = [
    Recipe("imaginary_next_state", "generic", "Random candidates, from one to 70, and d from 1 to 33.",
           _candidates, _ALL, fresh=4, any_size=ordinary_size),
    Recipe("imaginary_next_state", "close", "The winner leads by 0.1%, so a wrong norm picks another state.",
           _close_race, [*_ALL, *_FEW], fresh=8, any_size=ordinary_size),
    Recipe("imaginary_next_state", "first", "The first candidate wins, by 1e-6.",
           partial(_close_race, lead=1e-6, winner=0), _FEW),
    Recipe("imaginary_next_state", "last", "The last candidate wins, by 1e-6.",
           partial(_close_race, lead=1e-6, winner=-1), _ALL),
    Recipe("imaginary_next_state", "late", "M is as large as after a million episodes, so every norm is small.",
           partial(_close_race, scale=(1e5, 1e6)), _FEW),
    Recipe("imaginary_next_state", "tie", "Three candidates tie exactly, and each is right.", _exact_tie, _FEW),
    Recipe("imaginary_next_state", "near-tie", "All candidates tie up to rounding, and each is right.",
           partial(_close_race, lead=1e-14), _FEW),
    Recipe("imaginary_next_state", "all-zero", "Every feature is 0, so every state is right.",
           _zero_candidates, _FEW[:2]),
    Recipe("imaginary_next_state", "one-nonzero", "Only the last feature is not 0.",
           partial(_zero_candidates, kept=1), _FEW[:2]),
    Recipe("imaginary_next_state", "ill-conditioned", "M has the condition number 1e6.",
           partial(_close_race, lead=1e-5, condition=ILL_CONDITIONED), _FEW, strict=True),
    Recipe("regression", "generic", "λ ≠ 1, with one sample, fewer samples than d, as many, and more.",
           _samples, _ALL, fresh=6, any_size=ordinary_size),
    Recipe("regression", "many", "Up to 1,100 samples, of which none may be forgotten.",
           partial(_samples, ridge=(1.5, 8)), dimensions_and_counts([(3, 130), (2, 1100)])),
    Recipe("regression", "repeats", "The same regressors again and again, and the zero vector.",
           partial(_samples, rows=_repeated_rows), _TALL),
    Recipe("regression", "small-ridge", "A small λ and short regressors, so θ is long and M is small.",
           partial(_samples, ridge=(1e-6, 1e-4), rows=_faint_rows), _TALL),
    Recipe("regression", "large-ridge", "λ outweighs the data.", partial(_samples, ridge=(50, 1000)), _FEW),
    Recipe("regression", "zero-targets", "No imaginary state came true: θ = 0, but M still grows.",
           partial(_other_targets, scale=0), _FEW[:3]),
    Recipe("regression", "real-targets", "Targets between 0 and 1.", partial(_other_targets, scale=1), _FEW[:3]),
    Recipe("regression", "ill-conditioned", "Fewer samples than d, and λ near 1e-6.",
           _barely_regularised, dimensions_and_counts([(2, 1), (3, 2), (5, 3), (8, 4)]), strict=True),
    Recipe("radius", "generic", "λ, B and H all differ from 1 and from d, and M is not diagonal.",
           _radius_input, [*_ALL, *_FEW], fresh=6, any_size=ordinary_size),
    Recipe("radius", "no-data", "M = λI, so the log-determinant is 0.",
           partial(_radius_input, growth=(1, 1), condition=1), _FEW),
    Recipe("radius", "small-delta", "δ down to 1e-15.", partial(_radius_input, delta=(1e-15, 1e-9)), _FEW[:3]),
    Recipe("radius", "large-delta", "δ near 1, and H = 1, so the root is small.",
           partial(_radius_input, growth=(1, 1.01), delta=(0.9, 0.99), condition=1.01), _ALL[:3:2]),
    Recipe("radius", "overflow", "d = 64 and a large M: det M overflows, though its logarithm does not.",
           partial(_radius_input, ridge=(0.5, 2), growth=(1e5, 1e6)), _HIGH),
    Recipe("radius", "underflow", "d = 64 and λ near 1e-6: λ^d underflows.",
           partial(_radius_input, ridge=(1e-6, 3e-6), growth=(1, 2)), _HIGH),
    Recipe("radius", "ill-conditioned", "M has the condition number 1e6.",
           partial(_radius_input, condition=ILL_CONDITIONED), _FEW, strict=True),
    Recipe("learning_rate", "generic", "S counts the first and the last state, and H is one less than the layers.",
           _rate_input, EVERY_SIZE, fresh=6, any_size=ordinary_size),
    Recipe("learning_rate", "one-episode", "K = 1 and a small δ, so η is above 1 and must not be clipped.",
           partial(_rate_input, episodes=(1, 1), delta=(1e-12, 1e-6)), ORDINARY),
    Recipe("learning_rate", "many-episodes", "K fits 32 bits, but KSA does not.",
           partial(_rate_input, episodes=(1e9, 2e9)), ORDINARY),
    Recipe("loss_estimate", "generic", "Each layer has its own u and loss, at every kind of size.",
           _episode, EVERY_SIZE, fresh=6, any_size=ordinary_size),
    Recipe("loss_estimate", "small-u", "u and γ are tiny, so the estimate is huge and must not be clipped.",
           partial(_episode, u=(1e-8, 1e-4), gamma=(1e-8, 1e-4)), ORDINARY),
    Recipe("loss_estimate", "no-gamma", "γ = 0, the plain importance-weighted estimator.",
           lambda size, rng: _episode(size, rng) | {"gamma": 0.0}, ORDINARY),
    Recipe("loss_estimate", "ends", "The last state and action, with u and the loss at 0 and at 1.",
           _episode_at_the_ends, (*EDGES, *ORDINARY)),
]
# fmt: on
