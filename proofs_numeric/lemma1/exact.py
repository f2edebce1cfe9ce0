"""Lemma 1's exact failure probability on a fair coin, by counting the sequences of tosses that stay covered.

On `fair_coins()` with λ = 1 both features are ½ and θ* = 1. After k tosses, of which j gave the imaginary state,
M = 1 + k/4 and M(θ_k − θ*) = j/2 − k/4 − 1. So θ* is covered if and only if (2j − k − 4)² ≤ 16β²M.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import floor, isqrt
from typing import TypeAlias

import numpy as np

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome, Plot, Series, Verdict
from proofs_numeric.verdicts import proved_unless
from reference.algorithm import PAPER, Radius
from reference.parameters import DEFAULT_DELTA
from reference.variants.radius import sharper_radius

Failure: TypeAlias = Callable[[float], Fraction]  # the factor on β ↦ the probability that θ* is ever uncovered
EPISODES = (300, 10_000)  # in the quick and the full profile
PLOTTED_EPISODES = 300
SAFE_SCALE, UNSAFE_SCALE = 0.4, 0.39
BISECTIONS = 14  # to four decimals


def coin_failure(radius: Radius, episodes: int) -> Failure:
    """Exact, for the floats that `radius` returns."""
    beta = partial(radius, ridge=1.0, norm_bound=1.0, delta=DEFAULT_DELTA, horizon=2)

    def squared_reach(gram: float) -> Fraction:
        return Fraction(max(0.0, beta(np.array([[gram]])))) ** 2 * Fraction(gram)

    tossing = [16 * squared_reach(1 + k / 4) for k in range(episodes + 1)]
    # The last layer has φ = y = 1 and no noise: M = 1 + k and M(θ_k − θ*) = −1.
    finishing = min(squared_reach(1.0 + k) for k in range(episodes + 1))

    def failure(scale: float) -> Fraction:
        square = Fraction(scale) ** 2
        if square * finishing < 1:
            return Fraction(1)
        return 1 - Fraction(_covered_sequences([isqrt(floor(square * reach)) for reach in tossing]), 2**episodes)

    return failure


def _covered_sequences(limits: list[int]) -> int:
    """How many sequences of tosses keep |2j − k − 4| ≤ limits[k] for every k."""
    counts, least = np.ones(1, dtype=object), 0  # counts[i] is for j = least + i
    for k, limit in enumerate(limits):
        if k > 0:
            counts = np.append(counts, 0) + np.append(0, counts)
        low, high = max(least, -((limit - k - 4) // 2)), (k + 4 + limit) // 2
        counts, least = counts[low - least : max(0, high - least + 1)], low
        if len(counts) == 0:
            return 0
    return int(counts.sum())


def critical_scale(failure: Failure) -> float:
    """The least factor on β that keeps the failure probability within δ, rounded up."""
    unsafe, safe = 0.0, 1.0
    for _ in range(BISECTIONS):
        middle = (unsafe + safe) / 2
        unsafe, safe = (middle, safe) if failure(middle) > DEFAULT_DELTA else (unsafe, middle)
    return safe


def within_delta(context: Context, radius: Radius | None = None, scale: float = 1) -> Outcome:
    if context.parts.estimator is not PAPER.estimator:
        return Outcome(Verdict.INCONCLUSIVE, "The count is made for the paper's estimator, and another was given.")
    episodes = context.pick(*EPISODES)
    probability = coin_failure(radius or context.parts.radius, episodes)(scale)
    witness = f"θ* is uncovered with probability {float(probability):.4g}" if probability > DEFAULT_DELTA else None
    scope = f"On one fair coin, for K ≤ {episodes:,}, B = λ = 1 and δ = {DEFAULT_DELTA}, by counting in integers."
    figures = {"failure probability": float(probability)}
    return replace(proved_unless(witness, scope), tightness=float(probability) / DEFAULT_DELTA, figures=figures)


def shrunken(context: Context) -> Outcome:
    outcome, failure = within_delta(context, scale=SAFE_SCALE), coin_failure(PAPER.radius, PLOTTED_EPISODES)
    scales, least = np.linspace(0.3, 1, 36).tolist(), critical_scale(failure)
    plot = Plot(
        "Exact failure probability against the scale of β",
        "factor by which β is multiplied",
        "probability that θ* is ever uncovered",
        [
            Series(f"a fair coin, K = {PLOTTED_EPISODES}", scales, [float(failure(scale)) for scale in scales]),
            Series("δ", [scales[0], 1], [DEFAULT_DELTA] * 2, "dashed"),
        ],
        log_y=True,
        caption=f"The curves cross at {least:.4f}: on this instance β is {1 / least:.2f} times what it need be.",
    )
    figures = {**outcome.figures, f"least safe factor, K = {PLOTTED_EPISODES}": least}
    return replace(outcome, figures=figures, plots=[plot])


counted = partial(Claim, paper="Lemma 1", origin=Origin.RECONSTRUCTED, method=Method.EXACT, expected=Verdict.PROVED)

CLAIMS = [
    counted(
        id="lemma1.exact_failure",
        title="The exact failure probability, on a coin",
        statement=r"Take layers $(1,2,1)$, $d = 1$ and $\theta^* = 1$, with $\phi = 1/2$ for both middle states. "
        r"Then $$\Pr[\exists k \le K, h : \theta_h^* \notin \mathcal{C}_{k+1,h}] \le \delta.$$",
        check=within_delta,
        controls=[Control("a third of β", partial(within_delta, scale=1 / 3))],
        rests_on=["lemma1.closed_form"],
        customisable=True,
        fixed_instance=True,
    ),
    counted(
        id="lemma1.shrinking",
        title="On the coin, β can shrink 2.5-fold",
        statement=rf"On the same instance, the radius ${SAFE_SCALE} \beta$ still fails with probability at most "
        r"$\delta$. This says nothing of other instances.",
        check=shrunken,
        controls=[Control(f"{UNSAFE_SCALE} β", partial(within_delta, scale=UNSAFE_SCALE))],
        rests_on=["lemma1.exact_failure"],
    ),
    counted(
        id="lemma1.sharper_on_coin",
        title="The smaller radius, on the coin",
        statement=r"On the same instance, $\beta^2 = \lambda B^2 + \frac{1}{4} (2 \ln(H/\delta) + G_k)$ fails with "
        r"probability at most $\delta$.",
        check=partial(within_delta, radius=sharper_radius),
        controls=[Control("three quarters of it", partial(within_delta, radius=sharper_radius, scale=3 / 4))],
        rests_on=["lemma1.exact_failure"],
    ),
]
