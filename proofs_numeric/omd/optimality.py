"""The reference's mirror step is the minimiser of Eq. (4), and has the property that the regret analysis uses."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from checks.certificates.floats import certify_float_mirror_step
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.situations import Situation, on_convex_sets
from proofs_numeric.verdicts import at_most, in_every_trial
from reference.arrays import Array, Loss
from reference.mirror_descent import divergence, mirror_step, unconstrained_step
from reference.occupancy import occupancy_measure
from reference.rowwise_sets import BoxSet, RowwiseSet
from reference.transition_set import Projection, TransitionSet
from reference.values import action_value, best_policy

Step: TypeAlias = Callable[[Situation, TransitionSet], Projection]
SOLVER_ERROR = 1e-7  # what the solver promises of ln q where complementarity is not strict
LARGEST_GAP = 1e-8  # the certificate allows each probability a slack of 1e-12, which alone opens a gap of 1e-11 or more


def the_step(situation: Situation, transitions: TransitionSet) -> Projection:
    return mirror_step(situation.log_q, situation.loss_estimate, situation.eta, transitions)


def under_one_kernel(situation: Situation, transitions: TransitionSet) -> Projection:
    """Wrong: a member of Δ(𝒫), but the best only for one P ∈ 𝒫."""
    return the_step(situation, BoxSet(situation.mdp.kernel, situation.mdp.kernel))


def check_optimal(context: Context, step: Step = the_step) -> Outcome:
    found, distance = [], 0.0
    for situation, reading, transitions in on_convex_sets(context, context.pick(12, 120)):
        program = (situation.mdp.features, situation.ellipsoids, reading)
        given = (situation.log_q, situation.loss_estimate, situation.eta)
        certificate = certify_float_mirror_step(*program, *given, step(situation, transitions))
        found.append(at_most(float(certificate.gap), LARGEST_GAP, f"{situation.name}, {reading}, the duality gap"))
        distance = max(distance, float(certificate.distance))
    outcome = in_every_trial(found, "Random ellipsoids that bind. Each gap is bounded in ball arithmetic.", tolerance=0)
    return replace(outcome, figures={"certified ℓ₁ distance to the minimiser, at most": distance})


def check_pythagorean(context: Context, step: Step = the_step) -> Outcome:
    """By the three-point identity the slack is linear in the comparator, so the worst one can be computed."""
    found = []
    for situation, reading, transitions in on_convex_sets(context, context.pick(40, 400)):
        log_target = unconstrained_step(situation.log_q, situation.loss_estimate, situation.eta)
        log_q = step(situation, transitions).log_q
        slope = [np.where(np.isfinite(x), x - y, 0) for x, y in zip(log_q, log_target, strict=True)]
        worst = _cheapest_occupancy(slope, transitions)
        q, target = ([np.exp(layer) for layer in tables] for tables in (log_q, log_target))
        detour = divergence(worst, q) + divergence(q, target)
        found.append(at_most(detour, divergence(worst, target), f"{situation.name}, {reading}"))
    return in_every_trial(found, "Random ellipsoids that bind, against the worst comparator in Δ(𝒫).", SOLVER_ERROR)


def _cheapest_occupancy(cost: Loss, transitions: RowwiseSet) -> list[Array]:
    """argmin_{q ∈ Δ(𝒫)} ⟨q, cost⟩, by backward induction over rows and actions together."""
    kernel: list[Array] = []
    value = np.zeros(1)
    for h in reversed(range(len(cost))):
        kernel.insert(0, transitions.best_rows(h, -value))
        value = action_value(cost[h], kernel[0], value).min(axis=1)
    return occupancy_measure(kernel, best_policy(kernel, cost))
