"""From θ* to P: the confidence sets of transition functions hold the true one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import sqrt

import numpy as np

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.lemma1.coins import on_coins
from proofs_numeric.lemma1.martingale import uniform_trials
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.verdicts import failure_rate
from reference.algorithm import PAPER
from reference.arrays import Kernel
from reference.errors import EmptyConfidenceSet
from reference.instances.families import random_loss, random_policy
from reference.interaction import sample_trajectory
from reference.linear_mixture import LinearMixtureMDP
from reference.parameters import DEFAULT_DELTA
from reference.readings import READINGS
from reference.rowwise_sets import BoxSet
from reference.transition_set import TransitionSet
from reference.variants.counts import Counts, bernstein_box

BARELY = 1 + 1e-6  # keeps θ* inside the ellipsoid, whatever the rounding


def holds(build: Callable[[], TransitionSet], kernel: Kernel) -> bool:
    try:
        return build().contains(kernel)
    except EmptyConfidenceSet:
        return False


def kernel_in_set(context: Context, reading_of_radius: Callable[[float], float] = float) -> Outcome:
    detail, trials = f"Fitted ellipsoids on {context.subject}, shrunk until θ* is barely inside.", 0
    for trial in uniform_trials(context, PAPER):
        *_, last = trial.play(context.rng)
        tight = [
            replace(c, radius=reading_of_radius(BARELY * c.distance(theta)))
            for c, theta in zip(last.update.ellipsoids, trial.mdp.theta, strict=True)
        ]
        for name, reading in READINGS.items():
            trials += 1
            if not holds(partial(reading, trial.mdp.features, tight), trial.mdp.kernel):
                return Outcome(Verdict.REFUTED, detail, trials=trials, witness=f"{trial}: P is not in the {name} set")
    return Outcome(Verdict.HOLDS, detail, trials=trials)


def plain_frequencies(counts: Counts, episodes: int, delta: float) -> BoxSet:
    """Wrong: the intervals without their term in 1/m, so a successor that was not seen yet is ruled out."""
    box = bernstein_box(counts, episodes, delta)
    ruled_out = [(seen == 0) & (seen.sum(axis=2, keepdims=True) > 0) for seen in counts.transitions]
    return BoxSet(box.lower, [np.where(out, 0, high) for out, high in zip(ruled_out, box.upper, strict=True)])


def renewals(mdp: LinearMixtureMDP, episodes: int, rng: np.random.Generator) -> Iterator[Counts]:
    """The counts at which UOB-REPS would renew its set. The policy is drawn again each time."""
    counts = renewed = Counts.without_data(mdp.shape)
    policy, loss = random_policy(mdp.shape, rng), random_loss(mdp.shape, rng)
    for _ in range(episodes):
        counts = counts.after(sample_trajectory(mdp.kernel, policy, loss, rng))
        if counts.doubled_since(renewed):
            renewed, policy = counts, random_policy(mdp.shape, rng)
            yield counts


def counting_set(context: Context, box: Callable[[Counts, int, float], BoxSet] = bernstein_box) -> Outcome:
    trials, episodes = context.pick((24, 800), (40, 4000))
    failures = binding = 0
    for index in range(trials):
        mdp = context.mdp(index)
        sets = [partial(box, counts, episodes, DEFAULT_DELTA) for counts in renewals(mdp, episodes, context.rng)]
        covered = all(holds(build, mdp.kernel) for build in sets)
        failures += not covered
        binding += covered and any((high < 1).any() for high in sets[-1]().upper)
    detail = f"Runs of {episodes:,} episodes under changing random policies, on {context.subject}, δ = {DEFAULT_DELTA}."
    outcome = failure_rate(failures, trials, 4 * DEFAULT_DELTA, detail)
    return replace(outcome, runs=trials, covered=trials - failures, binding=binding)


CLAIMS = [
    Claim(
        id="lemma1.kernel_in_set",
        title="If θ* is covered, so is P",
        paper="Eq. (3), line 14",
        statement=r"If $\theta_h^* \in \mathcal{C}_{k,h}$ for every $h$, then $P \in \mathcal{P}_k$, under each "
        r"reading of Eq. (3).",
        origin=Origin.PRINTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=kernel_in_set,
        controls=[Control("β read as a bound on the squared distance", partial(kernel_in_set, reading_of_radius=sqrt))],
        rests_on=["lemma1.coverage"],
        set=", ".join(READINGS),
        customisable=True,
    ),
    Claim(
        id="lemma1.counting_set",
        title="The baseline's intervals cover P",
        paper="Table 1",
        statement=r"The set of UOB-REPS (Jin et al., 2020) ignores the features. With $\bar{p}$ the observed "
        r"frequency, $L = \ln(KSA/\delta)$ and $m = \max(1, N(s,a) - 1)$, each time that it is renewed, "
        r"$$|P(s'|s,a) - \bar{p}| \le 2 \sqrt{\bar{p} L / m} + \frac{14 L}{3m},$$ except with probability $4\delta$.",
        origin=Origin.RECONSTRUCTED,
        method=Method.STATISTICAL,
        expected=Verdict.HOLDS,
        check=counting_set,
        controls=[
            Control(
                "unseen successors ruled out, on a fair coin", on_coins(partial(counting_set, box=plain_frequencies))
            )
        ],
        rests_on=["occupancy.frequencies"],
        customisable=True,
    ),
]
