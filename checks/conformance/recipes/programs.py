"""Cases for the two optimisations, Comp-UOB and the mirror step, over the convex readings of Eq. (3).

Most random ellipsoids are so wide that nothing binds, and then any code passes. So these recipes set the width, and
keep a draw only if the reference shows that the constraints which they are about do decide the answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from checks.conformance.case import Size
from checks.conformance.recipes.ingredients import (
    FAIR_CONDITION,
    ILL_CONDITIONED,
    ORDINARY_CONDITION,
    Family,
    between,
    dead_end_family,
    dense_family,
    draw_mdp,
    dyadic_family,
    ellipsoids_around,
    normalised,
    random_masses,
    redundant_family,
    spread,
    thinned,
)
from checks.conformance.recipes.recipe import (
    BOTTLENECK,
    CUBE,
    EDGES,
    LARGE,
    ORDINARY,
    TINY,
    TWO_STEPS,
    Input,
    Recipe,
    ordinary_size,
)
from checks.entries import largest_difference
from checks.protocol.formulas import named_set
from checks.tolerances import MIRROR_STEP
from reference.arrays import Features, Kernel, Layered
from reference.ellipsoid import Ellipsoid
from reference.errors import InvalidInput
from reference.instances.families import random_policy, sparse_mixture, tabular
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP
from reference.mirror_descent import mirror_step
from reference.occupancy import log_occupancy, occupancy_measure
from reference.transition_set import LARGEST
from reference.upper_occupancy import upper_occupancy

CONVEX_SETS = ("rectangular", "interval")
NARROW, MEDIUM, LOOSE = 0.5, 2.0, 25.0  # widths: see `ellipsoids_around`
VISIBLE = 10 * MIRROR_STEP  # a change that no tolerance hides
FAIR_MASS = 1e-3  # a state with less is as good as unreachable, to a conic solver
ON_FACE = 1e-9
LEAST_NORMAL = 1e-290  # below it, float64 soon loses relative accuracy

Data = Callable[[LinearMixtureMDP, Generator], Input]


@dataclass(frozen=True)
class Setting:
    """How the confidence set of a case is drawn, and what must bind in it."""

    width: float = MEDIUM
    family: Family = dense_family
    condition: float = ORDINARY_CONDITION
    ellipsoid_binds: bool = False
    face_binds: bool = False


def confidence_set(mdp: LinearMixtureMDP, setting: Setting, set_name: str, rng: Generator) -> Input:
    """With the width 0, each ellipsoid is the point θ*."""
    ellipsoids = ellipsoids_around(mdp, setting.width or NARROW, rng, setting.condition)
    if setting.width == 0:
        ellipsoids = [Ellipsoid(theta, c.gram, 0.0) for theta, c in zip(mdp.theta, ellipsoids, strict=True)]
    return {"features": mdp.features, "ellipsoids": ellipsoids, "set": set_name}


def any_policy(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    return {"policy": random_policy(mdp.shape, rng)}


def any_step(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    """Half of the time, ℓ̂ has one entry a layer, as in Algorithm 1."""
    eta, one_pair = between(0.05, 3, rng), rng.random() < 0.5
    estimate = [rng.uniform(0.2, 1.5, table) / eta for table in mdp.shape.tables]
    if one_pair:
        estimate = [layer * (layer == layer.max()) for layer in estimate]
    return {"q": random_masses(mdp.shape, rng), "loss_estimate": estimate, "eta": eta}


def _policy_with_zeros(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    return {"policy": thinned(random_policy(mdp.shape, rng), rng)}


def _skewed_policy(mdp: LinearMixtureMDP, rng: Generator, orders: float) -> Input:
    return {"policy": normalised(spread(random_policy(mdp.shape, rng), orders, rng))}


def _feasible_start(mdp: LinearMixtureMDP, rng: Generator, loss: float) -> Input:
    step = any_step(mdp, rng)
    q = occupancy_measure(mdp.kernel, normalised(step["q"]))
    return step | {"q": q, "loss_estimate": [loss * layer for layer in step["loss_estimate"]]}


def _no_step(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    return any_step(mdp, rng) | {"loss_estimate": [np.zeros(table) for table in mdp.shape.tables]}


def _neglected_state(mdp: LinearMixtureMDP, rng: Generator, orders: float) -> Input:
    step = any_step(mdp, rng)
    step["q"][1][0] = 10 ** -(orders + rng.uniform(-0.7, 0.7, mdp.shape.actions))
    return step | {"q": normalised(step["q"], None)}


def _punished_state(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    step = any_step(mdp, rng)
    step["loss_estimate"][1][0] = rng.uniform(4.5, 7, mdp.shape.actions) / step["eta"]
    return step


def _tiny_masses(mdp: LinearMixtureMDP, rng: Generator, orders: float) -> Input:
    step = any_step(mdp, rng)
    return step | {"q": normalised(spread(step["q"], orders, rng), None)}


def _huge_step(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    step = any_step(mdp, rng)
    return step | {"loss_estimate": [rng.uniform(750, 800, table) / step["eta"] for table in mdp.shape.tables]}


def _masses_with_zeros(mdp: LinearMixtureMDP, rng: Generator) -> Input:
    step = any_step(mdp, rng)
    return step | {"q": normalised(thinned(step["q"], rng), None)}


def _same_features(shape: Shape, dimension: int, rng: Generator) -> LinearMixtureMDP:
    return dense_family(shape, dimension, default_rng(0))


def _solve(given: Input, inflation: float = 1.0) -> tuple[Layered, Sequence[Kernel]]:
    """The reference's answer with every radius inflated, and the kernels that attain it."""
    ellipsoids = [replace(c, radius=inflation * c.radius) for c in given["ellipsoids"]]
    transitions = named_set(given["set"], given["features"], ellipsoids)
    if policy := given.get("policy"):
        targets = [(h, s) for h, layer in enumerate(policy) for s in range(len(layer))]
        kernels = [transitions.extreme_reach(policy, h, s, LARGEST).kernel for h, s in targets]
        return upper_occupancy(policy, transitions), kernels
    projection = mirror_step(log_occupancy(given["q"]), given["loss_estimate"], given["eta"], transitions)
    return [np.exp(layer) for layer in projection.log_q], [projection.kernel]


