"""Misreadings of the confidence set, of Comp-UOB and of the mirror step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from checks.misreadings.misreading import Misreading, Version
from checks.misreadings.planning import swapped_where_square
from checks.protocol.formulas import named_set, next_occupancy
from reference.arrays import Array, Features, Loss, Occupancy, Policy, Vector
from reference.ellipsoid import Ellipsoid
from reference.mirror_descent import unconstrained_step
from reference.occupancy import induced_policy_from_log, log_occupancy, occupancy_measure
from reference.rowwise_sets import RectangularSet, RowwiseSet, all_kernels
from reference.transition_set import TransitionSet
from reference.upper_occupancy import BestRows, comp_uob, lower_occupancy, upper_occupancy


def _ellipsoids(wrong: Callable[[Ellipsoid], Ellipsoid]) -> Version:
    return Version(transition_set=lambda name, features, given: named_set(name, features, [*map(wrong, given)]))


def _reading(asked: str, used: str) -> Version:
    return Version(transition_set=lambda name, *given: named_set(used if name == asked else name, *given))


def _last_layer_unchecked(name: str, features: Features, ellipsoids: Sequence[Ellipsoid]) -> TransitionSet:
    return named_set(name, features, [*ellipsoids[:-1], replace(ellipsoids[-1], radius=1e6 * ellipsoids[-1].radius)])


def _recursion(rows: Callable[[RowwiseSet], BestRows]) -> Version:
    """Comp-UOB, with another choice of each row."""

    def bounds(policy: Policy, transitions: TransitionSet) -> Occupancy:
        if not isinstance(transitions, RowwiseSet):
            return upper_occupancy(policy, transitions)
        best_rows = rows(transitions)
        return [
            np.array([pi[s] * comp_uob(policy, h, s, best_rows).probability for s in range(len(pi))])
            for h, pi in enumerate(policy)
        ]

    return Version(upper_occupancy=bounds)


def _largest_entries(transitions: RowwiseSet) -> BestRows:
    return lambda h, f: np.stack([transitions.best_rows(h, unit) @ unit for unit in np.eye(len(f))], axis=-1)


def _first_layer_skipped(transitions: RowwiseSet) -> BestRows:
    """The loop stops at h = 1, and the answer is read at index 0 all the same."""
    return lambda h, f: transitions.best_rows(h, f) if h else np.eye(len(f))[0]


def _negative_rows_allowed(transitions: RowwiseSet) -> BestRows:
    if not isinstance(transitions, RectangularSet):
        return transitions.best_rows
    features, ellipsoids = transitions.features, transitions.ellipsoids
    return lambda h, f: np.array([[_best_on_slice(phi, ellipsoids[h], f) for phi in state] for state in features[h]])


def _best_on_slice(phi: Array, ellipsoid: Ellipsoid, values: Vector) -> Vector:
    """The p = Φθ with θ in the ellipsoid and Σp = 1 that maximises p·values, whatever its signs."""
    spread, center = phi @ np.linalg.solve(ellipsoid.gram, phi.T), phi @ ellipsoid.center
    along, missing = spread.sum(axis=1), 1 - center.sum()
    direction = (spread - np.outer(along, along) / along.sum()) @ values
    room = max(ellipsoid.radius**2 - missing**2 / along.sum(), 0) / max(values @ direction, 1e-15 * spread.max())
    return np.asarray(center + missing * along / along.sum() + sqrt(room) * direction)


def _state_bounds(policy: Policy, transitions: TransitionSet) -> Occupancy:
    return [np.broadcast_to(u.sum(axis=1, keepdims=True), u.shape) for u in upper_occupancy(policy, transitions)]


def _normalised_bounds(policy: Policy, transitions: TransitionSet) -> Occupancy:
    return [u / u.sum() for u in upper_occupancy(policy, transitions)]


def _exponent(wrong: Callable[[Array], Array]) -> Version:
    """q̃ = q̂ exp(−wrong(ηℓ̂))."""
    return Version(mirror_step=lambda q, loss, eta, rows: next_occupancy(q, [wrong(eta * x) for x in loss], 1.0, rows))


def _floor(least: float) -> Version:
    return Version(mirror_step=lambda q, *rest: next_occupancy([layer.clip(min=least) for layer in q], *rest))


def _softmax_only(q: Occupancy, estimate: Loss, eta: float, transitions: TransitionSet) -> Occupancy:
    layers = unconstrained_step(log_occupancy(q), estimate, eta)
    return [induced_policy_from_log([layer.reshape(1, -1)])[0].reshape(layer.shape) for layer in layers]


def _policy_step(q: Occupancy, estimate: Loss, eta: float, transitions: TransitionSet) -> Occupancy:
    target = unconstrained_step(log_occupancy(q), estimate, eta)
    return occupancy_measure(transitions.project(target).kernel, induced_policy_from_log(target))


# fmt: off
MISREADINGS = [
    Misreading("radius-not-squared", "the squared distance is held to β, not to β²",
               _ellipsoids(lambda c: replace(c, radius=sqrt(c.radius)))),
    Misreading("radius-squared", "the distance is held to β², not to β",
               _ellipsoids(lambda c: replace(c, radius=c.radius**2))),
    Misreading("inverted-ellipsoid", "the ellipsoid's norm is in M⁻¹, not in M",
               _ellipsoids(lambda c: replace(c, gram=np.linalg.inv(c.gram)))),
    Misreading("diagonal-ellipsoid", "the ellipsoid uses only the diagonal of M",
               _ellipsoids(lambda c: replace(c, gram=np.diag(c.gram.diagonal())))),
    Misreading("ellipsoid-ignored", "every kernel is allowed, whatever the ellipsoids are",
               Version(transition_set=lambda name, features, ellipsoids: all_kernels(features))),
    Misreading("swapped-rows", "the set swaps the axes s and a of φ where they have the same length",
               Version(transition_set=lambda name, phi, c: named_set(name, swapped_where_square(phi, 0, 1), c))),
    Misreading("interval-for-rectangular", "each entry has its own θ, where each row should",
               _reading("rectangular", "interval")),
    Misreading("rectangular-for-interval", "each row has one θ, where each entry should",
               _reading("interval", "rectangular")),
    Misreading("rectangular-for-shared", "each row has its own θ, where the layer should share one",
               _reading("shared", "rectangular")),
    Misreading("last-layer-unchecked", "an empty set goes unnoticed in the last layer",
               Version(transition_set=_last_layer_unchecked), strict=True),
    Misreading("bound-without-policy", "u(s,a) lacks the factor π(a|s)", Version(upper_occupancy=_state_bounds)),
    Misreading("lower-bound", "Comp-UOB minimises", Version(upper_occupancy=lower_occupancy)),
    Misreading("normalised-bound", "u is normalised over each layer", Version(upper_occupancy=_normalised_bounds)),
    Misreading("entrywise-bound", "each entry of a row takes its own maximum, so rows sum to more than 1",
               _recursion(_largest_entries)),
    Misreading("skipped-layer", "Comp-UOB stops one layer short of the first", _recursion(_first_layer_skipped)),
    Misreading("negative-rows", "Comp-UOB lacks the constraint p ≥ 0", _recursion(_negative_rows_allowed)),
    Misreading("ascent", "q̃ = q̂ exp(+ηℓ̂)", _exponent(np.negative)),
    Misreading("unit-step", "q̃ = q̂ exp(−ℓ̂), without η",
               Version(mirror_step=lambda q, loss, eta, transitions: next_occupancy(q, loss, 1.0, transitions))),
    Misreading("base-two", "D_F is taken in bits, so q̃ = q̂ 2^(−ηℓ̂)", _exponent(lambda x: x * np.log(2))),
    Misreading("clipped-exponent", "ηℓ̂ is capped at 5", _exponent(lambda x: x.clip(max=5))),
    Misreading("coarse-floor", "q has a floor of 1e-3", _floor(1e-3)),
    Misreading("fine-floor", "q has a floor of 1e-12", _floor(1e-12), strict=True),
    Misreading("no-projection", "q̃ is normalised over each layer, and not projected on Δ(𝒫)",
               Version(mirror_step=_softmax_only)),
    Misreading("policy-step", "each state's policy takes the step by itself, blind to what follows",
               Version(mirror_step=_policy_step)),
]
# fmt: on
