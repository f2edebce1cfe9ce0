"""Parameters that a printed statement admits and at which it fails: Theorem 2, Lemma 2, and an empty Eq. (3)."""

import numpy as np
import sympy
import z3

from proofs_numeric.context import Context
from proofs_numeric.errata.witnesses import DELTA, ExactEllipsoid, exact, no_data, refuted_if
from proofs_numeric.outcome import Outcome
from proofs_numeric.real_arithmetic import counterexample
from reference.arrays import Number
from reference.occupancy import occupancy_measure
from reference.regression import regress_on_imaginary_state

HORIZON, STATES, ACTIONS = sympy.Integer(8), 17, 3  # the least H and S that Theorem 2 admits, and the least A for them
LONGEST_STREAK = 200


def meets_printed_hypotheses(dimension: Number, episodes: Number, norm_bound: Number) -> bool:
    """Theorem 2's hypotheses, at the H, S and A above. One that sympy cannot decide raises."""
    horizon, layers = HORIZON, HORIZON / 2 - 1
    inner = STATES - 2 - 3 * horizon / 4
    slacks = (
        ACTIONS * layers - inner,
        inner * ACTIONS - 2 * layers,
        STATES - 4 - 3 * horizon / 2,
        2 * episodes - dimension,
        norm_bound - dimension / sympy.sqrt(48 * episodes),
        horizon - 8,
    )
    return (
        all(sympy.factor(slack) >= 0 for slack in slacks) and (horizon / 4).is_integer and (inner / layers).is_integer
    )


def check_rate(context: Context, power: int = 2) -> Outcome:
    """d = 2j^power and K = j². No regret exceeds HK."""
    j = sympy.Symbol("j", positive=True, integer=True)
    dimension, episodes = 2 * j**power, j**2
    ratio = dimension * HORIZON * sympy.sqrt(episodes) / (HORIZON * episodes)
    return refuted_if(
        sympy.limit(ratio, j, sympy.oo) == sympy.oo and meets_printed_hypotheses(dimension, episodes, norm_bound=j),
        f"H = {HORIZON}, S = {STATES}, A = {ACTIONS}, K = {episodes}, d = {dimension} and B = j meet every "
        f"hypothesis, and dH√K is {ratio} times HK, the largest regret there is",
        "For all whole j, so no constant in Ω(·) can serve.",
    )


def check_norm_bound(context: Context, norm_bound: Number = sympy.S.Half) -> Outcome:
    """The last transition has probability 1."""
    dimension, episodes = 2, 1000
    phi, theta = np.array(z3.RealVector("phi", dimension)), np.array(z3.RealVector("theta", dimension))
    bounded = [phi @ phi <= 1, theta @ theta <= z3.RealVal(str(norm_bound**2))]
    return refuted_if(
        meets_printed_hypotheses(dimension, episodes, norm_bound) and not counterexample(bounded, phi @ theta < 1),
        f"H = {HORIZON}, S = {STATES}, A = {ACTIONS}, K = {episodes}, d = {dimension} and B = {norm_bound} meet every "
        "hypothesis, but ⟨φ, θ⟩ < 1 for all φ and θ that Definition 1 allows, so the last state cannot be reached",
        "For all real φ and θ, by z3.",
    )


def check_nonempty(context: Context) -> Outcome:
    """Layers (1, 2, 1) with d = 1 and φ = ½ at both states, so only θ = 1 gives a distribution. Always arrive at x."""
    candidates, valid = exact(np.full((2, 1), 0.5)), exact(np.ones(1))
    ellipsoid, streak = ExactEllipsoid(no_data(1)), 0
    while ellipsoid.contains(valid) and streak < LONGEST_STREAK:
        ellipsoid, streak = (
            ExactEllipsoid(regress_on_imaginary_state(ellipsoid.regression, candidates, 0, 0)),
            streak + 1,
        )
    return refuted_if(
        not ellipsoid.contains(valid),
        f"after {streak} arrivals in a row at one of two equally likely states, the estimate is {ellipsoid.center[0]}, "
        f"and the only θ that gives a distribution, 1, is at squared distance {ellipsoid.squared_distance(valid)}",
        f"In exact arithmetic. It has probability 2^−{streak}, and Lemma 1's event has failed by then.",
        {"episodes": streak, "β²": ellipsoid.radius**2},
    )


def check_hidden_constant(context: Context, norm_bound: int = 2) -> Outcome:
    """Layers (1, 2, 1), φ(x) = e₁, φ(y) = e₂, θ* = (½, ½), A = 1 and λ = K."""
    policy = [exact(np.ones((states, 1))) for states in (1, 2)]
    ending = exact(np.ones((2, 1, 1)))
    truth, *extremes = (occupancy_measure([exact(np.array([[[t, 1 - t]]])), ending], policy) for t in (0.5, 1.0, 0.0))
    per_episode = sum(abs(q[1][s] - truth[1][s]).sum() for s, q in enumerate(extremes))  # P^s sends all mass to s

    episodes = sympy.Symbol("K", positive=True)
    ratio = per_episode * episodes / (sympy.sqrt(episodes) * sympy.log(episodes / DELTA) ** 2)  # d and S are fixed
    return refuted_if(
        _never_shrinks(norm_bound) and sympy.limit(ratio, episodes, sympy.oo) == sympy.oo,
        f"with λ = K and B = {norm_bound}, every 𝒫_k holds all transition functions, so the sum is "
        f"{per_episode * episodes} with certainty, which outgrows √K ln²(K/δ)",
        "For all K and all histories, by z3, on layers (1, 2, 1) with d = 2.",
    )


def _never_shrinks(norm_bound: int) -> bool:
    """Whether every distribution θ is within B√λ < β of the estimate, whatever the counts. M is diagonal here."""
    episodes = z3.Real("K")
    samples, hits, estimate, theta = (np.array(z3.RealVector(name, 2)) for name in ("n", "j", "estimate", "theta"))
    gram = samples + np.array([episodes] * 2)
    history = [episodes >= 1, samples.sum() <= episodes]
    for i in range(2):
        history += [hits[i] >= 0, hits[i] <= samples[i], gram[i] * estimate[i] == hits[i], theta[i] >= 0, theta[i] <= 1]
    offset = theta - estimate
    return counterexample(history, (gram * offset * offset).sum() <= norm_bound**2 * episodes) is None