def _touches_a_face(kernel: Kernel, features: Features) -> bool:
    return any(((p < ON_FACE) & phi.any(axis=-1)).any() for p, phi in zip(kernel, features, strict=False))


def _program(size: Size, rng: Generator, *, set_name: str, setting: Setting, data: Data, strict: bool) -> Input | None:
    mdp = draw_mdp(setting.family, size, rng)
    given = confidence_set(mdp, setting, set_name, rng) | data(mdp, rng)
    try:
        answer, kernels = _solve(given)
    except InvalidInput:  # the set forces mass on a zero of q, which has a recipe of its own
        return None
    if any(((layer > 0) & (layer < LEAST_NORMAL)).any() for layer in answer):
        return None
    if not strict and "q" in given and min(layer.sum(axis=1).min() for layer in answer) < FAIR_MASS:
        return None
    if setting.face_binds and not any(_touches_a_face(kernel, mdp.features) for kernel in kernels):
        return None
    if setting.ellipsoid_binds and largest_difference(answer, _solve(given, inflation=1.25)[0]) < VISIBLE:
        return None
    return given


def _for_each_set(
    op: str, name: str, reason: str, setting: Setting, sizes: Sequence[Size], data: Data | None = None, **more: Any
) -> list[Recipe]:
    data = data or (any_policy if op == "upper_occupancy" else any_step)
    build = partial(_program, setting=setting, data=data, strict=more.get("strict", False))
    return [Recipe(op, f"{s}-{name}", reason, partial(build, set_name=s), sizes, **more) for s in CONVEX_SETS]


_FEW = (TWO_STEPS, TINY, Size((1, 3, 2, 1), 2, 4))
_THREE_SUCCESSORS = (Size((1, 3, 1), 2, 3), Size((1, 4, 3, 1), 2, 3), CUBE, Size((1, 5, 3, 1), 3, 6))
_BINDING = Setting(NARROW, ellipsoid_binds=True)
_FACES = "The ellipsoid is wide, and p ≥ 0 decides the answer.", Setting(LOOSE, face_binds=True), _THREE_SUCCESSORS[:3]


