"""The events E3 to E5: each one's supermartingale, exactly and episode by episode, and how often it fails."""

from functools import partial

from proofs_numeric.chain import wrong_parts
from proofs_numeric.chain.events import (
    each_estimate_concentrates,
    estimates_concentrate,
    weighted_estimates_concentrate,
)
from proofs_numeric.chain.instances import bandit, lanes
from proofs_numeric.chain.judging import RARE, event_claim, event_control, link_claim, link_control, trap
from proofs_numeric.chain.links import Link, supermartingale

NO_GAMMA = "the estimator ℓ/u, without γ"
RARELY_PULLED = trap(bandit([1] * 6 + [0] * 6), 8, wrong_parts.NO_GAMMA, eta=0.001, gamma=1, delta=RARE)
RANGE_ONE = "a range of 1 in place of H"
ALL_OR_NOTHING = trap(lanes(9), 1, eta=0.001, gamma=0.001, delta=RARE)
with_range_one = partial(weighted_estimates_concentrate, spread=1)

link = partial(link_claim, paper="Theorem 1")
event = partial(event_claim, paper="Theorem 1")

CLAIMS = [
    link(
        "theorem1.e3_step",
        title="All estimates together give a supermartingale",
        statement=r"$\mathbb{E}_k \exp(\frac{2\gamma}{H} \sum_{s,a} (\hat{\ell}_k - q_k \ell_k / u_k)) \le 1$. The "
        "mean is taken exactly, over all trajectories.",
        controls=[link_control(NO_GAMMA, "theorem1.e3_step", RARELY_PULLED)],
        rests_on=["theorem1.implicit_exploration"],
    ),
    event(
        estimates_concentrate,
        id="theorem1.e3_rate",
        title="The event E3",
        statement=r"With probability at least $1-\delta$, for all $K$ at once, "
        r"$\sum_k \sum_{s,a} (\hat{\ell}_k - q_k \ell_k / u_k) \le H \ln(1/\delta) / (2\gamma)$.",
        controls=[event_control(NO_GAMMA, estimates_concentrate, RARELY_PULLED)],
        rests_on=["theorem1.e3_step"],
    ),
    link(
        "theorem1.e4_step",
        title="Each pair's estimates give a supermartingale",
        statement=r"$\mathbb{E}_k \exp(2\gamma (\hat{\ell}_k - q_k \ell_k / u_k)(s,a)) \le 1$ for each pair.",
        controls=[link_control(NO_GAMMA, "theorem1.e4_step", RARELY_PULLED)],
        rests_on=["theorem1.implicit_exploration"],
    ),
    event(
        each_estimate_concentrates,
        id="theorem1.e4_rate",
        title="The event E4",
        statement=r"With probability at least $1-\delta$, for all $K$ and all $X = (S-1)A$ pairs at once, "
        r"$\sum_k (\hat{\ell}_k - q_k \ell_k / u_k)(s,a) \le \ln(X/\delta) / (2\gamma)$.",
        controls=[event_control(NO_GAMMA, each_estimate_concentrates, RARELY_PULLED)],
        rests_on=["theorem1.e4_step"],
    ),
    link(
        "theorem1.e5_step",
        title="The weighted estimates give a supermartingale",
        statement=r"$\mathbb{E}_k \exp(t \langle \hat{q}_k, \mathbb{E}_k \hat{\ell}_k - \hat{\ell}_k \rangle) \le "
        r"\exp(t^2 H^2 / 8)$ at $t = \sqrt{8 \ln(1/\delta) / K} / H$. The mean is exact here too.",
        controls=[link_control(RANGE_ONE, Link(RANGE_ONE, supermartingale(with_range_one)), ALL_OR_NOTHING)],
        rests_on=["theorem1.bias1_range"],
    ),
    event(
        weighted_estimates_concentrate,
        id="theorem1.e5_rate",
        title="The event E5",
        statement=r"With probability at least $1-\delta$, $\sum_k \langle \hat{q}_k, \mathbb{E}_k \hat{\ell}_k - "
        r"\hat{\ell}_k \rangle \le H \sqrt{K \ln(1/\delta) / 2}$.",
        controls=[event_control(RANGE_ONE, with_range_one, ALL_OR_NOTHING)],
        rests_on=["theorem1.e5_step"],
    ),
]
