"""The links L0 to L5 of Lemma 2 along runs of the learner, and the bound that they add up to."""

from dataclasses import replace
from functools import partial

from proofs_numeric.chain import wrong_parts
from proofs_numeric.chain.events import Process, widths_concentrate
from proofs_numeric.chain.instances import corridor, fork
from proofs_numeric.chain.judging import (
    RARE,
    check_conclusion,
    event_claim,
    event_control,
    link_claim,
    link_control,
    trap,
)
from proofs_numeric.chain.links import Link, Sides, supermartingale
from proofs_numeric.chain.orders import check_on_sizes, lemma2_order
from proofs_numeric.chain.run import Run
from proofs_numeric.chain.search_claims import search_claim
from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.outcome import Verdict
from reference.algorithm import Parts
from reference.parameters import DEFAULT_DELTA

NEVER_SHRINKS = "a set that stays the set of all kernels"
STUCK = trap(corridor(2), 150, wrong_parts.NEVER_SHRINKS, delta=DEFAULT_DELTA)
RANDOM_WIDTHS = trap(fork(), 16, Parts(radius=lambda gram, **given: 2.0), delta=RARE)  # e_k < 1 from k = 5 or so


def _twice_the_horizon(run: Run) -> Sides:
    return run.difference, 2 * run.bounds.shape.horizon


def _widths_never_fall_short(run: Run) -> Process:
    return replace(widths_concentrate(run, chord=1), level=1e-6)


link = partial(link_claim, paper="Lemma 2")

