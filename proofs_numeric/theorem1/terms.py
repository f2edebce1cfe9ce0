"""The bounds on REG, ERROR, BIAS1 and BIAS2, step by step along runs of the learner."""

from functools import partial
from math import log

from proofs_numeric.chain import links, wrong_parts
from proofs_numeric.chain.instances import bandit, corridor, lanes, one_step
from proofs_numeric.chain.judging import link_claim, link_control, trap
from proofs_numeric.chain.links import Link, Sides
from proofs_numeric.chain.run import Run
from proofs_numeric.claim import Origin

TWO_SETS = "project on a wider set than the one that gives u"
DRIFTING = trap(one_step([0.5, 0.5], [0.9, 1]), 60, wrong_parts.PROJECTS_ON_ALL_KERNELS, eta=1, gamma=0.01)
WISHFUL = trap(one_step([0.5, 0.5], [0, 1]), 40, wrong_parts.PROJECTS_ON_ALL_KERNELS)
WITHOUT_TRUTH = "a set that does not hold P"
OVERESTIMATING = trap(corridor(2), 200, wrong_parts.WRONG_KERNEL)


def _start_of_policy_only(run: Run) -> Sides:
    return links.initial_divergence(run)[0], run.bounds.shape.horizon * log(run.bounds.shape.actions)


def _first_order_descent(run: Run) -> Sides:
    return links.descent(run)[0], 0


link = partial(link_claim, paper="Theorem 1")

CLAIMS = [
    link(
        "theorem1.reg_start",
        title="REG: the distance at the start",
        paper="Theorem 1, line 2",
        statement=r"$D_F(q^*, \hat{q}_1) \le D_0 = \sum_h \ln(|S_h| A)$.",
        controls=[link_control("H ln A, without the states", Link("", _start_of_policy_only), trap(corridor(2), 1))],
        rests_on=["occupancy.constraints"],
    ),
    link(
        "theorem1.reg_projection",
        title="REG: projecting brings q* no further",
        paper="Theorem 1, Eq. (4)",
        statement=r"With $\tilde{q} = \hat{q}_k \exp(-\eta\hat{\ell}_k)$, $D_F(q^*, \hat{q}_{k+1}) \le "
        r"D_F(q^*, \tilde{q})$. This is the only step that needs a convex $\Delta(\mathcal{P}_{k+1})$.",
        origin=Origin.REPAIR,
        controls=[link_control(WITHOUT_TRUTH, "theorem1.reg_projection", trap(lanes(2), 40, wrong_parts.WRONG_KERNEL))],
        rests_on=["omd.pythagorean", "lemma1.coverage"],
    ),
    link(
        "theorem1.reg_descent",
        title="REG: one step of mirror descent",
        statement=r"$\eta \langle \hat{q}_k - q^*, \hat{\ell}_k \rangle - D_F(q^*, \hat{q}_k) + "
        r"D_F(q^*, \hat{q}_{k+1}) \le \frac{\eta^2}{2} \langle \hat{q}_k, \hat{\ell}_k^2 \rangle$.",
        origin=Origin.REPAIR,
        controls=[link_control("no second-order term", Link("", _first_order_descent), trap(bandit([1, 1]), 1))],
        rests_on=["theorem1.reg_projection", "theorem1.exponential", "omd.three_point"],
    ),
    link(
        "theorem1.reg_second_moment",
        title="REG: the second moment",
        statement=r"$\langle \hat{q}_k, \hat{\ell}_k^2 \rangle \le \sum_{s,a} \hat{\ell}_k(s,a)$.",
        controls=[link_control(TWO_SETS, "theorem1.reg_second_moment", DRIFTING)],
        rests_on=["theorem1.weighted_estimate", "uob.covers_iterate"],
    ),
    link(
        "theorem1.reg_estimated_loss",
        title="REG: the sum of all estimates",
        statement=r"On E1 and E3, $\sum_k \sum_{s,a} \hat{\ell}_k \le KX + H \ln(1/\delta) / (2\gamma)$.",
        controls=[link_control(WITHOUT_TRUTH, "theorem1.reg_estimated_loss", OVERESTIMATING)],
        rests_on=["theorem1.e3_rate", "uob.covers_truth"],
    ),
    link(
        "theorem1.reg_total",
        title="REG",
        statement=r"On E1 and E3, REG is at most $D_0/\eta + \eta KX/2 + \eta H \ln(1/\delta) / (4\gamma)$.",
        origin=Origin.REPAIR,
        controls=[
            link_control("q̂ never moves", "theorem1.reg_total", trap(bandit([0, 1]), 200, wrong_parts.IGNORES_LOSSES))
        ],
        rests_on=[
            *("theorem1.reg_start", "theorem1.reg_descent"),
            *("theorem1.reg_second_moment", "theorem1.reg_estimated_loss"),
        ],
    ),
    link(
        "theorem1.error",
        title="ERROR",
        statement=r"$\langle q_k - \hat{q}_k, \ell_k \rangle \le D_k / 2$, with Lemma 2's $D_k$.",
        controls=[link_control(TWO_SETS, "theorem1.error", WISHFUL)],
        rests_on=["lemma2.half_distance", "uob.covers_iterate"],
    ),
    link(
        "theorem1.bias1_mean",
        title="BIAS1: the mean of the bias",
        statement=r"$\hat{q}_k (\ell_k - \mathbb{E}_k \hat{\ell}_k) \le u_k - q_k + \gamma$ at each pair.",
        controls=[link_control(TWO_SETS, "theorem1.bias1_mean", DRIFTING)],
        rests_on=["theorem1.weighted_estimate", "uob.covers_iterate", "uob.covers_truth"],
    ),
    link(
        "theorem1.bias1_range",
        title="BIAS1: the range of the noise",
        statement=r"$\hat{q}_k(s,a) \hat{\ell}_k(s,a) \le 1$ whichever pair is visited, so "
        r"$0 \le \langle \hat{q}_k, \hat{\ell}_k \rangle \le H$.",
        controls=[link_control(TWO_SETS, "theorem1.bias1_range", DRIFTING)],
        rests_on=["theorem1.weighted_estimate", "uob.covers_iterate"],
    ),
    link(
        "theorem1.bias1_total",
        title="BIAS1",
        statement=r"On E1 and E5, BIAS1 is at most $\sum_k D_k + \gamma KX + H \sqrt{K \ln(1/\delta) / 2}$.",
        controls=[
            link_control(
                "half the estimate", "theorem1.bias1_total", trap(bandit([1]), 150, wrong_parts.HALVED_ESTIMATE)
            )
        ],
        rests_on=["theorem1.bias1_mean", "theorem1.e5_rate"],
    ),
    link(
        "theorem1.bias2",
        title="BIAS2",
        statement=r"On E1 and E4, BIAS2 is at most $H \ln(X/\delta) / (2\gamma)$.",
        controls=[link_control(WITHOUT_TRUTH, "theorem1.bias2", OVERESTIMATING)],
        rests_on=["theorem1.e4_rate", "uob.covers_truth"],
    ),
]
