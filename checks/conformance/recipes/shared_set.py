"""Cases for Eq. (3) as printed, where one θ serves a whole layer. No certificate covers it, so all are closed forms."""

from collections.abc import Sequence
from itertools import product
from math import sqrt
from typing import Any

import numpy as np
from numpy.random import Generator

from checks.conformance.case import Size
from checks.conformance.recipes.ingredients import ellipsoids_around, normalised
from checks.conformance.recipes.programs import MEDIUM, VISIBLE, any_policy, any_step
from checks.conformance.recipes.recipe import TINY, TWO_STEPS, Input, Recipe
from checks.entries import largest_difference
from checks.protocol.answers import Record, ellipsoids_of
from checks.protocol.formulas import named_set, next_occupancy
from reference.arrays import Array, Features, Loss, Occupancy, Policy
from reference.ellipsoid import Ellipsoid
from reference.instances.bowtie import bowtie
from reference.instances.families import kernel_mixture
from reference.mirror_descent import divergence
from reference.occupancy import occupancy_measure
from reference.upper_occupancy import upper_occupancy


def _two_kernels(size: Size, rng: Generator) -> Input | None:
    mdp = kernel_mixture(size.shape, 2, rng)
    ellipsoids, policy = ellipsoids_around(mdp, MEDIUM, rng), any_policy(mdp, rng)["policy"]
    relaxed = upper_occupancy(policy, named_set("rectangular", mdp.features, ellipsoids))
    if largest_difference(_best_corner(mdp.features, ellipsoids, policy), relaxed) < VISIBLE:
        return None
    return {"features": mdp.features, "ellipsoids": ellipsoids, "set": "shared", "policy": policy}


def _bounds_at_corners(features: Features, ellipsoids: Sequence[Record], policy: Policy, **_: Any) -> Record:
    return {"u": _best_corner(features, ellipsoids_of(ellipsoids, features), policy)}


def _best_corner(features: Features, ellipsoids: Sequence[Ellipsoid], policy: Policy) -> list[Array]:
    """With two base kernels each θ_h lies on a segment. q is linear in each θ_h, so its maximum is at their ends."""
    ends = [_ends_of_segment(phi, ellipsoid) for phi, ellipsoid in zip(features, ellipsoids, strict=True)]
    corners = [occupancy_measure(kernel, policy) for kernel in product(*ends)]
    return [np.max(layer, axis=0) for layer in zip(*corners, strict=True)]


def _ends_of_segment(phi: Array, ellipsoid: Ellipsoid) -> list[Array]:
    """Rows sum to 1 on the line θ = start + t(1, −1). Return the layer's kernel at the least and the largest t."""
    start, along = np.array([1 / phi[0, 0, :, 0].sum(), 0]), np.array([1.0, -1.0])
    offset, gram = start - ellipsoid.center, ellipsoid.gram
    middle = -(along @ gram @ offset) / (along @ gram @ along)
    reach = sqrt((ellipsoid.radius**2 - ellipsoid.distance(start + middle * along) ** 2) / (along @ gram @ along))
    base, slope = phi @ start, phi @ along
    low = (-base[slope > 0] / slope[slope > 0]).max(initial=middle - reach)
    high = (-base[slope < 0] / slope[slope < 0]).min(initial=middle + reach)
    return [base + low * slope, base + high * slope]


def _whole_bowtie() -> Input:
    """Every θ = (t, 1 − t) with t in [0, 1] belongs to the set."""
    features = bowtie().mdp.features
    return {"features": features, "ellipsoids": [Ellipsoid(np.zeros(2), np.eye(2), 3.0)] * 2, "set": "shared"}


def _bowtie_bounds(size: Size, rng: Generator) -> Input:
    return _whole_bowtie() | {"policy": [np.full((1, 2), 0.5), np.full((2, 2), 0.5)]}


def _bowtie_step(size: Size, rng: Generator) -> Input | None:
    given = _whole_bowtie() | any_step(bowtie().mdp, rng)
    step = given["q"], given["loss_estimate"], given["eta"]
    relaxed = next_occupancy(*step, named_set("rectangular", given["features"], given["ellipsoids"]))
    best, runner_up = _bowtie_candidates(*step)[:2]
    is_clear = largest_difference(best, relaxed) > VISIBLE and largest_difference(best, runner_up) > 10 * VISIBLE
    return given if is_clear else None


def _bowtie_minimiser(q: Occupancy, loss_estimate: Loss, eta: float, **_: Any) -> Record:
    return {"q": _bowtie_candidates(q, loss_estimate, eta)[0]}


def _bowtie_candidates(q: Occupancy, loss_estimate: Loss, eta: float) -> list[list[Array]]:
    """The mass m of the first state must lie between p and 1 − p, where p is the first action's. Best first.

    If q̃ does not meet that, the minimiser has m = p or m = 1 − p, and p is a normalised geometric mean.
    """
    target = [layer * np.exp(-eta * estimate) for layer, estimate in zip(q, loss_estimate, strict=True)]
    root, states = target[0][0], target[1].sum(axis=1)
    pairs = [(np.sqrt(root * states[::way]), np.sqrt(root[::way] * states)) for way in (1, -1)]
    if states.max() / states.sum() <= root.max() / root.sum():
        pairs.append((root, states))
    policy = normalised(target)[1]
    candidates = [normalised([first[None], masses[:, None] * policy], None) for first, masses in pairs]
    return sorted(candidates, key=lambda candidate: divergence(candidate, target))


# fmt: off
RECIPES = [
    Recipe("upper_occupancy", "shared-bowtie", "One θ for both actions gives u = 1/4, where Comp-UOB gives 1/2.",
           _bowtie_bounds, [TWO_STEPS], fresh=0, closed_form=_bounds_at_corners),
    Recipe("upper_occupancy", "shared-segment", "Two base kernels, and rows that would each prefer another θ.",
           _two_kernels, [TWO_STEPS, Size((1, 3, 1), 3), TINY], closed_form=_bounds_at_corners),
    Recipe("mirror_step", "shared-bowtie", "Δ(𝒫) is not convex here, and Eq. (4) has a second local minimum.",
           _bowtie_step, [TWO_STEPS] * 4, closed_form=_bowtie_minimiser),
]
# fmt: on