CLAIMS = [
    link(
        "lemma2.trivial_bound",
        title="L0: the trivial bound",
        statement=r"Let $D_k = \sum_{s,a} |q_k^s(s,a) - q_k(s,a)|$, with the worst $P_k^s \in \mathcal{P}_k$ for each "
        r"state. Then $D_k \le S-2$.",
        controls=[
            link_control("2H, as if one kernel served all states", Link("2H", _twice_the_horizon), trap(corridor(8), 1))
        ],
        rests_on=["occupancy.constraints", "uob.recursion_attains"],
    ),
    link(
        "lemma2.row_error",
        title="L1: each row is within its width",
        statement=r"While $\theta^*$ is covered, $\frac{1}{2} \|P_k^s(\cdot|x,a) - P(\cdot|x,a)\|_1 \le e_k(x,a)$, "
        r"where $e_k(x,a) = \min(1, \beta_{k,h} \sum_y \|\phi(y|x,a)\|_{M_{k-1,h}^{-1}})$.",
        controls=[link_control(NEVER_SHRINKS, "lemma2.row_error", STUCK)],
        rests_on=["lemma1.coverage"],
    ),
    link(
        "lemma2.expected_width",
        title="L2: the difference is at most the expected width",
        statement=r"$D_k \le \mathbb{E}_k Y_k$, where $Y_k = \sum_m N_m e_k(s_{k,m}, a_{k,m})$ and $N_m$ counts the "
        r"states of the layers $m+1$ to $H-1$.",
        controls=[link_control(NEVER_SHRINKS, "lemma2.expected_width", STUCK)],
        rests_on=["lemma2.row_error", "lemma2.swap_identity", "lemma2.half_distance"],
    ),
    link(
        "lemma2.e2_step",
        title="L3: the widths give a supermartingale",
        statement=r"With $N = \sum_m N_m$, $\mathbb{E}_k \exp((\mathbb{E}_k Y_k / c - Y_k)/N) \le 1$. The mean is "
        "taken exactly, over all trajectories.",
        controls=[
            link_control("c = 1", Link("c = 1", supermartingale(partial(widths_concentrate, chord=1))), RANDOM_WIDTHS)
        ],
        rests_on=["lemma2.chord"],
    ),
    event_claim(
        widths_concentrate,
        id="lemma2.e2_rate",
        title="L3: the event E2",
        paper="Lemma 2",
        statement=r"With probability at least $1-\delta$, for all $K$ at once, "
        r"$\sum_{k=2}^K \mathbb{E}_k Y_k \le c \, (\sum_{k=2}^K Y_k + N \ln(1/\delta))$.",
        controls=[event_control("the sum of the Y_k for that of their means", _widths_never_fall_short, RANDOM_WIDTHS)],
        rests_on=["lemma2.e2_step"],
    ),
    link(
        "lemma2.potential",
        title="L4: the elliptical potential",
        statement=r"Let $w_k$ be $\|\phi\|_{M_{k-1,h}^{-1}}$ at the imaginary next state. Then $\sum_k \ln(1+w_k^2)$ "
        r"is at most $G_K = \ln(\det M_{K,h} / \lambda^d)$, and line 8 makes the two equal.",
        controls=[
            link_control("M is never updated", "lemma2.potential", trap(corridor(2), 2, wrong_parts.NEVER_REGRESSES))
        ],
        rests_on=["lemma1.determinant"],
    ),
    link(
        "lemma2.information_gain",
        title="L4: the largest information gain",
        statement=r"$G_K \le \bar{G} = d \ln(1 + K/(d\lambda))$, for any $\lambda > 0$.",
        controls=[
            link_control(
                "features of norm 2", "lemma2.information_gain", trap(corridor(2), 2, wrong_parts.DOUBLED_FEATURES)
            )
        ],
        rests_on=["definition1.valid"],
    ),
    link(
        "lemma2.width_sum",
        title="L5: the widths along the trajectories",
        paper="Lemma 2, Eq. (2)",
        statement=r"$\sum_{k=2}^K e_k(s_{k,m}, a_{k,m}) \le \sqrt{K (n_{m+1}^2 \beta_{K,m}^2 + \frac{1}{2}) G_K}$, "
        r"where $n_{m+1} = |S_{m+1}|$. This is the only use of the argmax in Eq. (2).",
        controls=[
            link_control(
                "argmin in Eq. (2)", "lemma2.width_sum", trap(corridor(2), 3, wrong_parts.LEAST_UNCERTAIN_STATE)
            )
        ],
        rests_on=["lemma2.potential", "lemma2.clipped_square"],
    ),
    search_claim("lemma2", "Lemma 2", "M is never updated", wrong_parts.NEVER_REGRESSES, "lemma2.potential"),
    link(
        "lemma2.result",
        title="Lemma 2 with explicit constants",
        statement=r"On E1 and E2, so with probability at least $1-2\delta$, and for any $\lambda > 0$, "
        r"$$\sum_k D_k \le \Lambda = S-2 + c \sum_m N_m \sqrt{K \bar{G} (n_{m+1}^2 \bar{\beta}^2 + 1/2)} "
        r"+ cN \ln(1/\delta),$$ where $\bar{\beta}$ is Lemma 1's radius at the information gain $\bar{G}$.",
        check=partial(check_conclusion, "lemma2.result"),
        controls=[link_control(NEVER_SHRINKS, "lemma2.result", replace(STUCK, episodes=1750))],
        rests_on=[
            *("lemma2.trivial_bound", "lemma2.expected_width", "lemma2.e2_rate"),
            *("lemma2.information_gain", "lemma2.width_sum", "lemma2.search"),
        ],
    ),
    Claim(
        id="lemma2.order",
        title="Lemma 2's order, for fixed B and λ",
        paper="Lemma 2, Remark 2",
        statement=r"If $\lambda \ge \delta$ and $K \ge 3$, the smaller of $\Lambda$ and $K(S-2)$ is at most "
        r"$(10 + 3B\sqrt{\lambda}) \, d S^2 \sqrt{K} \ln(K/\delta)$. That is within the printed "
        r"$O(d S^2 \sqrt{K} \ln^2(K/\delta))$, and free of $A$.",
        origin=Origin.PRINTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=partial(check_on_sizes, lemma2_order),
        controls=[Control("a constant free of B and λ", partial(check_on_sizes, partial(lemma2_order, prior=1)))],
        rests_on=["lemma2.result"],
    ),
]
