"""Comp-UOB finds the maximum over a rowwise set, and the maxima over the three readings are ordered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from typing import TypeAlias

import numpy as np

from checks.certificates.floats import certify_float_upper_occupancy
from checks.entries import flattened
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.situations import Situation, on_convex_sets
from proofs_numeric.verdicts import at_most, equal, in_every_trial
from reference.arrays import Array, Kernel, Policy, Vector
from reference.instances.families import kernel_mixture, signed_features, sparse_mixture
from reference.layered_mdp import Shape
from reference.occupancy import occupancy_measure
from reference.readings import READINGS
from reference.rowwise_sets import BoxSet, RowwiseSet
from reference.transition_set import LARGEST, Reach
from reference.upper_occupancy import comp_uob, upper_occupancy

Recursion: TypeAlias = Callable[[RowwiseSet, Policy, int, int], Reach]
SMALL = Shape((1, 2, 2, 1), 2)  # small enough for enumeration, and for branch and bound on any seed
GRID = 16  # the denominator of the random rationals


def the_recursion(transitions: RowwiseSet, policy: Policy, layer: int, state: int) -> Reach:
    return transitions.extreme_reach(policy, layer, state, LARGEST)


def without_looking_ahead(transitions: RowwiseSet, policy: Policy, layer: int, state: int) -> Reach:
    """Wrong: only the last transition is chosen for the state; the earlier ones all favour their first successor."""

    def best_rows(h: int, values: Vector) -> Array:
        return transitions.best_rows(h, values if h == layer - 1 else np.eye(len(values), dtype=values.dtype)[0])

    return comp_uob(policy, layer, state, best_rows)


def for_the_wrong_state(transitions: RowwiseSet, policy: Policy, layer: int, state: int) -> Reach:
    """Wrong: the rows are chosen as for the mirror image of the layer."""
    return comp_uob(policy, layer, state, lambda h, values: transitions.best_rows(h, values[::-1].copy()))


def check_against_vertices(context: Context, recursion: Recursion = the_recursion) -> Outcome:
    """q(s) is linear in each row, so its maximum is at a vertex of the product."""
    found = []
    for index in range(context.pick(30, 300)):
        policy = [_rational_rows(table[:1], context.rng) for table in SMALL.tables]
        ends = [[_rational_rows(table, context.rng) for table in SMALL.tables[:-1]] for _ in range(2)]
        box = BoxSet(list(map(np.minimum, *ends)), list(map(np.maximum, *ends)))
        reaches = [occupancy_measure(kernel, policy)[-1].sum(axis=1) for kernel in _vertices(*ends)]
        for state, largest in enumerate(np.max(reaches, axis=0)):
            difference = recursion(box, policy, SMALL.horizon - 1, state).probability - largest
            found.append(equal(difference, 0, f"box {index}, state {state}"))
    return in_every_trial(found, "Random rational boxes on layers (1,2,2,1), against all 64 vertices, exactly.", 0)


def check_against_certificates(context: Context, recursion: Recursion = the_recursion) -> Outcome:
    found = []
    for situation, reading, transitions in on_convex_sets(context, context.pick(8, 80)):
        mdp, policy, where = situation.mdp, situation.policy, f"{situation.name}, {reading}"
        certified = certify_float_upper_occupancy(mdp.features, situation.ellipsoids, reading, policy)
        found.append(equal(certified.error, 0, f"{where}, the certificate's own error"))
        for h, pi in enumerate(policy):
            for s in range(len(pi)):
                reach = recursion(transitions, policy, h, s)
                kernel = [*reach.kernel, *mdp.kernel[h:]]
                found += [
                    equal(reach.probability * pi[s], certified.u[h][s], f"{where}, u at layer {h}, state {s}"),
                    equal(occupancy_measure(kernel, policy)[h][s], certified.u[h][s], f"{where}, the kernel's q"),
                ]
    return in_every_trial(found, "Random ellipsoids that bind, against maxima certified in ball arithmetic.")


def check_nesting(context: Context, order: Sequence[str] = ("shared", "rectangular", "interval")) -> Outcome:
    """The shared set's u is that of a member, so it is no mere copy of the bound that its solver starts from."""
    families = (kernel_mixture, sparse_mixture, signed_features)
    columns: dict[str, list[Array]] = {name: [] for name in ("q", *order)}
    for index in range(context.pick(12, 120)):
        mdp = families[index % len(families)](SMALL, int(context.rng.integers(2, 4)), context.rng)
        situation = Situation.draw(f"instance {index}", mdp, context.rng)
        columns["q"].append(flattened(occupancy_measure(mdp.kernel, situation.policy)[1:]))
        for name in order:
            transitions = READINGS[name](mdp.features, situation.ellipsoids)
            columns[name].append(flattened(upper_occupancy(situation.policy, transitions)[1:]))

    found = []
    figures: dict[str, float] = {}
    for low, high in pairwise(columns):
        found.append(at_most(columns[low], columns[high], f"{low} ≤ {high}"))
        gaps = np.subtract(columns[high], columns[low])
        figures |= {f"{high} − {low}, mean": float(gaps.mean()), f"{high} − {low}, largest": float(gaps.max())}
    outcome = in_every_trial(found, "Random ellipsoids that cover θ*, on layers (1,2,2,1), after the first layer.")
    return replace(outcome, figures=figures)


def _rational_rows(size: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Distributions over two outcomes."""
    first = rng.integers(GRID + 1, size=size).astype(object) * Fraction(1, GRID)
    return np.stack([first, 1 - first], axis=-1)


def _vertices(first: Kernel, second: Kernel) -> Iterator[list[Array]]:
    """Every kernel that takes each row from one of the two, with the certain last transition."""
    choices = [
        [np.where(np.reshape(mask, (*a.shape[:2], 1)), a, b) for mask in product((0, 1), repeat=a[..., 0].size)]
        for a, b in zip(first, second, strict=True)
    ]
    return ([*layers, np.ones((*SMALL.tables[-1], 1), dtype=int)] for layers in product(*choices))
