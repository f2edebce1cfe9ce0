"""Lemma 1's conclusion: how often θ* ever leaves the ellipsoid, for the paper's choices and for variants."""

from dataclasses import replace
from functools import partial
from itertools import chain
from math import inf

import numpy as np

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context, Simulation
from proofs_numeric.lemma1.coins import fair_coins
from proofs_numeric.lemma1.martingale import FULL_VECTOR
from proofs_numeric.lemma1.mistakes import NO_BIAS_TERM, NO_DETERMINANT, TRUE_STATE
from proofs_numeric.lemma1.players import Trial
from proofs_numeric.outcome import Outcome, Plot, Series, Verdict
from proofs_numeric.verdicts import failure_rate
from reference.algorithm import PAPER, Parts
from reference.errors import EmptyConfidenceSet
from reference.parameters import DEFAULT_DELTA
from reference.variants.radius import sharper_radius

SHARPER = replace(PAPER, radius=sharper_radius)
EPISODES = (40, 150)  # in the quick and the full profile
LEARNER_SHARE = 4  # an episode of Algorithm 1 costs that many of the regression alone, so it plays fewer
TRIALS_PER_RUN = 30
TRIALS_OF_A_CONTROL = 16  # each fails almost surely, and 14 failures refute


def largest_ratio(trial: Trial, rng: np.random.Generator) -> float:
    """The largest ‖θ_k − θ*‖_M / β, from k = 0 on. The trial ends as soon as that exceeds 1."""
    learner = trial.learner()
    initial = [learner.ellipsoid(start.estimate(), start.gram) for start in learner.knowledge.regressions]
    worst = 0.0
    try:
        for ellipsoids in chain([initial], (episode.update.ellipsoids for episode in trial.play(rng))):
            for c, theta in zip(ellipsoids, trial.mdp.theta, strict=True):
                worst = max(worst, c.distance(theta) / c.radius if c.radius > 0 else inf)
            if worst > 1:
                break
    except EmptyConfidenceSet:  # a set that holds no kernel does not hold the true one
        return inf
    return worst


