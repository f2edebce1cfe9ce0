"""Section 4.2: the mirror step of Eq. (4) and line 15."""

from functools import partial

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.omd.identities import (
    ascending,
    check_bregman,
    check_three_point,
    check_two_step,
    exchanged_divergence,
    normalised_divergence,
)
from proofs_numeric.omd.optimality import check_optimal, check_pythagorean, under_one_kernel
from proofs_numeric.outcome import Verdict

_proved = partial(Claim, method=Method.SYMBOLIC, expected=Verdict.PROVED)
_sampled = partial(
    Claim,
    origin=Origin.REPAIR,
    method=Method.RANDOMIZED,
    expected=Verdict.HOLDS,
    set="rectangular, interval",
    customisable=True,
)
_ONE_KERNEL = "project under one kernel of the set"

CLAIMS = [
    _proved(
        id="omd.bregman",
        title="The divergence belongs to the potential",
        paper="Section 4.2, Eq. (4)",
        statement=r"$D_F(a, b) = F(a) - F(b) - \langle \nabla F(b), a - b \rangle$.",
        origin=Origin.PRINTED,
        check=check_bregman,
        controls=[Control("no linear term", partial(check_bregman, distance=normalised_divergence))],
    ),
    _proved(
        id="omd.three_point",
        title="The three-point identity",
        paper="Section 4.2, Theorem 1",
        statement=r"$D_F(a, c) - D_F(a, b) - D_F(b, c) = \langle \ln b - \ln c, a - b \rangle$.",
        origin=Origin.RECONSTRUCTED,
        check=check_three_point,
        controls=[Control("the arguments exchanged", partial(check_three_point, distance=exchanged_divergence))],
        rests_on=["omd.bregman"],
    ),
    _proved(
        id="omd.two_step",
        title="The two-step update is Eq. (4)",
        paper="Eq. (4), line 15",
        statement=r"With $\tilde q = \hat q_k e^{-\eta \hat\ell_k}$, the objectives $D_F(q, \tilde q)$ and "
        r"$\eta \langle q, \hat\ell_k \rangle + D_F(q, \hat q_k)$ differ by a constant, so they have the same "
        "minimisers over any set, convex or not.",
        origin=Origin.PRINTED,
        check=check_two_step,
        controls=[Control("exp(+ηℓ̂)", partial(check_two_step, first_step=ascending))],
    ),
    _sampled(
        id="omd.optimal_step",
        title="The computed step is the minimiser",
        paper="Eq. (4), line 15",
        statement=r"The reference's $\hat q_{k+1}$ minimises Eq. (4) over $\Delta(\mathcal{P}_{k+1})$: "
        r"its duality gap is at most $10^{-8}$.",
        check=check_optimal,
        controls=[Control(_ONE_KERNEL, partial(check_optimal, step=under_one_kernel))],
        rests_on=["omd.two_step"],
    ),
    _sampled(
        id="omd.pythagorean",
        title="The Pythagorean inequality, on the convex sets",
        paper="Eq. (4), Theorem 1",
        statement=r"For every $q \in \Delta(\mathcal{P}_{k+1})$, "
        r"$D_F(q, \hat q_{k+1}) + D_F(\hat q_{k+1}, \tilde q) \le D_F(q, \tilde q)$.",
        check=check_pythagorean,
        controls=[Control(_ONE_KERNEL, partial(check_pythagorean, step=under_one_kernel))],
        rests_on=["omd.three_point", "omd.optimal_step"],
    ),
]
