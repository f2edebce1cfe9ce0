"""A mirror step over Eq. (3) as printed, solved exactly, after which the Pythagorean inequality fails."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import sympy

from proofs_numeric.context import Context
from proofs_numeric.errata.bowtie_sets import MDP, UNIFORM, X, coordinates, occupancy_at, second_set_is_the_segment
from proofs_numeric.errata.witnesses import DELTA, exact, refuted_if
from proofs_numeric.outcome import Outcome
from reference.arrays import Array, Number, Occupancy
from reference.mirror_descent import divergence
from reference.occupancy import induced_policy
from reference.parameters import learning_rate

HALF = sympy.S.Half
EPISODES = 6  # the K behind η = γ
SHRINKAGE = sympy.Rational(31, 50)  # exp(−ηℓ̂) at (x, 0). It makes q̃(x)/q̃(y) a square, so the minimisers are rational
DETERMINISTIC = [exact(np.eye(2))[list(actions)] for actions in product(range(2), repeat=2)]


def first_target(shrinkage: Number = SHRINKAGE) -> list[Array]:
    """q̃ after an episode 1 whose only loss was at (x, 0)."""
    target = occupancy_at(HALF, HALF, UNIFORM[1])
    target[1][X, 0] *= shrinkage
    return target


def global_minimisers(target: Occupancy) -> list[list[Array]]:
    """All solutions of Eq. (4) over Δ(𝒫_2), or none if the candidates cannot be proved optimal.

    q is linear in t and in p, so Δ(𝒫_2) lies in the convex hulls of its corners with p ≤ ½ and with p ≥ ½. A point
    minimises the strictly convex D_F(·, q̃) over a hull exactly if the Pythagorean inequality holds at each corner.
    """
    candidates = [_minimiser_without_noise(t, target) for t in (0, 1)]
    optima = []
    for side in (0, 1):
        corners = list(_corners(side))
        on_side = [q for q in candidates if min(side, HALF) <= q[0][0, 0] <= max(side, HALF)]
        optimal = [q for q in on_side if all(pythagorean_slack(corner, q, target) >= 0 for corner in corners)]
        if not optimal:
            return []
        optima.append(optimal[0])
    least = min(_divergence(q, target) for q in optima)
    return [q for q in optima if _divergence(q, target) == least]


def pythagorean_slack(comparator: Occupancy, projection: Occupancy, target: Occupancy) -> Number:
    """D_F(q*, q̃) − D_F(q*, q̂) − D_F(q̂, q̃)."""
    return _divergence(comparator, target) - _divergence(comparator, projection) - _divergence(projection, target)


def check_pythagorean(context: Context, shrinkage: Number = SHRINKAGE) -> Outcome:
    target = first_target(shrinkage)
    minimisers = global_minimisers(target)
    eta = learning_rate(MDP.shape, EPISODES, float(DELTA))
    loss = -sympy.log(shrinkage) * (HALF + eta) / eta  # line 13, solved for ℓ, with u_1(x, 0) = ½
    without_loss = [occupancy_at(HALF, p, middle) for p in (0, 1) for middle in DETERMINISTIC if middle[X, 0] == 0]
    slacks = [min(pythagorean_slack(best, q, target) for best in without_loss) for q in minimisers]
    # The proof needs only D_F(q*, q̂_2) ≤ D_F(q*, q̃), so that too must fail, whichever minimiser is taken.
    growth = [-slack - _divergence(q, target) for q, slack in zip(minimisers, slacks, strict=True)]
    points = " and ".join(map(coordinates, minimisers))
    return refuted_if(
        second_set_is_the_segment() and loss <= 1 and minimisers and min(growth) > 0,
        f"Eq. (4) is solved by (q(start, 0), q(x)) = {points}. For each, an optimal policy of the true MDP has "
        f"D(q*, q̃) − D(q*, q̂_2) − D(q̂_2, q̃) = {max(slacks, default=None)}",
        f"On the bowtie, in exact arithmetic, with Theorem 1's η and γ for K = {EPISODES}.",
        {"loss at (x, 0) in episode 1": loss, "D(q*, q̂_2) − D(q*, q̃)": min(growth, default=0)},
    )


def _minimiser_without_noise(t: int, target: Occupancy) -> list[Array]:
    """At t = 0 or 1 each first action has a state of its own, and its weight is √(q̃(start, a) q̃(state))."""
    state_mass = target[1].sum(axis=1)
    weights = [sympy.sqrt(both) for both in target[0][0] * state_mass[:: 1 if t else -1]]
    return occupancy_at(t, sympy.radsimp(weights[0] / sum(weights)), induced_policy(target)[1])


def _corners(side: int) -> Iterator[list[Array]]:
    return (occupancy_at(t, p, middle) for t, p, middle in product((0, 1), (side, HALF), DETERMINISTIC))


def _divergence(q: Occupancy, other: Occupancy) -> Number:
    """D_F in logarithms of primes, so that equal values are equal expressions."""
    return sympy.expand(divergence(q, other, _log_by_primes))


def _log_by_primes(x: Number) -> Number:
    return sum(power * sympy.log(prime) for prime, power in sympy.factorrat(sympy.Rational(x)).items())
