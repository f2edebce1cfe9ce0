"""Cases whose right answer is an error: an empty confidence set, or input that breaks one rule."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from checks.conformance.case import Size
from checks.conformance.recipes import estimation, planning, programs, replays
from checks.conformance.recipes.ingredients import dead_end_family, draw_mdp
from checks.conformance.recipes.programs import CONVEX_SETS, Data, Setting, any_policy, any_step, confidence_set
from checks.conformance.recipes.recipe import TINY, Build, Input, Recipe
from checks.protocol.server import as_json
from checks.protocol.trace import TraceHeader
from reference.instances.families import kernel_mixture
from reference.parameters import Parameters
from reference.trajectory import Trajectory

_SIZE = Size((1, 3, 2, 1), 2, 3, 4)
_TIGHT = 0.02  # so narrow that no member is far from the centre's kernel


def _tight_program(size: Size, rng: Generator, set_name: str, data: Data, dead_ends: bool = False) -> Input:
    mdp = draw_mdp(dead_end_family if dead_ends else kernel_mixture, size, rng)
    return confidence_set(mdp, Setting(_TIGHT), set_name, rng) | data(mdp, rng)


def _wrong_total(size: Size, rng: Generator, *, layer: int, factor: float, **program: Any) -> Input:
    given = _tight_program(size, rng, **program)
    given["ellipsoids"][layer] = replace(given["ellipsoids"][layer], center=factor * given["ellipsoids"][layer].center)
    return given


def _negative_entry(size: Size, rng: Generator, **program: Any) -> Input:
    given = _tight_program(size, rng, **program)
    row = given["features"][1][-1, -1]
    row[0], row[1] = -row[0] / 4 - row[1] / 4, row[1] * 5 / 4 + row[0] * 5 / 4
    return given


def _unreachable_row(size: Size, rng: Generator, **program: Any) -> Input:
    given = _tight_program(size, rng, dead_ends=True, **program)
    given["features"][1][-1, -1] /= 4
    return given


def _forced_mass(size: Size, rng: Generator, set_name: str) -> Input:
    given = _tight_program(size, rng, set_name, any_step)
    given["q"][1][0] = 0
    return given


def _unlucky_run(size: Size, rng: Generator, set_name: str) -> Input:
    """Only θ = 1 gives distributions. The imaginary state always comes true, which drives the estimate towards 8/5."""
    features = [np.array([[[[0.625], [0.375]]]]), np.ones((2, 1, 1, 1))]
    header = TraceHeader(features, set_name, Parameters(eta=0.1, gamma=0.2, norm_bound=1.0, delta=0.5))
    return header.fields() | {"episodes": [Trajectory((0, 0, 0), (0, 0), (0.5, 0.5))] * 130}


def _empty_sets(op: str, data: Data, set_name: str) -> list[Recipe]:
    kinds: list[tuple[str, str, Callable[..., Input]]] = [
        ("first", "Every row of the first layer sums to more than 1.", partial(_wrong_total, layer=0, factor=2)),
        (
            "last",
            "Only the last layer is empty, which changes no occupancy.",
            partial(_wrong_total, layer=-1, factor=0.5),
        ),
        ("negative", "One row can sum to 1, but only with a negative entry.", _negative_entry),
        ("unreachable", "The only empty row belongs to a state that nothing reaches.", _unreachable_row),
    ]
    builds = [
        (f"{set_name}-empty-{name}", why, partial(build, set_name=set_name, data=data)) for name, why, build in kinds
    ]
    return [Recipe(op, *fields, [_SIZE], strict=True, error="empty_confidence_set") for fields in builds]


def _broken(size: Size, rng: Generator, *, valid: Build, path: tuple[Any, ...], change: Callable[[Any], Any]) -> Any:
    """A valid input, with the entry at `path` changed."""
    given = parent = as_json(valid(size, rng))
    if given is not None:
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = change(parent[path[-1]])
    return given


def _invalid(op: str, name: str, reason: str, path: tuple[Any, ...], change: Callable[[Any], Any]) -> list[Recipe]:
    """The first recipe of an op, for each set that the op takes, broken in one place."""
    recipes = [*planning.RECIPES, *estimation.RECIPES, *programs.RECIPES, *replays.RECIPES]
    takes_set = op in ("upper_occupancy", "mirror_step", "replay")
    broken = []
    for prefix in [f"{set_name}-" for set_name in CONVEX_SETS] if takes_set else [""]:
        valid = next(recipe for recipe in recipes if recipe.op == op and recipe.name.startswith(prefix))
        build = partial(_broken, valid=valid.build, path=path, change=change)
        size = replace(TINY, count=3)
        broken.append(Recipe(op, f"{prefix}invalid-{name}", reason, build, [size], 0, True, "invalid_input"))
    return broken


def _negated(value: Any) -> Any:
    return -np.array(value)


def _shortened(entries: list[Any]) -> list[Any]:
    return entries[:-1]


# fmt: off
_RULES: list[tuple[str, str, str, tuple[Any, ...], Callable[[Any], Any]]] = [
    ("occupancy", "kernel", "A row of the kernel sums to 0.9.", ("kernel", 1, 0, 1), lambda _: [0.5, 0.4]),
    ("occupancy", "policy", "The policy has a negative entry.", ("policy", 1, 0), lambda _: [1.25, -0.25]),
    ("occupancy", "layers", "The policy lacks a layer.", ("policy",), _shortened),
    ("induced_policy", "q", "q has a negative entry.", ("q", 1, 0, 1), lambda _: -0.25),
    ("expected_loss", "loss", "A loss is above 1.", ("loss", 2, 1, 0), lambda _: 1.5),
    ("regret", "episodes", "There are more losses than policies.", ("policies",), _shortened),
    ("imaginary_next_state", "gram", "M is not positive definite.", ("gram",), lambda _: [[1.0, 2.0], [2.0, 1.0]]),
    ("regression", "ridge", "λ is negative.", ("ridge",), _negated),
    ("regression", "targets", "There are more regressors than targets.", ("targets",), _shortened),
    ("radius", "gram", "M is negative definite, though its determinant is positive.", ("gram",), _negated),
    ("radius", "delta", "δ is above 1.", ("delta",), lambda _: 1.5),
    ("radius", "ridge", "λ is 0.", ("ridge",), lambda _: 0.0),
    ("learning_rate", "episodes", "K is 0.", ("K",), lambda _: 0),
    ("learning_rate", "delta", "δ is 0.", ("delta",), lambda _: 0.0),
    ("learning_rate", "layers", "The first layer has two states.", ("layers", 0), lambda _: 2),
    ("upper_occupancy", "radius", "β is negative.", ("ellipsoids", 1, "radius"), _negated),
    ("upper_occupancy", "policy", "A row of the policy sums to 1.2.", ("policy", 1, 1), lambda _: [0.6, 0.6]),
    ("loss_estimate", "state", "A state is past the end of its layer.", ("states", 1), lambda _: 2),
    ("loss_estimate", "action", "An action is −1, which must not wrap around.", ("actions", 0), lambda _: -1),
    ("loss_estimate", "gamma", "γ is negative.", ("gamma",), _negated),
    ("mirror_step", "q", "q has a negative entry.", ("q", 1, 0, 1), lambda _: -0.25),
    ("mirror_step", "gram", "M is negative definite.", ("ellipsoids", 0, "gram"), _negated),
    ("replay", "action", "An action is A.", ("episodes", 1, "actions", 0), lambda _: 2),
    ("replay", "loss", "A loss is negative.", ("episodes", 2, "losses", 1), lambda _: -0.5),
]
# fmt: on


def _for_set(set_name: str) -> list[Recipe]:
    forced = "q is 0 throughout a state that every member of the set reaches.", partial(_forced_mass, set_name=set_name)
    unlucky = (
        "A run of luck drives the estimate away until no distribution is left.",
        partial(_unlucky_run, set_name=set_name),
    )
    return [
        *_empty_sets("upper_occupancy", any_policy, set_name),
        *_empty_sets("mirror_step", any_step, set_name),
        Recipe("mirror_step", f"{set_name}-forced-mass", *forced, [TINY, _SIZE], strict=True, error="invalid_input"),
        Recipe("replay", f"{set_name}-empty", *unlucky, [Size()], fresh=0, strict=True, error="empty_confidence_set"),
    ]


RECIPES = [
    *(recipe for set_name in CONVEX_SETS for recipe in _for_set(set_name)),
    *(recipe for rule in _RULES for recipe in _invalid(*rule)),
]
