"""Misreadings of Algorithm 1 as a whole: its start, the order of its lines, and what it carries between episodes."""

from dataclasses import replace

import numpy as np

from checks.misreadings.misreading import Misreading, Version, iterate_of
from reference.algorithm import Knowledge, Learner
from reference.arrays import Matrix
from reference.regression import Regression, regress_on_imaginary_state
from reference.variants.estimator import regress_on_every_state


def _start_from_equation3(learner: Learner) -> Knowledge:
    ellipsoids = [learner.ellipsoid(r.estimate(), r.gram) for r in learner.knowledge.regressions]
    return replace(learner.knowledge, transitions=learner.parts.transition_set(learner.features, ellipsoids))


def _start_from_identity(learner: Learner) -> Knowledge:
    regressions = [Regression.without_data(phi.shape[-1], 1.0) for phi in learner.features]
    return replace(learner.knowledge, regressions=regressions)


def _unless_certain(regression: Regression, candidates: Matrix, imaginary: int, arrived: int) -> Regression:
    return regress_on_imaginary_state(regression, candidates, imaginary, arrived) if len(candidates) > 1 else regression


def _last_sample_only(regression: Regression, candidates: Matrix, imaginary: int, arrived: int) -> Regression:
    return regress_on_imaginary_state(replace(regression, moment=0 * regression.moment), candidates, imaginary, arrived)


# fmt: off
MISREADINGS = [
    Misreading("first-set-from-ellipsoids", "𝒫_1 comes from Eq. (3), but line 2 makes it all kernels",
               Version(start=_start_from_equation3)),
    Misreading("identity-start", "M_0 = I, not λI", Version(start=_start_from_identity)),
    Misreading("rates-swapped", "η and γ are swapped",
               Version(parameters=lambda given: replace(given, eta=given.gamma, gamma=given.eta))),
    Misreading("gamma-is-eta", "γ is set to η, as in Theorem 1, whatever is asked",
               Version(parameters=lambda given: replace(given, gamma=given.eta))),
    Misreading("true-next-state", "lines 8 and 9 regress on the state that came true, with the target 1",
               Version(estimator=lambda known, phi, imaginary, arrived: known.with_sample(phi[arrived], 1))),
    Misreading("true-state-regressor", "lines 8 and 9 take φ at the true next state, not at the imaginary one",
               Version(estimator=lambda known, phi, guess, real: known.with_sample(phi[real], guess == real))),
    Misreading("target-always-one", "line 9 lacks the indicator",
               Version(estimator=lambda known, phi, imaginary, arrived: known.with_sample(phi[imaginary], 1))),
    Misreading("every-next-state", "lines 8 and 9 regress on every next state, which Section 4.1 sets aside",
               Version(estimator=regress_on_every_state)),
    Misreading("last-layer-not-regressed", "a step with one possible successor, such as the last, is not regressed",
               Version(estimator=_unless_certain)),
    Misreading("moment-overwritten", "line 9 overwrites b, and does not add to it",
               Version(estimator=_last_sample_only)),
    Misreading("early-set", "line 12 uses 𝒫_{k+1} in place of 𝒫_k",
               Version(line12_set=lambda update: update.after.transitions)),
    Misreading("iterate-for-bound", "line 12 takes q̂_k for u_k",
               Version(line13_bounds=lambda update, u: iterate_of(update.before))),
    Misreading("stale-set", "line 15 uses 𝒫_k in place of 𝒫_{k+1}",
               Version(line15_set=lambda update: update.before.transitions)),
    Misreading("iterate-forgotten", "line 15 starts from q̂_1 in every episode",
               Version(line15_start=lambda update: [np.full_like(x, 1 / x.size) for x in update.before.log_q])),
    Misreading("policy-never-updated", "line 16 is missing, so π_1 is played throughout",
               Version(line16_policy=lambda update, policy: update.before.policy)),
]
# fmt: on
