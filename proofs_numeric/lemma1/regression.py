"""Lines 6 to 10 of the running algorithm, against a least-squares solver and the definition of the norm."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import sqrt

import numpy as np

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.lemma1.mistakes import LONGEST_FEATURE, TRUE_STATE
from proofs_numeric.lemma1.players import Trial
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.verdicts import Comparison, at_most, equal, in_every_trial
from reference.algorithm import PAPER, Parts
from reference.rowwise_sets import all_kernels
from reference.variants.estimator import regress_on_every_state

# The normal equations lose as many digits as M's condition number has, which is up to K/λ = 1e6 here.
NORMAL_EQUATIONS = 1e-8


def learner_trials(context: Context, parts: Parts | None) -> Iterator[Trial]:
    """Algorithm 1 itself. Its set stays 𝒫_1, so that a wrong regression cannot end the run by emptying the set."""
    count, episodes = context.pick((5, 12), (40, 60))
    parts = replace(parts or context.parts, transition_set=lambda features, ellipsoids: all_kernels(features))
    return (replace(Trial.varied(context, index, episodes, parts), behaviour="Algorithm 1") for index in range(count))


def most_uncertain(context: Context, parts: Parts | None = None) -> Outcome:
    found = []
    for trial in learner_trials(context, parts):
        for episode in trial.play(context.rng):
            for h, pair in enumerate(episode.trajectory.pairs):
                phi, inverse = trial.mdp.features[h][pair], np.linalg.inv(episode.update.before[h].gram)
                squares = np.einsum("si,ij,sj->s", phi, inverse, phi)
                where = f"{trial}, episode {episode.number}, layer {h}"
                found.append(at_most(squares, squares[episode.update.imaginary[h]], where))
    return in_every_trial(found, f"Every step of Algorithm 1 on {context.subject}.", NORMAL_EQUATIONS)


def least_squares(context: Context, parts: Parts | None = None) -> Outcome:
    found = [made for trial in learner_trials(context, parts) for made in _against_lstsq(trial, context.rng)]
    return in_every_trial(found, f"Algorithm 1 on {context.subject}, against LAPACK's solver.", NORMAL_EQUATIONS)


def _against_lstsq(trial: Trial, rng: np.random.Generator) -> Iterator[Comparison]:
    episodes, dimension = list(trial.play(rng)), trial.mdp.dimension
    for h, (phi, ellipsoid) in enumerate(zip(trial.mdp.features, episodes[-1].update.ellipsoids, strict=True)):
        regressors = [phi[episode.trajectory.pairs[h]][episode.update.imaginary[h]] for episode in episodes]
        targets = [episode.trajectory.states[h + 1] == episode.update.imaginary[h] for episode in episodes]
        design = np.vstack([regressors, sqrt(trial.ridge) * np.eye(dimension)])  # the penalty, as d more samples
        solution = np.linalg.lstsq(design, np.append(targets, np.zeros(dimension)))[0]
        yield equal(ellipsoid.center, solution, f"{trial}, θ of layer {h}")
        yield equal(ellipsoid.gram, design.T @ design, f"{trial}, M of layer {h}")


CLAIMS = [
    Claim(
        id="lemma1.imaginary_state",
        title="The imaginary state is the most uncertain",
        paper="Eq. (2), line 6",
        statement=r"In each step, for every state $s$ of the next layer, $$\|\phi(s|s_h,a_h)\|^2_{M_{k-1,h}^{-1}} "
        r"\le \|\phi(s'_{h+1}|s_h,a_h)\|^2_{M_{k-1,h}^{-1}}.$$",
        origin=Origin.PRINTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=most_uncertain,
        controls=[Control("the Euclidean norm in Eq. (2)", partial(most_uncertain, parts=LONGEST_FEATURE))],
        customisable=True,
    ),
    Claim(
        id="lemma1.least_squares",
        title="The learner solves the regression",
        paper="Section 4.1, lines 4, 8, 9, 10 and 11",
        statement=r"With $\phi_i$ the feature of episode $i$'s imaginary state, and $y_i$ the indicator that this "
        r"state came true, the learner holds $M_{k,h} = \lambda I + \sum_i \phi_i \phi_i^\top$ and "
        r"$$\theta_{k,h} = \operatorname{argmin}_\theta \sum_{i=1}^k (\langle \phi_i, \theta \rangle - y_i)^2 "
        r"+ \lambda \|\theta\|_2^2.$$",
        origin=Origin.PRINTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=least_squares,
        controls=[
            Control("regression on the true next state", partial(least_squares, parts=TRUE_STATE)),
            Control(
                "regression on all successors, which no test of coverage can detect",
                partial(least_squares, parts=replace(PAPER, estimator=regress_on_every_state)),
            ),
        ],
        rests_on=["lemma1.closed_form"],
        customisable=True,
    ),
]
