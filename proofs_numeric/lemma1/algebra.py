"""The identities and the scalar inequality behind Lemma 1, proved on symbols."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce

import numpy as np
import sympy
import z3

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.lemma1.mistakes import TRUE_STATE
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.real_arithmetic import counterexample
from proofs_numeric.symbolic import first_nonzero, symbols
from proofs_numeric.verdicts import proved_unless
from reference.algorithm import PAPER, Parts
from reference.arrays import Array, Number
from reference.regression import Regression, regression_objective

LARGEST_DIMENSION = 3
SAMPLES = 3
SUCCESSORS = 3
RIDGE = sympy.Symbol("lambda", positive=True)


def in_every_dimension(differences: Callable[[int], Iterable[Number]], remark: str = "") -> Outcome:
    witnesses = (first_nonzero(differences(d), f"d = {d}") for d in range(1, LARGEST_DIMENSION + 1))
    return proved_unless(next(filter(None, witnesses), None), f"For all real values, d ≤ {LARGEST_DIMENSION}{remark}.")


def any_regression(dimension: int) -> Regression:
    entries = symbols("M", (dimension, dimension))
    return Regression(np.triu(entries) + np.triu(entries, 1).T, symbols("b", (dimension,)))


def closed_form(context: Context, ridge_in_gram: Number = RIDGE) -> Outcome:
    def differences(d: int) -> Iterator[Number]:
        regressors, targets = symbols("phi", (SAMPLES, d)), symbols("y", (SAMPLES,))
        theta, other = symbols("theta", (2, d))
        fitted = reduce(
            lambda regression, sample: regression.with_sample(*sample),
            zip(regressors, targets, strict=True),
            Regression.without_data(d, ridge_in_gram),
        )
        objective = partial(regression_objective, regressors=regressors, targets=targets, ridge=RIDGE)
        step, residual = other - theta, fitted.gram @ theta - fitted.moment
        yield objective(other) - objective(theta) - step @ fitted.gram @ step - 2 * step @ residual

    return in_every_dimension(differences, f" and {SAMPLES} samples")


def centred_noise(context: Context, parts: Parts = PAPER) -> Outcome:
    def differences(d: int) -> Iterator[Array]:
        # Any row: the last successor's probability is what the others leave, which fixes one entry of its feature.
        candidates, theta, before = symbols("phi", (SUCCESSORS, d)), symbols("theta", (d,)), any_regression(d)
        candidates[-1, -1] += (1 - (candidates @ theta).sum()) / theta[-1]
        for imaginary in range(SUCCESSORS):
            outcomes = [parts.estimator(before, candidates, imaginary, arrived) for arrived in range(SUCCESSORS)]
            noise = np.array([after.moment - after.gram @ theta for after in outcomes])
            yield (candidates @ theta) @ noise - (before.moment - before.gram @ theta)

    return in_every_dimension(differences, f" and {SUCCESSORS} successors")


def determinant(context: Context, after_update: bool = False) -> Outcome:
    def differences(d: int) -> Iterator[Number]:
        before, phi = any_regression(d), symbols("phi", (d,))
        old, new = sympy.Matrix(before.gram), sympy.Matrix(before.with_sample(phi, 0).gram)
        norm = new if after_update else old
        squared_norm = phi @ np.array(norm.adjugate()) @ phi / norm.det("berkowitz")
        yield new.det("berkowitz") - old.det("berkowitz") * (1 + squared_norm)

    return in_every_dimension(differences, " and any invertible symmetric M")


def bernoulli_noise(context: Context, inverse_variance: int = 4) -> Outcome:
    """With ψ the log of the left side, ψ(0) = ψ'(0) = 0 and ψ'' ≤ σ² give ψ(t) ≤ σ²t²/2 by Taylor's theorem."""
    p, t = sympy.symbols("p t", real=True)
    moment = 1 - p + p * sympy.exp(t)
    psi, tilted = sympy.log(moment) - p * t, p * sympy.exp(t) / moment
    taylor = [psi.subs(t, 0), psi.diff(t).subs(t, 0), sympy.simplify(psi.diff(t, 2) - tilted * (1 - tilted))]

    chance = z3.Real("p")  # the tilted probability is again a probability, and is p itself at t = 0
    too_curved = counterexample([], inverse_variance * chance * (1 - chance) <= 1)
    return proved_unless(first_nonzero(taylor) or too_curved, "For all p in [0, 1] and all t, given Taylor's theorem.")


proved = partial(Claim, paper="Lemma 1", origin=Origin.RECONSTRUCTED, method=Method.SYMBOLIC, expected=Verdict.PROVED)

CLAIMS = [
    proved(
        id="lemma1.closed_form",
        title="The closed form solves the regression",
        paper="Section 4.1, lines 8, 9 and 10",
        origin=Origin.PRINTED,
        statement=r"The ridge objective $J$ obeys $$J(\theta') = J(\theta) + \|\theta' - \theta\|_M^2 "
        r"+ 2 \langle \theta' - \theta, M\theta - b \rangle,$$ so $\theta = M^{-1} b$ is its only minimiser.",
        check=closed_form,
        controls=[Control("M starts at I, whatever λ is", partial(closed_form, ridge_in_gram=sympy.Integer(1)))],
    ),
    proved(
        id="lemma1.centred_noise",
        title="The noise is centred",
        statement=r"The imaginary state is fixed before the transition, so "
        r"$M_k (\theta_k - \theta^*) = b_k - M_k \theta^*$ is a martingale: "
        r"$$\mathbb{E}[b_k - M_k \theta^* \mid \text{past}, s_h, a_h] = b_{k-1} - M_{k-1} \theta^*.$$",
        check=centred_noise,
        controls=[Control("regression on the true next state", partial(centred_noise, parts=TRUE_STATE))],
        rests_on=["definition1.valid", "lemma1.closed_form"],
    ),
    proved(
        id="lemma1.bernoulli_noise",
        title="The noise is ½-sub-Gaussian",
        statement=r"If $y$ is Bernoulli with mean $p$, then for every $t$, "
        r"$$\mathbb{E} \exp(t(y - p)) \le \exp(t^2/8).$$",
        check=bernoulli_noise,
        controls=[Control("t²/10 in place of t²/8", partial(bernoulli_noise, inverse_variance=5))],
    ),
    proved(
        id="lemma1.determinant",
        title="The determinant identity",
        paper="Lemma 1, line 8",
        statement=r"$$\det(M + \phi\phi^\top) = \det(M) (1 + \|\phi\|^2_{M^{-1}}).$$",
        check=determinant,
        controls=[Control("the norm taken after the update", partial(determinant, after_update=True))],
    ),
]