def _common_recipes(op: str) -> list[Recipe]:
    """The sets that both programs are tried on."""
    recipes = partial(_for_each_set, op)
    # fmt: off
    return [
        *recipes("ellipsoid", "A narrow ellipsoid decides the answer.", _BINDING, ORDINARY, any_size=ordinary_size),
        *recipes("both", "The ellipsoid and p ≥ 0 bind together, so clipping one's answer to the other is wrong.",
                 Setting(ellipsoid_binds=True, face_binds=True), _THREE_SUCCESSORS, fresh=2),
        *recipes("edges", "H = 1, A = 1, d = 1, and a layer of one state.", Setting(NARROW), EDGES),
        *recipes("large", "Eleven actions, twelve steps, or eleven states in a layer.", _BINDING, LARGE, fresh=0),
        *recipes("sparse", "Features with zeros, and rows with one successor.",
                 Setting(NARROW, sparse_mixture), (TINY, BOTTLENECK, CUBE)),
        *recipes("one-hot", "A tabular MDP: d is 18, and each row has coordinates of its own.",
                 Setting(1.0, tabular, ellipsoid_binds=True), [Size((1, 3, 2, 1), 3)], fresh=0),
        *recipes("large-d", "d = 33, far more than a row has entries.",
                 _BINDING, [Size((1, 3, 1), 2, 33)], fresh=0),
        *recipes("collinear", "One feature repeats another and one is 0.",
                 replace(_BINDING, family=redundant_family), _FEW[1:], fresh=0),
        *recipes("flat", "M has the largest condition number that is fair, 1e3.",
                 replace(_BINDING, condition=0.99 * FAIR_CONDITION), _FEW[1:], fresh=0),
        *recipes("same-features", "The same features with other ellipsoids: nothing else may be cached with them.",
                 replace(_BINDING, family=_same_features), [TINY, TINY], fresh=0),
        *recipes("ill-conditioned", "M has the condition number 1e6.",
                 Setting(condition=ILL_CONDITIONED), _FEW, strict=True),
        *recipes("one-point", "β = 0, so the set is one kernel.",
                 Setting(0, dyadic_family), _FEW[1:], strict=True),
        *recipes("no-interior", "Two faces are opposed, so no member of the set is strictly positive.",
                 Setting(MEDIUM, dyadic_family), _THREE_SUCCESSORS[:2], strict=True),
        *recipes("unreachable", "No member of the set reaches some states, so they get exactly 0.",
                 Setting(NARROW, dead_end_family), _THREE_SUCCESSORS[:3], strict=op == "mirror_step"),
    ]
    # fmt: on


_bounds, _steps = partial(_for_each_set, "upper_occupancy"), partial(_for_each_set, "mirror_step")

# fmt: off
RECIPES = [
    *_common_recipes("upper_occupancy"),
    *_bounds("faces", *_FACES),
    *_bounds("zeros", "The policy never takes some actions.", Setting(), _FEW, _policy_with_zeros),
    *_bounds("skewed", "The policy has entries down to 1e-5, which a floor on u would change.",
             Setting(), _FEW, partial(_skewed_policy, orders=5)),
    *_bounds("narrow", "The set is as narrow as after a million episodes.", Setting(0.005), _FEW[1:]),
    *_bounds("tiny", "The policy has entries down to 1e-60.",
             Setting(), _FEW, partial(_skewed_policy, orders=60), strict=True),
    *_common_recipes("mirror_step"),
    _steps("faces", *_FACES)[0],  # intervals this wide allow every kernel
    *_steps("wide", "The set is as wide as in the first episodes.", Setting(LOOSE), _FEW[1:]),
    *_steps("feasible-start", "q is a true occupancy measure, so only the loss moves it.",
            _BINDING, _FEW, partial(_feasible_start, loss=2)),
    *_steps("no-loss", "q is in the set and ℓ̂ = 0, so q must come back unchanged.",
            Setting(), _FEW[1:], partial(_feasible_start, loss=0)),
    # With q̃ near 1e-5, Clarabel on kl_div(q, q̃) already errs by 2e-3, so default cases stop well short of that.
    *_steps("small-q", "The set forces mass on a state where q is near 3e-4, so a floor on q changes its policy.",
            Setting(NARROW), _FEW, partial(_neglected_state, orders=3.5)),
    *_steps("smaller-q", "The set forces mass on a state where q is near 3e-7.",
            Setting(NARROW), _FEW[:2], partial(_neglected_state, orders=6.5), fresh=0, strict=True),
    *_steps("projection-only", "ℓ̂ = 0, but q is outside the set and must still be projected.",
            _BINDING, _FEW[1:], _no_step, fresh=0),
    *_steps("large-step", "ηℓ̂ is near 6 at a state that cannot be avoided, so clipping it changes the policy.",
            Setting(NARROW), _FEW[:2], _punished_state),
    *_steps("tiny", "q spans 17 powers of ten, and every entry is held to its own size.",
            Setting(), _FEW, partial(_tiny_masses, orders=17), strict=True),
    *_steps("minute", "q spans 100 powers of ten.", Setting(), _FEW, partial(_tiny_masses, orders=100), strict=True),
    *_steps("underflow", "exp(−ηℓ̂) underflows everywhere, though the answer does not.",
            Setting(NARROW), _FEW[:2], _huge_step, strict=True),
    *_steps("zeros", "A zero in q stays zero.", Setting(), _FEW, _masses_with_zeros, strict=True),
]
# fmt: on
