"""Cases for the definitions of Section 3: the kernel, occupancy measures, policies, expected loss and regret."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from numpy.random import Generator

from checks.conformance.case import Size
from checks.conformance.recipes.ingredients import (
    Family,
    dense_family,
    draw_mdp,
    normalised,
    random_masses,
    spread,
    thinned,
)
from checks.conformance.recipes.recipe import (
    CUBE,
    EDGES,
    LARGE,
    ONE_STEP,
    ORDINARY,
    TINY,
    TWO_STEPS,
    Input,
    Recipe,
    ordinary_size,
)
from reference.arrays import Layered
from reference.instances.families import random_kernel, random_loss, random_policy, sparse_mixture
from reference.values import best_policy

Reshape = Callable[[Layered, Generator], Layered]

VERY_LARGE = (Size((1, *[2] * 39, 1), 2, 2, 2), Size((1, 70, 2, 1), 2, 2, 2), Size((1, 2, 1), 70, 2, 2))
EVERY_SIZE = (*EDGES, *ORDINARY, *LARGE, *VERY_LARGE)


def _as_drawn(distributions: Layered, rng: Generator) -> Layered:
    return distributions


def _skewed(distributions: Layered, rng: Generator, orders: float = 6) -> Layered:
    return normalised(spread(distributions, orders, rng))


def _model(size: Size, rng: Generator, family: Family = dense_family) -> Input:
    mdp = draw_mdp(family, size, rng)
    return {"features": mdp.features, "theta": mdp.theta}


def _any_theta(size: Size, rng: Generator) -> Input:
    return _model(size, rng) | {"theta": 3 * rng.standard_normal((size.shape.horizon, size.dimension))}


def _chain(size: Size, rng: Generator, reshape: Reshape = _as_drawn) -> Input:
    kernel, policy = random_kernel(size.shape, rng), random_policy(size.shape, rng)
    return {"kernel": reshape(kernel, rng), "policy": reshape(policy, rng)}


def _chain_with_loss(size: Size, rng: Generator, reshape: Reshape = _as_drawn) -> Input:
    return _chain(size, rng, reshape) | {"loss": random_loss(size.shape, rng)}


def _masses(size: Size, rng: Generator, orders: float = 0) -> Input:
    """Whole states lose up to `orders` powers of ten, and single actions up to half as many again."""
    q = [layer * 10 ** -rng.uniform(0, orders, (len(layer), 1)) for layer in random_masses(size.shape, rng)]
    return {"q": normalised(spread(q, orders / 2, rng), None)}


def _small_states(size: Size, rng: Generator) -> Input:
    q = random_masses(size.shape, rng)
    for layer in q:
        layer[1:] *= 1e-6
    return {"q": normalised(q, None)}


def _masses_with_zeros(size: Size, rng: Generator) -> Input:
    q = thinned(random_masses(size.shape, rng), rng)
    for layer in q:
        if len(layer) > 1:
            layer[rng.integers(len(layer))] = 0
    return {"q": normalised(q, None)}


def _play(size: Size, rng: Generator, reshape: Reshape = _as_drawn) -> Input:
    return {
        "kernel": reshape(random_kernel(size.shape, rng), rng),
        "policies": [reshape(random_policy(size.shape, rng), rng) for _ in range(size.count)],
        "losses": [random_loss(size.shape, rng) for _ in range(size.count)],
    }


def _clairvoyant_play(size: Size, rng: Generator) -> Input:
    play = _play(size, rng)
    return play | {"policies": [best_policy(play["kernel"], loss) for loss in play["losses"]]}


def _play_with_ties(size: Size, rng: Generator) -> Input:
    play = _play(size, rng, thinned)
    return play | {"losses": [[layer.round() for layer in loss] for loss in play["losses"]]}


def _generic(op: str, build: Callable[[Size, Generator], Input]) -> Recipe:
    reason = "Random values at every kind of size: H = 1, A = 1, d = 1, equal axes, unequal axes, long and wide."
    return Recipe(op, "generic", reason, build, EVERY_SIZE, fresh=6, any_size=ordinary_size)


_ZEROS = "Rows and policies with zeros, so that some states are never reached."
_SKEWED = "Probabilities down to 1e-6, which a floor or a threshold would change."
_TINY = "Probabilities down to 1e-30, and products far smaller, each held to its own size."

# fmt: off
RECIPES = [
    _generic("transition", _model),
    Recipe("transition", "sparse", "Features with zeros, whose probabilities must stay 0.",
           partial(_model, family=sparse_mixture), ORDINARY),
    Recipe("transition", "any-theta", "θ gives no distribution, and the op must not clip, normalise or refuse it.",
           _any_theta, (ONE_STEP, *ORDINARY), fresh=2),
    Recipe("transition", "large-d", "d = 70, far more than a row has entries.",
           _model, [replace(TWO_STEPS, dimension=70)]),
    _generic("occupancy", _chain),
    Recipe("occupancy", "zeros", _ZEROS, partial(_chain, reshape=thinned), ORDINARY, fresh=2),
    Recipe("occupancy", "skewed", _SKEWED, partial(_chain, reshape=_skewed), ORDINARY, fresh=2),
    Recipe("occupancy", "tiny", _TINY, partial(_chain, reshape=partial(_skewed, orders=30)), ORDINARY, strict=True),
    _generic("induced_policy", _masses),
    Recipe("induced_policy", "zeros", "Zeros in q stay zeros in π. Where q(s) = 0, any distribution is right.",
           _masses_with_zeros, ORDINARY, fresh=2),
    Recipe("induced_policy", "skewed", _SKEWED, partial(_masses, orders=4), ORDINARY, fresh=2),
    Recipe("induced_policy", "small-states", "q(s) is near 1e-6, so an ε in the denominator shows.",
           _small_states, ORDINARY),
    Recipe("induced_policy", "tiny", "q(s) is as small as 1e-280, and still decides the policy.",
           partial(_masses, orders=190), ORDINARY, strict=True),
    _generic("expected_loss", _chain_with_loss),
    Recipe("expected_loss", "zeros", _ZEROS, partial(_chain_with_loss, reshape=thinned), ORDINARY, fresh=2),
    Recipe("expected_loss", "skewed", _SKEWED, partial(_chain_with_loss, reshape=_skewed), ORDINARY, fresh=2),
    _generic("regret", _play),
    Recipe("regret", "negative", "Each π_k is best for its own episode, so the regret is below 0.",
           _clairvoyant_play, [replace(size, count=5) for size in ORDINARY]),
    Recipe("regret", "ties", "Losses of 0 and 1 on sparse rows, so that several policies are best.",
           _play_with_ties, ORDINARY, fresh=2),
    Recipe("regret", "episodes", "One episode, and hundreds.",
           _play, [replace(CUBE, count=1), replace(TINY, count=40), replace(TWO_STEPS, count=260)]),
]
# fmt: on
