"""Theorem 2: the lower bound, on a reconstruction of its hard family and under corrected hypotheses."""

from functools import partial
from math import sqrt

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.outcome import Verdict
from proofs_numeric.theorem2.bayes import check_armed_bandit, check_linear_bandit
from proofs_numeric.theorem2.construction import check_decomposition, check_validity
from proofs_numeric.theorem2.inequalities import check_arm_divergence, check_constants, check_sign_divergence
from proofs_numeric.theorem2.learners import INSIDER_RUNS, LEARNER_RUNS, check_lower_bound
from reference.instances.hard_family import HardFamily


def _printed_norm_bound(family: HardFamily) -> float:
    return family.dimension / sqrt(48 * family.episodes)


_link = partial(Claim, paper="Theorem 2", origin=Origin.RECONSTRUCTED)

CLAIMS = [
    _link(
        id="theorem2.family",
        title="The hard family is valid",
        statement=r"Let 4 divide $H \ge 8$, and let $d, n \ge 2$, $A \ge \max(2^{d-1}, n)$ and "
        r"$K \ge \max((d-1)^2, nA)$. Then every member meets Definition 1 with $B^2 = 5/4$, and has "
        r"$S = 2 + 3H/4 + n(H/2 - 1) \le Hn$ states.",
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=check_validity,
        controls=[Control("the printed B = d/√(48K)", partial(check_validity, norm_bound=_printed_norm_bound))],
    ),
    _link(
        id="theorem2.decomposition",
        title="Its regret is that of H/2 bandits",
        statement=r"In expectation a policy pays $2\Delta$ for each wrong sign in phase 1 and $\varepsilon$ for each "
        r"hidden arm that it misses in phase 2, where $\Delta = 1/(4\sqrt{K})$ and $\varepsilon = \sqrt{nA/K}/4$.",
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=check_decomposition,
        controls=[Control("a wrong sign costs Δ", partial(check_decomposition, cost_of_sign=1))],
        rests_on=["theorem2.family"],
    ),
    _link(
        id="theorem2.sign_divergence",
        title="An episode says little about a sign",
        statement=r"For Bernoulli means $p, q \in [1/4, 3/4]$, $\mathrm{KL}(p, q) \le \frac{8}{3}(p - q)^2$.",
        method=Method.SYMBOLIC,
        expected=Verdict.PROVED,
        check=check_sign_divergence,
        controls=[Control("Pinsker's constant 2 in place of 8/3", partial(check_sign_divergence, constant=2))],
    ),
    _link(
        id="theorem2.arm_divergence",
        title="A pull says little about an arm",
        statement=r"For $0 \le \varepsilon \le 1/4$, "
        r"$\mathrm{KL}(1/2, 1/2 - \varepsilon) \le 8 \ln(4/3) \varepsilon^2$.",
        method=Method.SYMBOLIC,
        expected=Verdict.PROVED,
        check=check_arm_divergence,
        controls=[Control("Pinsker's constant 2 in place of 8 ln(4/3)", partial(check_arm_divergence, constant=2))],
    ),
    _link(
        id="theorem2.constants",
        title="The two constants",
        statement=r"With these divergences, Pinsker's inequality gives a regret of "
        r"$\frac{1}{4}(1 - 2/\sqrt{27})\sqrt{K} \ge 0.15\sqrt{K}$ for each sign, and of "
        r"$\frac{1}{4}(1 - \frac{1}{nA} - \frac{1}{2}\sqrt{\ln(4/3)})\sqrt{nAK} \ge 0.12\sqrt{nAK}$ for each bandit of "
        "phase 2. This claim is the arithmetic; the next two test the result against the best learner.",
        method=Method.SYMBOLIC,
        expected=Verdict.PROVED,
        check=check_constants,
        controls=[
            Control("0.16 in place of 0.15", partial(check_constants, signs=0.16)),
            Control("0.13 in place of 0.12", partial(check_constants, arms=0.13)),
        ],
        rests_on=["theorem2.sign_divergence", "theorem2.arm_divergence"],
    ),
    _link(
        id="theorem2.linear_bandit",
        title="No learner is better on a block of phase 1",
        statement=r"Averaged over the hidden signs, every learner has a regret of at least $0.15 (d-1)\sqrt{K}$.",
        method=Method.EXACT,
        expected=Verdict.PROVED,
        check=check_linear_bandit,
        controls=[Control("Δ half as large", partial(check_linear_bandit, shrink=2))],
        rests_on=["theorem2.constants"],
    ),
    _link(
        id="theorem2.armed_bandit",
        title="No learner is better on a bandit of phase 2",
        statement=r"Averaged over the hidden arm, every learner has a regret of at least $0.12\sqrt{nAK}$.",
        method=Method.EXACT,
        expected=Verdict.PROVED,
        check=check_armed_bandit,
        controls=[Control("ε half as large", partial(check_armed_bandit, shrink=2))],
        rests_on=["theorem2.constants"],
    ),
    Claim(
        id="theorem2.lower_bound",
        title="The lower bound, under corrected hypotheses",
        paper="Theorem 2, Remark 3",
        statement=r"Averaged over the family, every learner has "
        r"$$\mathbb{E} R(K) \ge 0.0375 H (d-1)\sqrt{K} + 0.03 H\sqrt{nAK},$$ where $H\sqrt{nAK} \ge \sqrt{HSAK}$. "
        r"As $A \ge 2^{d-1}$, the second term implies the first up to a constant, so this family does not show that "
        r"the upper bound is tight in $d$.",
        origin=Origin.REPAIR,
        method=Method.STATISTICAL,
        expected=Verdict.HOLDS,
        check=partial(check_lower_bound, simulation=LEARNER_RUNS),
        controls=[
            Control(
                "a player who is told what is hidden",
                partial(check_lower_bound, simulation=INSIDER_RUNS),
                [INSIDER_RUNS],
            )
        ],
        rests_on=["theorem2.decomposition", "theorem2.linear_bandit", "theorem2.armed_bandit"],
        uses=[LEARNER_RUNS],
    ),
]
