"""What Eq. (3) is on the bowtie after one episode, and what follows for Comp-UOB, line 2 and convexity."""

from functools import cache
from itertools import product

import numpy as np
import sympy

from proofs_numeric.context import Context
from proofs_numeric.errata.witnesses import ExactEllipsoid, exact, no_data, refuted_if
from proofs_numeric.outcome import Outcome
from reference.arrays import Array, Number, Occupancy, Vector
from reference.instances.bowtie import bowtie
from reference.layered_mdp import kernel_violations, uniform_policy
from reference.linear_mixture import transition_kernel
from reference.occupancy import flow_residuals, occupancy_measure
from reference.regression import regress_on_imaginary_state
from reference.upper_occupancy import comp_uob

MDP = bowtie().mdp
FEATURES = [exact(phi) for phi in MDP.features]
TRUTH = [exact(theta) for theta in MDP.theta]
UNIFORM = [exact(pi) for pi in uniform_policy(MDP.shape)]
X = 0  # the first of the two middle states
FREE_THETA = np.array(sympy.symbols("theta:2", real=True))
ON_THE_BOWTIE = "On the bowtie, in exact arithmetic, whatever happened in episode 1."


def kernel_at(t: Number) -> list[Array]:
    """P_θ for θ_0 = (t, 1 − t)."""
    return _kernel_of(np.array([t, 1 - t]))


def occupancy_at(t: Number, p: Number, middle: Array = UNIFORM[1]) -> list[Array]:
    """q under `kernel_at(t)`, when the first action has probability p at the start and `middle` is played after."""
    return occupancy_measure(kernel_at(t), [np.array([[p, 1 - p]]), middle])


def coordinates(q: Occupancy) -> str:
    """(q(start, 0), q(x))."""
    return f"({q[0][0, 0]}, {q[1][X].sum()})"


@cache
def second_set_is_the_segment() -> bool:
    """Whether, after every possible first episode, the transition functions in 𝒫_2 are those of t ∈ [0, 1]."""
    rows = _kernel_of(FREE_THETA)[0][0]
    on_line = sympy.solve(list(rows.sum(axis=1) - 1), FREE_THETA[1]) == {FREE_THETA[1]: 1 - FREE_THETA[0]}
    ends = exact(np.eye(2))  # an ellipsoid that holds both holds the segment
    return (
        on_line
        and all(ellipsoid.contains(end) for ellipsoid in _second_ellipsoids(0) for end in ends)
        and all(ellipsoid.contains(TRUTH[1]) for ellipsoid in _second_ellipsoids(1))
    )


def check_convexity(context: Context, ends: tuple[tuple[int, int], ...] = ((1, 1), (0, 0))) -> Outcome:
    """`ends` holds (t, p) of two members."""
    first, second = (occupancy_at(t, p) for t, p in ends)
    midpoint = [(a + b) * sympy.S.Half for a, b in zip(first, second, strict=True)]
    t = sympy.Symbol("t")
    explanations = sympy.linsolve(list(flow_residuals(midpoint, kernel_at(t))[0]), [t])
    points = [coordinates(q) for q in (first, second, midpoint)]
    return refuted_if(
        second_set_is_the_segment() and explanations is sympy.EmptySet,
        "(q(start, 0), q(x)) = {} and {} lie in Δ(𝒫_2), but no θ gives their midpoint {}".format(*points),
        ON_THE_BOWTIE,
    )


def check_recursion(context: Context, first_action: Number = sympy.S.Half) -> Outcome:
    """With no loss in episode 1, q̂_1 lies in Δ(𝒫_2) and is its own projection, so π_2 is uniform."""
    policy = [np.array([[first_action, 1 - first_action]]), UNIFORM[1]]
    at_zero, at_one = (kernel_at(t)[0] for t in (0, 1))

    def best_rows(layer: int, values: Vector) -> Array:
        return np.where(((at_one - at_zero) @ values > 0)[..., None], at_one, at_zero)

    recursion = comp_uob(policy, 1, X, best_rows).probability * policy[1][X, 0]
    maximum = max(occupancy_at(t, first_action)[1][X, 0] for t in (0, 1))  # q is linear in t
    return refuted_if(
        second_set_is_the_segment() and recursion != maximum,
        f"for the uniform π_2, the largest q(x, 0) over 𝒫_2 is {maximum}, and Comp-UOB returns {recursion}",
        "On the bowtie, in exact arithmetic, after any first episode without loss.",
        {"maximum over Eq. (3)": maximum, "Comp-UOB": recursion},
    )


def check_initial_set(context: Context) -> Outcome:
    """Search the deterministic transition functions, which line 2 admits, for one that no θ gives."""
    rows = _kernel_of(FREE_THETA)[0][0]
    outside = [
        successors
        for successors in product(range(2), repeat=2)
        if sympy.linsolve(list((rows - exact(np.eye(2))[list(successors)]).flat), list(FREE_THETA)) is sympy.EmptySet
    ]
    named = " or ".join("({}, {})".format(*("xy"[s] for s in successors)) for successors in outside)
    return refuted_if(
        outside,
        f"line 2 admits that the two actions lead to {named}, which no θ gives",
        "On the bowtie, in exact arithmetic, whatever C_1 is taken to be.",
    )


def check_distributions(context: Context) -> Outcome:
    """Search small integer θ whose rows sum to 1 for one in C_2 that gives a negative entry."""
    candidates = [exact(np.array([t, 1.0 - t])) for t in range(4)]
    ellipsoids = _second_ellipsoids(0)
    for theta in candidates:
        if kernel_violations(_kernel_of(theta), 0) and all(ellipsoid.contains(theta) for ellipsoid in ellipsoids):
            farthest = max(ellipsoid.squared_distance(theta) for ellipsoid in ellipsoids)
            witness = f"θ = {tuple(theta)} lies in C_2, and gives P(y | start, 0) = {_kernel_of(theta)[0][0, 0, 1]}"
            figures = {"squared distance, at most": farthest, "β²": min(c.radius for c in ellipsoids) ** 2}
            return refuted_if(True, witness, ON_THE_BOWTIE, figures)
    return refuted_if(False, "every θ that was tried lies outside C_2 or gives a distribution", ON_THE_BOWTIE)


def _kernel_of(theta: Vector) -> list[Array]:
    return transition_kernel(FEATURES, [theta, TRUTH[1]])


def _second_ellipsoids(layer: int) -> list[ExactEllipsoid]:
    """C_{2,h} after each pair, each imaginary state (Eq. (2) is a tie) and each true next state."""
    states, actions, successors, dimension = FEATURES[layer].shape
    return [
        ExactEllipsoid(regress_on_imaginary_state(no_data(dimension), FEATURES[layer][s, a], imaginary, arrived))
        for s, a, imaginary, arrived in np.ndindex(states, actions, successors, successors)
    ]
