"""The steps of Theorem 1 that need no sampling: the decomposition of the regret and the scalar inequalities."""

from collections.abc import Iterator
from functools import partial

import sympy
import z3

from checks.entries import flattened
from proofs_numeric.chain.run import regret_terms
from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.inequalities import calculus_proof, z3_proof
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.real_arithmetic import Formula
from proofs_numeric.symbolic import on_every_shape, symbolic_kernel, symbolic_policy, symbolic_tables
from reference.arrays import Number
from reference.layered_mdp import Shape
from reference.loss_estimator import estimate_loss
from reference.occupancy import occupancy_measure
from reference.regret import regret
from reference.trajectory import Trajectory

ALL_VALUES = "For all real values, with the reference's own estimator."
Q, ITERATE, UPPER, LOSS, GAMMA = z3.Reals("q q̂ u ℓ γ")
RANGES = (Q >= 0, ITERATE >= 0, UPPER >= 0, LOSS >= 0, GAMMA > 0)


def check_decomposition(context: Context, without_error: bool = False) -> Outcome:
    """Both sides are sums over the episodes, so one episode with free q̂, ℓ̂ and comparator settles every K."""

    def differences(shape: Shape) -> Iterator[Number]:
        kernel, policy, best = symbolic_kernel("p", shape), symbolic_policy("pi", shape), symbolic_policy("star", shape)
        iterate, loss, estimate = (symbolic_tables(name, shape) for name in ("qhat", "loss", "losshat"))
        q, q_best = occupancy_measure(kernel, policy), occupancy_measure(kernel, best)
        terms = regret_terms(flattened(q), flattened(iterate), flattened(q_best), flattened(loss), flattened(estimate))
        yield regret(kernel, [policy], [loss], best) - sum(terms) + (terms.error if without_error else 0)

    return on_every_shape(differences, "For any K.")


def check_exponential(context: Context, divisor: int = 2) -> Outcome:
    x = sympy.Symbol("x", nonnegative=True)
    return calculus_proof(1 - x + x**2 / divisor - sympy.exp(-x), x, "For all x ≥ 0.")


def check_implicit_exploration(context: Context, largest_loss: int = 1) -> Outcome:
    z = 2 * GAMMA * LOSS / UPPER
    premises = [*RANGES, UPPER > 0, largest_loss >= LOSS]
    return z3_proof(premises, 2 * GAMMA * _estimate() <= 2 * z / (2 + z), ALL_VALUES)


def check_weighted_estimate(context: Context, iterate_covered: bool = True) -> Outcome:
    premises = [*RANGES, LOSS <= 1, Q <= UPPER, *([ITERATE <= UPPER] if iterate_covered else [])]
    estimate = _estimate()
    conclusion = z3.And(
        ITERATE * estimate <= 1,
        ITERATE * estimate**2 <= estimate,
        ITERATE * (LOSS - Q * estimate) <= UPPER - Q + GAMMA,
    )
    return z3_proof(premises, conclusion, ALL_VALUES)


def _estimate() -> Formula:
    """Line 13 at a visited pair, on z3's variables."""
    return estimate_loss(Shape((1, 1), 1), Trajectory((0, 0), (0,), (LOSS,)), [UPPER], GAMMA)[0][0, 0]


proof = partial(Claim, paper="Theorem 1", origin=Origin.RECONSTRUCTED, method=Method.SYMBOLIC, expected=Verdict.PROVED)

CLAIMS = [
    proof(
        id="theorem1.decomposition",
        title="The regret is the sum of four terms",
        statement=r"$R(K)$ is the sum over $k$ of $\langle \hat{q}_k - q^*, \hat{\ell}_k \rangle$ (REG), "
        r"$\langle q_k - \hat{q}_k, \ell_k \rangle$ (ERROR), $\langle \hat{q}_k, \ell_k - \hat{\ell}_k \rangle$ "
        r"(BIAS1) and $\langle q^*, \hat{\ell}_k - \ell_k \rangle$ (BIAS2).",
        origin=Origin.PRINTED,
        check=check_decomposition,
        controls=[Control("no ERROR, as if P were known", partial(check_decomposition, without_error=True))],
        rests_on=["occupancy.regret_identity"],
    ),
    proof(
        id="theorem1.exponential",
        title="A quadratic upper bound on the exponential",
        statement=r"$\exp(-x) \le 1 - x + x^2/2$ for $x \ge 0$.",
        check=check_exponential,
        controls=[Control("x²/3 in place of x²/2", partial(check_exponential, divisor=3))],
    ),
    proof(
        id="theorem1.implicit_exploration",
        title="What γ does to the estimator",
        paper="Theorem 1, line 13",
        statement=r"At a visited pair, $2\gamma\hat{\ell} \le 2z/(2+z)$ with $z = 2\gamma\ell/u$. "
        r"So $\exp(2\gamma\hat{\ell}) \le 1+z$.",
        check=check_implicit_exploration,
        controls=[Control("losses up to 2", partial(check_implicit_exploration, largest_loss=2))],
        rests_on=["lemma2.logarithm"],
    ),
    proof(
        id="theorem1.weighted_estimate",
        title="The three uses of q̂ ≤ u",
        paper="Theorem 1, line 13",
        statement=r"If $\hat{q} \le u$ and $q \le u$, then $\hat{q}\hat{\ell} \le 1$, "
        r"$\hat{q}\hat{\ell}^2 \le \hat{\ell}$ and $\hat{q}(\ell - \mathbb{E}\hat{\ell}) \le u - q + \gamma$.",
        check=check_weighted_estimate,
        controls=[Control("without q̂ ≤ u", partial(check_weighted_estimate, iterate_covered=False))],
    ),
]
