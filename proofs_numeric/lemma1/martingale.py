"""The heart of Lemma 1: a supermartingale W that starts at 1, and exceeds H/δ once θ* leaves the ellipsoid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import log

import numpy as np
from scipy.special import logsumexp

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.lemma1.coins import on_coins
from proofs_numeric.lemma1.mistakes import NO_BIAS_TERM, NO_DETERMINANT, TRUE_STATE
from proofs_numeric.lemma1.players import Trial
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.verdicts import Comparison, at_most, in_every_trial
from reference.algorithm import PAPER, Parts
from reference.arrays import Matrix, Vector
from reference.ellipsoid import information_gain
from reference.regression import Regression
from reference.variants.estimator import regress_on_every_state

FULL_VECTOR = replace(PAPER, estimator=regress_on_every_state)
# ln W is a difference of terms as large as K/λ ≤ 1e6, each good to a few units of rounding.
CANCELLATION = 1e-8


@dataclass(frozen=True)
class Mixture:
    """ln W = (‖θ_k − θ*‖²_M − λ‖θ*‖²) / (2σ²) − ½ ln(det M / λ^d), for noise that is σ-sub-Gaussian."""

    variance: float = 1 / 4
    determinant_weight: float = 1 / 2

    def log_value(self, squared_distance: float, squared_norm: float, gram: Matrix, ridge: float) -> float:
        excess = squared_distance - ridge * squared_norm
        return excess / (2 * self.variance) - self.determinant_weight * information_gain(gram, ridge)

    def log_at(self, regression: Regression, theta: Vector, ridge: float) -> float:
        error = regression.estimate() - theta
        return self.log_value(float(error @ regression.gram @ error), float(theta @ theta), regression.gram, ridge)


BERNOULLI = Mixture()
ONE_HOT = Mixture(variance=1 / 2)


def uniform_trials(context: Context, parts: Parts | None) -> Iterator[Trial]:
    count, episodes = context.pick((10, 25), (40, 60))
    return (replace(Trial.varied(context, index, episodes, parts), behaviour="uniform play") for index in range(count))


def supermartingale(context: Context, mixture: Mixture = BERNOULLI, parts: Parts | None = None) -> Outcome:
    found = [made for trial in uniform_trials(context, parts) for made in _steps(trial, mixture, context.rng)]
    detail = f"The expectation is summed over all successors, at each step of runs on {context.subject}."
    return in_every_trial(found, detail, CANCELLATION)


def _steps(trial: Trial, mixture: Mixture, rng: np.random.Generator) -> Iterator[Comparison]:
    mdp = trial.mdp
    for episode in trial.play(rng):
        for h, pair in enumerate(episode.trajectory.pairs):
            before, row = episode.update.before[h], mdp.kernel[h][pair]
            update = partial(trial.parts.estimator, before, mdp.features[h][pair], episode.update.imaginary[h])
            log_w = partial(mixture.log_at, theta=mdp.theta[h], ridge=trial.ridge)
            possible = np.flatnonzero(row > 0)
            log_growth = logsumexp([log_w(update(int(s))) for s in possible], b=row[possible]) - log_w(before)
            growth = np.exp(min(log_growth, log(np.finfo(float).max) - 1))
            yield at_most(growth, 1, f"{trial}, episode {episode.number}, layer {h}")


def radius_suffices(context: Context, parts: Parts | None = None) -> Outcome:
    found = []
    for trial in uniform_trials(context, parts):
        given, horizon = trial.parameters, trial.mdp.shape.horizon
        for episode in trial.play(context.rng):
            for h, c in enumerate(episode.update.ellipsoids):
                on_boundary = BERNOULLI.log_value(c.radius**2, given.norm_bound**2, c.gram, given.ridge)
                where = f"{trial}, episode {episode.number}, layer {h}"
                found.append(at_most(log(horizon / given.delta), on_boundary, where))
    return in_every_trial(found, f"Each ellipsoid of runs on {context.subject}, λ from 1e-4 to 10.", CANCELLATION)


link = partial(Claim, origin=Origin.RECONSTRUCTED, method=Method.RANDOMIZED, expected=Verdict.HOLDS, customisable=True)

CLAIMS = [
    link(
        id="lemma1.supermartingale",
        title="The mixture supermartingale",
        paper="Lemma 1",
        statement=r"With $G_k = \ln(\det M_k / \lambda^d)$, the process "
        r"$$W_k = \exp(2 \|\theta_k - \theta^*\|_{M_k}^2 - 2\lambda \|\theta^*\|^2 - G_k/2)$$ "
        r"starts at 1 and has $\mathbb{E}[W_k \mid \text{past}, s_h, a_h] / W_{k-1} \le 1$.",
        check=supermartingale,
        controls=[
            Control("W without the determinant", partial(supermartingale, mixture=Mixture(determinant_weight=0))),
            Control("3 in place of 2 in the exponent", partial(supermartingale, mixture=Mixture(variance=1 / 6))),
            Control("regression on the true next state", partial(supermartingale, parts=TRUE_STATE)),
        ],
        rests_on=["lemma1.centred_noise", "lemma1.bernoulli_noise", "lemma1.determinant"],
    ),
    link(
        id="lemma1.radius",
        title="β is large enough for Ville's inequality",
        paper="Lemma 1",
        statement=r"If $\theta^*$ lies outside the ellipsoid, then $W_k > H/\delta$, because "
        r"$$\ln(H/\delta) \le 2\beta^2 - 2\lambda B^2 - G_k/2.$$ By Ville's inequality, the chance that this ever "
        r"happens in a given layer is at most $\delta/H$.",
        check=radius_suffices,
        controls=[
            Control("β without B√λ", partial(radius_suffices, parts=NO_BIAS_TERM)),
            Control(
                "β without the determinant, on 8 coins", on_coins(partial(radius_suffices, parts=NO_DETERMINANT), 8)
            ),
        ],
        rests_on=["lemma1.supermartingale"],
    ),
    link(
        id="lemma1.full_vector_martingale",
        title="Regression on all successors has one too",
        paper="Section 4.1",
        statement=r"The main text sets regression on all successors aside because its noise is dependent. But "
        r"$\langle v, \delta_{s'} \rangle$ ranges over at most $\sqrt{2} \|v\|$, so with that regression's own $M_k$, "
        r"$$\exp(\|\theta_k - \theta^*\|_{M_k}^2 - \lambda \|\theta^*\|^2 - G_k/2)$$ is a supermartingale.",
        check=partial(supermartingale, mixture=ONE_HOT, parts=FULL_VECTOR),
        controls=[Control("the imaginary state's constant, 2", partial(supermartingale, parts=FULL_VECTOR))],
        rests_on=["lemma1.determinant"],
    ),
]
