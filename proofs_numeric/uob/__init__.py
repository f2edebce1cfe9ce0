"""Section 4.2: the upper occupancy bound of line 12, and the loss estimator of line 13."""

from functools import partial

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.outcome import Verdict
from proofs_numeric.uob import bias, greedy, maxima
from proofs_numeric.uob.runs import MISMATCHED_RUNS, RUNS, check_along_runs

_CONVEX = "rectangular, interval"
_proved = partial(Claim, method=Method.SYMBOLIC, expected=Verdict.PROVED)
_sampled = partial(Claim, method=Method.RANDOMIZED, expected=Verdict.HOLDS)

CLAIMS = [
    _proved(
        id="uob.greedy_step",
        title="The greedy step is optimal",
        paper="Section 4.2, line 12",
        statement=r"Starting from the lower bounds and filling the successors in the order of falling $f$ maximises "
        r"$\sum_{s'} p(s') f(s')$ over the distributions $p$ between two bounds.",
        origin=Origin.RECONSTRUCTED,
        check=greedy.check_greedy_step,
        controls=[
            Control("fill in the rising order", partial(greedy.check_greedy_step, fill=greedy.from_the_wrong_end)),
            Control("start from zero", partial(greedy.check_greedy_step, fill=greedy.ignoring_lower_bounds)),
        ],
        set="interval",
    ),
    _sampled(
        id="uob.recursion_attains",
        title="The recursion finds the best vertex",
        paper="Section 4.2, line 12",
        statement=r"If $\mathcal{P}$ constrains each row by itself, Comp-UOB's backward recursion returns "
        r"$\max_{P \in \mathcal{P}} q^{P,\pi}(s)$.",
        origin=Origin.REPAIR,
        check=maxima.check_against_vertices,
        controls=[
            Control(
                "earlier rows ignore what follows",
                partial(maxima.check_against_vertices, recursion=maxima.without_looking_ahead),
            )
        ],
        rests_on=["uob.greedy_step"],
        set="interval",
    ),
    _sampled(
        id="uob.certified",
        title="The computed bound is the maximum",
        paper="Section 4.2, line 12",
        statement=r"The reference's $u_k(s,a)$ equals a maximum that is enclosed by weak duality, and the kernel that "
        "Comp-UOB returns attains it.",
        origin=Origin.REPAIR,
        check=maxima.check_against_certificates,
        controls=[
            Control(
                "rows chosen for another state",
                partial(maxima.check_against_certificates, recursion=maxima.for_the_wrong_state),
            )
        ],
        rests_on=["uob.recursion_attains"],
        set=_CONVEX,
        customisable=True,
    ),
    _sampled(
        id="uob.nested_sets",
        title="The three readings are ordered",
        paper="Eq. (3), line 12",
        statement=r"If $\theta^*$ is covered, "
        r"$q \le u_{\mathrm{shared}} \le u_{\mathrm{rectangular}} \le u_{\mathrm{interval}}$.",
        origin=Origin.RECONSTRUCTED,
        check=maxima.check_nesting,
        controls=[
            Control("rectangular below shared", partial(maxima.check_nesting, order=("rectangular", "shared"))),
            Control("interval below rectangular", partial(maxima.check_nesting, order=("interval", "rectangular"))),
        ],
        rests_on=["uob.certified"],
        set="shared, rectangular, interval",
    ),
    _sampled(
        id="uob.covers_truth",
        title="The bound is above the true occupancy",
        paper="Section 4.2, line 12, line 14",
        statement=r"While $\theta^*$ is covered, $q_k(s,a) \le u_k(s,a)$ for every pair.",
        origin=Origin.PRINTED,
        check=partial(check_along_runs, relation="q ≤ u", simulation=RUNS),
        controls=[Control("q̂ in place of u", partial(check_along_runs, relation="q ≤ q̂", simulation=RUNS), [RUNS])],
        rests_on=["uob.certified", "lemma1.coverage"],
        set=_CONVEX,
        uses=[RUNS],
        customisable=True,
    ),
    _sampled(
        id="uob.covers_iterate",
        title="The bound is above the iterate",
        paper="line 12, line 15, line 16",
        statement=r"$\hat q_k(s,a) \le u_k(s,a)$ for every pair, provided that lines 12 and 15 read Eq. (3) alike.",
        origin=Origin.RECONSTRUCTED,
        check=partial(check_along_runs, relation="q̂ ≤ u", simulation=RUNS),
        controls=[
            Control(
                "line 15 on the rectangular set, line 12 on Eq. (3) as printed",
                partial(check_along_runs, relation="q̂ ≤ u", simulation=MISMATCHED_RUNS),
                [MISMATCHED_RUNS],
            )
        ],
        rests_on=["uob.certified", "occupancy.converse"],
        set=_CONVEX,
        uses=[RUNS],
        customisable=True,
    ),
    _proved(
        id="uob.estimator_mean",
        title="The estimator's mean",
        paper="Section 4.2, line 13",
        statement=r"Given the past, $\mathbb{E} \hat\ell_k(s,a) = q_k(s,a) \ell_k(s,a) / (u_k(s,a) + \gamma)$.",
        origin=Origin.RECONSTRUCTED,
        check=bias.check_mean,
        controls=[Control("u − γ in the denominator", partial(bias.check_mean, estimator=bias.subtracting_gamma))],
        rests_on=["occupancy.probability"],
    ),
    _proved(
        id="uob.optimistic_bias",
        title="The estimator is optimistic",
        paper="Section 4.2, line 13",
        statement=r"If $q_k \le u_k$, then $0 \le \mathbb{E} \hat\ell_k(s,a) \le \ell_k(s,a)$.",
        origin=Origin.PRINTED,
        check=bias.check_optimism,
        controls=[Control("u/2 in place of u", partial(bias.check_optimism, estimator=bias.halving_the_bound))],
        rests_on=["uob.estimator_mean", "uob.covers_truth"],
    ),
]
