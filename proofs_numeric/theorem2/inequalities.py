"""The scalar steps of the lower bound, for all real values."""

import sympy
from sympy import Rational, log, sqrt

from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.verdicts import proved_unless
from reference.arrays import Number

SIGN_DIVERGENCE = Rational(8, 3)
ARM_DIVERGENCE = 8 * log(Rational(4, 3))
SIGN_REGRET = Rational(15, 100)  # of one block of phase 1, in units of (d − 1)√K
ARM_REGRET = Rational(12, 100)  # of one bandit of phase 2, in units of √(nAK)
QUARTER, HALF = Rational(1, 4), Rational(1, 2)


def bernoulli_divergence(p: Number, q: Number) -> Number:
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def check_sign_divergence(context: Context, constant: Number = SIGN_DIVERGENCE) -> Outcome:
    """The slack and its slope vanish at p = q, so it is never negative exactly if it is convex in p."""
    p, q = sympy.symbols("p q", positive=True)
    slack = constant * (p - q) ** 2 - bernoulli_divergence(p, q)
    flat = all(sympy.simplify(slack.diff(p, order).subs(p, q)) == 0 for order in (0, 1))
    curvature = sympy.minimum(sympy.simplify(slack.diff(p, 2)), p, sympy.Interval(QUARTER, 1 - QUARTER))
    failure = None if flat and curvature >= 0 else f"the slack's second derivative falls to {curvature}"
    return proved_unless(failure, "For all p and q in [1/4, 3/4], by Taylor's theorem.")


def check_arm_divergence(context: Context, constant: Number = ARM_DIVERGENCE) -> Outcome:
    """The slack is concave in ε², so it is least at an end."""
    x = sympy.Symbol("x", positive=True)
    slack = constant * x - bernoulli_divergence(HALF, HALF - sqrt(x))
    curvature = sympy.maximum(sympy.simplify(slack.diff(x, 2)), x, sympy.Interval(0, QUARTER**2))
    least = min(sympy.expand_log(slack.subs(x, end), factor=True).simplify() for end in (0, QUARTER**2))
    failure = None if curvature <= 0 <= least else f"the slack is {least} at an end, and its curvature {curvature}"
    return proved_unless(failure, "For all ε in [0, 1/4], by concavity in ε².")


def check_constants(context: Context, signs: Number = SIGN_REGRET, arms: Number = ARM_REGRET) -> Outcome:
    """Insert the two divergences into Pinsker's inequality, and sum over the episodes."""
    k, episodes, count = sympy.symbols("k K N", positive=True)
    sign_gap, arm_gap = 1 / (4 * sqrt(episodes)), sqrt(count / episodes) / 4

    error = (1 - sqrt(k * SIGN_DIVERGENCE * (2 * sign_gap) ** 2 / 2)) / 2  # after k episodes; it falls with k
    per_sign = sympy.simplify(2 * sign_gap * sympy.integrate(error, (k, 0, episodes)) / sqrt(episodes))
    found = 1 / count + sqrt(episodes / count * ARM_DIVERGENCE * arm_gap**2 / 2)  # the hidden arm's share of the pulls
    per_bandit = sympy.simplify(arm_gap * episodes * (1 - found) / sqrt(count * episodes))
    least = sympy.minimum(per_bandit, count, sympy.Interval(4, sympy.oo))

    failure = None if per_sign >= signs and least >= arms else f"the constants are only {per_sign:.4f} and {least:.4f}"
    return proved_unless(failure, f"For all K and nA ≥ 4. The constants are {per_sign} and {least}.")
