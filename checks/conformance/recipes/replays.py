"""Cases for whole episodes, which test the order of Algorithm 1's lines and the state that it carries."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from checks.conformance.case import Size
from checks.conformance.recipes.ingredients import (
    FAIR_CONDITION,
    Family,
    between,
    dense_family,
    draw_mdp,
    lopsided_family,
)
from checks.conformance.recipes.programs import CONVEX_SETS, FAIR_MASS, VISIBLE
from checks.conformance.recipes.recipe import BOTTLENECK, CUBE, EDGES, LONG, TINY, TWO_STEPS, Input, Recipe
from checks.entries import largest_difference
from checks.protocol.formulas import next_occupancy
from checks.protocol.trace import TraceHeader
from reference.algorithm import Update
from reference.errors import EmptyConfidenceSet
from reference.instances.families import kernel_mixture, random_loss, sparse_mixture, tabular
from reference.interaction import sample_trajectory
from reference.layered_mdp import uniform_policy
from reference.parameters import Parameters
from reference.trajectory import Trajectory

Range = tuple[float, float]

FAIR_ENTRY = 1e-4  # the next policy is read off q, so each entry must stay well above a conic solver's error


@dataclass(frozen=True)
class Run:
    """How a run is drawn. If the `set_moves`, projecting on 𝒫_k must differ from 𝒫_{k+1} after episode 1 too."""

    family: Family = dense_family
    ridge: Range = (0.3, 6)
    eta: Range = (0.1, 0.4)
    gamma: Range = (0.15, 0.5)
    largest_loss: float = 1.0
    set_moves: bool = False
    fair: bool = True


def _replay(size: Size, rng: Generator, *, set_name: str, run: Run) -> Input | None:
    mdp = draw_mdp(run.family, size, rng)
    norm_bound = round(mdp.norm_bound * rng.uniform(1.05, 1.2), 2)
    eta, gamma, ridge = (between(*limits, rng) for limits in (run.eta, run.gamma, run.ridge))
    header = TraceHeader(mdp.features, set_name, Parameters(eta, gamma, norm_bound, ridge, between(0.15, 0.8, rng)))
    trajectories = []
    for _ in range(size.count):
        loss = [
            (1.4 * x - 0.2).clip(0, run.largest_loss).round(2) for x in random_loss(mdp.shape, rng)
        ]  # with both ends
        trajectories.append(sample_trajectory(mdp.kernel, uniform_policy(mdp.shape), loss, rng))
    return header.fields() | {"episodes": trajectories} if _suits(header, trajectories, run) else None


def _suits(header: TraceHeader, trajectories: list[Trajectory], run: Run) -> bool:
    learner = header.learner()
    try:
        updates = [learner.observe(trajectory) for trajectory in trajectories]
    except EmptyConfidenceSet:
        return False
    if run.fair and not all(map(_is_fair, updates)):
        return False
    return not run.set_moves or any(_set_moves(update, header.parameters.eta) for update in updates[1:])


def _is_fair(update: Update) -> bool:
    q = [np.exp(layer) for layer in update.after.log_q]
    roomy = all(layer.min() >= FAIR_ENTRY and layer.sum(axis=1).min() >= FAIR_MASS for layer in q)
    return roomy and all(np.linalg.cond(ellipsoid.gram) <= FAIR_CONDITION for ellipsoid in update.ellipsoids)


def _set_moves(update: Update, eta: float) -> bool:
    before, after = ([np.exp(layer) for layer in known.log_q] for known in (update.before, update.after))
    stale = next_occupancy(before, update.loss_estimate, eta, update.before.transitions)
    return largest_difference(stale, after) >= VISIBLE


def _for_each_set(name: str, reason: str, run: Run, sizes: list[Size], fresh: int = 0) -> list[Recipe]:
    builds = {set_name: partial(_replay, set_name=set_name, run=run) for set_name in CONVEX_SETS}
    return [Recipe("replay", f"{s}-{name}", reason, build, sizes, fresh, not run.fair) for s, build in builds.items()]


def _lasting(episodes: int, *sizes: Size) -> list[Size]:
    return [replace(size, count=episodes) for size in sizes]


_UNEVEN = Size((1, 3, 2, 1), 4, 5)

# fmt: off
RECIPES = [
    *_for_each_set("edges", "H = 1, A = 1, d = 1, and a layer of one state.", Run(), _lasting(4, *EDGES)),
    *_for_each_set("generic", "λ, B and δ are not the usual ones, and η ≠ γ.",
                   Run(), _lasting(6, TINY, _UNEVEN, CUBE), fresh=1),
    *_for_each_set("moving-set", "The sets bind and move, so 𝒫_k and 𝒫_{k+1} give different u and q.",
                   Run(lopsided_family, ridge=(0.4, 1.5), set_moves=True), _lasting(14, TWO_STEPS, TINY), fresh=1),
    *_for_each_set("no-losses", "Every loss is 0, yet the regression goes on and the set moves q̂.",
                   Run(lopsided_family, ridge=(0.4, 1.5), largest_loss=0), _lasting(6, TINY)),
    *_for_each_set("tight", "A large λ makes the ellipsoid bind from the first episode on.",
                   Run(kernel_mixture, ridge=(40, 300)), _lasting(8, TINY, BOTTLENECK), fresh=1),
    *_for_each_set("small-ridge", "λ is far below 1, so the first samples change M and the imaginary state most.",
                   Run(ridge=(0.01, 0.05)), _lasting(8, Size((1, 4, 1), 2, 3))),
    *_for_each_set("ties", "One-hot features tie in line 6, and any choice among them is right.",
                   Run(tabular), _lasting(8, TINY)),
    *_for_each_set("sparse", "Features with zeros.", Run(sparse_mixture), _lasting(8, TINY)),
    *_for_each_set("long-horizon", "H = 12.", Run(ridge=(2, 12)), _lasting(3, LONG)),
    *_for_each_set("many-episodes", "140 episodes, in which the data tighten the set and none may be forgotten.",
                   Run(lopsided_family, ridge=(0.4, 0.9), eta=(0.04, 0.1)), _lasting(140, TWO_STEPS)),
    *_for_each_set("tiny", "η is large and γ small, so entries of q fall below 1e-20 and must keep their digits.",
                   Run(eta=(0.5, 1), gamma=(0.03, 0.05), fair=False), _lasting(12, TWO_STEPS, TINY), fresh=1),
]
# fmt: on
