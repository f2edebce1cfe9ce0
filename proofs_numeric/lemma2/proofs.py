"""The steps of Lemma 2 that need no sampling: the layer-swapping identity and the scalar inequalities."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import sympy
import z3

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.inequalities import calculus_proof, z3_proof
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.symbolic import on_every_shape, symbolic_kernel, symbolic_policy
from reference.arrays import Array, Kernel, Number, Policy
from reference.layered_mdp import Shape
from reference.occupancy import inflow, occupancy_measure


def check_swap_identity(context: Context, continue_under_truth: bool = False) -> Outcome:
    def differences(shape: Shape) -> Iterator[Array]:
        true, other, policy = symbolic_kernel("p", shape), symbolic_kernel("r", shape), symbolic_policy("pi", shape)
        q, q_other = occupancy_measure(true, policy), occupancy_measure(other, policy)
        onwards = true if continue_under_truth else other
        for h in range(shape.horizon):
            swaps = (_carried(inflow(q[m], other[m] - true[m]), onwards, policy, m, h) for m in range(h))
            yield q_other[h] - q[h] - sum(swaps)

    return on_every_shape(differences)


def _carried(surplus: Array, kernel: Kernel, policy: Policy, source: int, layer: int) -> Array:
    """Σ_y surplus(y) q(s,a | y) for the pairs of `layer`, where y runs over the layer after `source`."""
    # q is linear in the first row, so a new initial state that spreads `surplus` over the y gives the whole sum.
    kernel, policy = [surplus[None, None], *kernel[source + 1 :]], [np.ones((1, 1), object), *policy[source + 1 :]]
    return occupancy_measure(kernel, policy)[layer - source]


def check_half_distance(context: Context, largest_value: int = 1) -> Outcome:
    gap, value = z3.Reals("gap value")
    conclusion = 2 * gap * value - gap <= z3.Abs(gap)
    scope = "For all real values, term by term and so for any number of terms: the gaps sum to 0."
    return z3_proof([value >= 0, value <= largest_value], conclusion, scope)


def check_chord(context: Context, chord: Number = sympy.E / (sympy.E - 1)) -> Outcome:
    y = sympy.Symbol("y", nonnegative=True)
    return calculus_proof(1 - y / chord - sympy.exp(-y), y, "For all y in [0, 1].", end=1)


def check_logarithm(context: Context, offset: int = 2) -> Outcome:
    z = sympy.Symbol("z", nonnegative=True)
    return calculus_proof(sympy.log(1 + z) - offset * z / (offset + z), z, "For all z ≥ 0.")


def check_clipped_square(context: Context, halves: int = 1) -> Outcome:
    scale, square, logarithm = z3.Reals("b² w² ln(1+w²)")
    premises = [scale >= 0, square >= 0, logarithm * (2 + square) >= 2 * square]
    clipped = z3.If(scale * square < 1, scale * square, 1)
    return z3_proof(premises, 2 * clipped <= (2 * scale + halves) * logarithm, "For all real b and w.")


proof = partial(Claim, paper="Lemma 2", origin=Origin.RECONSTRUCTED, method=Method.SYMBOLIC, expected=Verdict.PROVED)

CLAIMS = [
    proof(
        id="lemma2.swap_identity",
        title="L2: swapping one layer at a time",
        statement=r"For any $P$, $P'$ and $\pi$, $$q^{P'}(s,a) - q^P(s,a) = \sum_{m<h(s)} \sum_{x \in S_m, b, y} "
        r"q^P(x,b) \, (P'-P)(y|x,b) \, q^{P'}(s,a|y).$$",
        check=check_swap_identity,
        controls=[Control("go on from y under P, not P'", partial(check_swap_identity, continue_under_truth=True))],
        rests_on=["occupancy.probability"],
    ),
    proof(
        id="lemma2.half_distance",
        title="A bounded function feels half the distance",
        statement=r"If $p$ and $p'$ have equal sums and $0 \le f \le 1$, then "
        r"$\langle p'-p, f \rangle \le \frac{1}{2} \|p'-p\|_1$.",
        check=check_half_distance,
        controls=[Control("allow f up to 2", partial(check_half_distance, largest_value=2))],
    ),
    proof(
        id="lemma2.chord",
        title="L3: the exponential lies below its chord",
        statement=r"With $c = e/(e-1)$, $\exp(-y) \le 1 - y/c$ for $0 \le y \le 1$.",
        check=check_chord,
        controls=[Control("c = 1.58, rounded down", partial(check_chord, chord=sympy.Rational(158, 100)))],
    ),
    proof(
        id="lemma2.logarithm",
        title="A rational lower bound on the logarithm",
        statement=r"$\ln(1+z) \ge 2z/(2+z)$ for $z \ge 0$.",
        check=check_logarithm,
        controls=[Control("3z/(3 + z) in its place", partial(check_logarithm, offset=3))],
    ),
    proof(
        id="lemma2.clipped_square",
        title="L5: a clipped square against a logarithm",
        statement=r"$\min(1, b^2 w^2) \le (b^2 + \frac{1}{2}) \ln(1+w^2)$.",
        check=check_clipped_square,
        controls=[Control("drop the ½", partial(check_clipped_square, halves=0))],
        rests_on=["lemma2.logarithm"],
    ),
]