def varied_trials(context: Context, run: int, parts: Parts | None = None) -> list[float]:
    ratios = []
    for index in range(run * TRIALS_PER_RUN, (run + 1) * TRIALS_PER_RUN):
        trial = Trial.varied(context, index, context.pick(*EPISODES), parts)
        if trial.behaviour == "Algorithm 1":
            trial = replace(trial, episodes=trial.episodes // LEARNER_SHARE)
        ratios.append(largest_ratio(trial, context.rng))
    return ratios


def judged(ratios: list[float], detail: str) -> Outcome:
    outcome = failure_rate(sum(ratio > 1 for ratio in ratios), len(ratios), DEFAULT_DELTA, detail)
    largest = max(ratios) if max(ratios) < inf else "unknown: a set was empty"
    return replace(outcome, figures={**outcome.figures, "largest distance / β": largest})


def coverage(context: Context, simulation: Simulation[list[float]], plotted: bool = False) -> Outcome:
    ratios = [ratio for run in context.runs(simulation) for ratio in run]
    detail = (
        f"Runs of up to {context.pick(*EPISODES)} episodes on {context.subject}, with δ = {DEFAULT_DELTA} and λ from "
        "1e-4 to 10, under uniform play, Algorithm 1, and a policy that steers to the largest error."
    )
    return replace(judged(ratios, detail), plots=[coverage_by_scale(ratios)] if plotted else [])


def coverage_by_scale(ratios: list[float]) -> Plot:
    scales = np.linspace(0, 1, 101)
    covered = (np.array(ratios)[:, None] <= scales).mean(axis=0)
    return Plot(
        "Coverage against the scale of β",
        "factor by which β is multiplied",
        "share of runs in which θ* stays covered",
        [
            Series(f"{len(ratios)} runs", scales.tolist(), covered.tolist()),
            Series("1 − δ", [0, 1], [1 - DEFAULT_DELTA] * 2, "dashed"),
        ],
        caption="The runs were made with the whole β and judged afterwards against each multiple of it.",
    )


def coverage_on(context: Context, trial: Trial) -> Outcome:
    return judged([largest_ratio(trial, context.rng) for _ in range(TRIALS_OF_A_CONTROL)], str(trial))


def on_true_state(parts: Parts) -> Control:
    trial = Trial(fair_coins(), replace(parts, estimator=TRUE_STATE.estimator), episodes=100)
    return Control("regression on the true next state, on a fair coin", partial(coverage_on, trial=trial))


def without_bias(parts: Parts) -> Control:
    trial = Trial(fair_coins(scale=3), replace(parts, radius=NO_BIAS_TERM.radius), episodes=2)
    return Control("β without B√λ, on a fair coin with B = 3", partial(coverage_on, trial=trial))


def without_determinant(parts: Parts) -> Control:
    # Each coin that is tossed once adds about ¼ to the squared distance, and that β² stays near 6.
    trial = Trial(fair_coins(80), replace(parts, radius=NO_DETERMINANT.radius), episodes=200, ridge=1e-4)
    return Control("β without the determinant, on 80 fair coins", partial(coverage_on, trial=trial))


PAPERS_RUNS = Simulation("coverage", varied_trials, quick=3, full=12)
SHARPER_RUNS = Simulation("coverage by the sharper radius", partial(varied_trials, parts=SHARPER), quick=5, full=12)
FULL_VECTOR_RUNS = Simulation("coverage by all successors", partial(varied_trials, parts=FULL_VECTOR), quick=3, full=6)

rate = partial(Claim, origin=Origin.RECONSTRUCTED, method=Method.STATISTICAL, expected=Verdict.HOLDS, customisable=True)

CLAIMS = [
    rate(
        id="lemma1.coverage",
        title="θ* stays in the ellipsoid",
        paper="Lemma 1",
        origin=Origin.PRINTED,
        statement=r"With probability at least $1 - \delta$, for all $k$ and $h$ at once, "
        r"$$\|\theta_h^* - \theta_{k,h}\|_{M_{k,h}} \le B\sqrt{\lambda} "
        r"+ \sqrt{2 \ln(H/\delta) + \ln(\det M_{k,h} / \lambda^d)}.$$ "
        r"The main text says this of each $k$. Theorem 1 needs it of all $k$ together, which is what is checked.",
        check=partial(coverage, simulation=PAPERS_RUNS, plotted=True),
        uses=[PAPERS_RUNS],
        controls=[on_true_state(PAPER), without_bias(PAPER), without_determinant(PAPER)],
        rests_on=["lemma1.least_squares", "lemma1.radius"],
    ),
    rate(
        id="lemma1.sharper_radius",
        title="A smaller radius covers too",
        paper="Lemma 1",
        statement=r"Lemma 1 stays true with "
        r"$$\beta^2 = \lambda B^2 + \frac{1}{4} (2 \ln(H/\delta) + \ln(\det M / \lambda^d)).$$",
        check=partial(coverage, simulation=SHARPER_RUNS),
        uses=[SHARPER_RUNS],
        controls=[on_true_state(SHARPER)],
        rests_on=["lemma1.supermartingale"],
    ),
    rate(
        id="lemma1.full_vector",
        title="Regression on all successors covers too",
        paper="Section 4.1",
        statement=r"Lemma 1 stays true, with the same formula for $\beta$, if each step adds "
        r"$\Phi_{s,a} \Phi_{s,a}^\top$ to $M$ and $\Phi_{s,a} \delta_{s_{h+1}}$ to $b$.",
        check=partial(coverage, simulation=FULL_VECTOR_RUNS),
        uses=[FULL_VECTOR_RUNS],
        controls=[without_bias(FULL_VECTOR)],
        rests_on=["lemma1.full_vector_martingale"],
    ),
]
