"""The four bounds added up, the order that the paper prints, and what its η optimises."""

from functools import partial

from proofs_numeric.chain import wrong_parts
from proofs_numeric.chain.instances import bandit
from proofs_numeric.chain.judging import check_conclusion, link_claim, link_control, trap
from proofs_numeric.chain.orders import check_on_sizes, rate_is_optimal, theorem1_order
from proofs_numeric.chain.search_claims import search_claim
from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.outcome import Verdict

on_sizes = partial(Claim, method=Method.RANDOMIZED, expected=Verdict.HOLDS)

CLAIMS = [
    search_claim("theorem1", "Theorem 1", "half the estimate", wrong_parts.HALVED_ESTIMATE, "theorem1.bias1_mean"),
    link_claim(
        "theorem1.result",
        title="Theorem 1 with explicit constants",
        paper="Theorem 1",
        statement=r"For a convex reading of Eq. (3) and any $\eta, \gamma > 0$, on E1 to E5 and so with probability at "
        r"least $1-5\delta$, $$R(K) \le \frac{3}{2}\Lambda + \frac{D_0}{\eta} + (\frac{\eta}{2} + \gamma) KX + "
        r"H \sqrt{K \ln(1/\delta)/2} + \frac{H \ln(X/\delta)}{2\gamma} + \frac{\eta H \ln(1/\delta)}{4\gamma}.$$",
        origin=Origin.REPAIR,
        expected=Verdict.VACUOUS,
        check=partial(check_conclusion, "theorem1.result"),
        controls=[
            link_control(
                "q̂ never moves, on a bandit", "theorem1.result", trap(bandit([0, 1]), 1000, wrong_parts.IGNORES_LOSSES)
            )
        ],
        rests_on=[
            *("theorem1.decomposition", "theorem1.reg_total", "theorem1.error", "theorem1.bias1_total"),
            *("theorem1.bias2", "theorem1.search", "lemma2.result"),
        ],
    ),
    on_sizes(
        id="theorem1.learning_rate",
        title="What the paper's η optimises",
        paper="Theorem 1, line 1",
        statement=r"$\eta = \sqrt{H \ln(HSA/\delta) / (KSA)}$ minimises $H \ln(HSA/\delta) / \eta + \eta KSA$.",
        origin=Origin.RECONSTRUCTED,
        check=partial(check_on_sizes, rate_is_optimal),
        controls=[Control("an η larger by 1%", partial(check_on_sizes, partial(rate_is_optimal, mistuning=1.01)))],
    ),
    on_sizes(
        id="theorem1.order",
        title="Theorem 1's order, for fixed B and λ",
        paper="Theorem 1, Remark 1",
        statement=r"With the paper's $\eta$ and $\gamma$, the four bounds add up to at most $\frac{3}{2} \sum_k D_k + "
        r"4\sqrt{HSAK \ln(HSA/\delta)} + \frac{1}{4} H \ln(1/\delta)$. With Lemma 2's order, that is the printed one.",
        origin=Origin.REPAIR,
        check=partial(check_on_sizes, theorem1_order),
        controls=[
            Control("η and γ four times as large", partial(check_on_sizes, partial(theorem1_order, mistuning=4)))
        ],
        rests_on=["theorem1.result", "theorem1.learning_rate", "lemma2.order"],
    ),
]
