"""Section 3 in floating point, on random MDPs or the user's: what the symbolic proofs leave out."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from math import log

import numpy as np
from scipy.special import rel_entr

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.verdicts import FALSE_ALARM, Comparison, at_most, equal, in_every_trial
from reference.arrays import Array, Kernel, Loss, Occupancy, Policy
from reference.instances.families import random_loss, random_policy
from reference.interaction import sample_trajectory
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP
from reference.occupancy import flow_residuals, induced_policy, mass_residuals, occupancy_measure
from reference.regret import add_losses, best_policy_in_hindsight, regret
from reference.values import best_policy, policy_values
from reference.violations import ROUNDING


def sparse_policy(shape: Shape, rng: np.random.Generator) -> list[Array]:
    """A policy that never takes some actions, so that some states may be out of its reach."""
    return induced_policy([layer * (rng.random(layer.shape) < 0.5) for layer in random_policy(shape, rng)])


def normalised_by_layer(q: Occupancy) -> Policy:
    return [layer / layer.sum() for layer in q]


def round_trip(context: Context, policy_of: Callable[[Occupancy], Policy] = induced_policy) -> Outcome:
    found, unreached = [], 0
    for index, mdp in enumerate(context.mdps(context.pick(300, 3000))):
        q = occupancy_measure(mdp.kernel, sparse_policy(mdp.shape, context.rng))
        unreached += sum(int((layer.sum(axis=1) == 0).sum()) for layer in q)
        residuals = np.hstack([*mass_residuals(q), *flow_residuals(q, mdp.kernel)])
        rebuilt = occupancy_measure(mdp.kernel, policy_of(q))
        found.append(equal(residuals, 0, f"trial {index}, constraints"))
        found.append(equal(np.vstack(rebuilt), np.vstack(q), f"trial {index}, q from its own policy"))
    return in_every_trial(found, f"Sparse policies on {context.subject}; {unreached} times a state had q(s) = 0.")


def myopic(kernel: Kernel, losses: list[Loss]) -> Policy:
    return best_policy([0 * layer for layer in kernel], reduce(add_losses, losses))


def hindsight(context: Context, best_of: Callable[[Kernel, list[Loss]], Policy] = best_policy_in_hindsight) -> Outcome:
    found = []
    for index, mdp in enumerate(context.mdps(context.pick(60, 1000))):
        losses = [random_loss(mdp.shape, context.rng) for _ in range(3)]
        best = best_of(mdp.kernel, list(losses))
        action_values, state_values = policy_values(mdp.kernel, best, reduce(add_losses, losses))
        for h, layer in enumerate(action_values):
            found.append(at_most(state_values[h][:, None], layer, f"trial {index}, layer {h}, V ≤ Q"))
        rival = [sparse_policy(mdp.shape, context.rng)] * len(losses)
        found.append(at_most(0, regret(mdp.kernel, rival, losses, best), f"trial {index}, a fixed policy's regret"))
    return in_every_trial(found, f"Bellman's condition at every pair, and a random rival, on {context.subject}.")


def mirrored(kernel: Kernel) -> Kernel:
    return [layer[:, :, ::-1] for layer in kernel]


def frequencies(context: Context, world: Callable[[Kernel], Kernel] = list) -> Outcome:
    count, episodes = context.pick((4, 3000), (8, 20_000))

    def deviations(mdp: LinearMixtureMDP, where: str) -> Iterator[Comparison]:
        policy, loss = random_policy(mdp.shape, context.rng), random_loss(mdp.shape, context.rng)
        kernel, visits = world(mdp.kernel), [np.zeros(table) for table in mdp.shape.tables]
        for _ in range(episodes):
            for layer, pair in zip(visits, sample_trajectory(kernel, policy, loss, context.rng).pairs, strict=True):
                layer[pair] += 1
        seen = np.vstack(visits) / episodes
        q = np.vstack(occupancy_measure(mdp.kernel, policy)).clip(ROUNDING, 1 - ROUNDING)
        surprise = episodes * (rel_entr(seen, q) + rel_entr(1 - seen, 1 - q))
        yield at_most(surprise, log(2 * count * q.size / FALSE_ALARM), where)

    found = [made for index, mdp in enumerate(context.mdps(count)) for made in deviations(mdp, f"trial {index}")]
    return in_every_trial(found, f"{count} random policies, n = {episodes:,} episodes each, on {context.subject}.")


CLAIMS = [
    Claim(
        id="occupancy.round_trip",
        title="The constraints, with unreached states",
        paper="Section 3.1, line 16",
        statement=r"$q = q^{P,\pi}$ meets both constraints, and $q^{P,\pi^q} = q$, also if some $q(s)$ is 0. "
        r"The main text leaves $\pi^q$ undefined there, and the reference plays uniformly.",
        origin=Origin.RECONSTRUCTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=round_trip,
        controls=[Control("q divided by its layer's mass", partial(round_trip, policy_of=normalised_by_layer))],
        rests_on=["definition1.valid", "occupancy.converse"],
        customisable=True,
    ),
    Claim(
        id="occupancy.hindsight",
        title="The best policy in hindsight",
        paper="Section 3",
        statement=r"Backward induction on $\sum_k \ell_k$ gives a policy with $V^*(s) \le Q^*(s,a)$ everywhere, hence "
        r"$$\pi^* \in \operatorname{argmin}_{\pi \in \Pi} \sum_{k=1}^K \ell_k(\pi).$$",
        origin=Origin.RECONSTRUCTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=hindsight,
        controls=[Control("the least immediate loss in each state", partial(hindsight, best_of=myopic))],
        rests_on=["occupancy.values"],
        customisable=True,
    ),
    Claim(
        id="occupancy.frequencies",
        title="Episodes visit pairs as q says",
        paper="Section 3, lines 3, 5, 7 and 17",
        statement=r"The share $f(s,a)$ of $n$ sampled episodes that visit $(s,a)$ obeys Chernoff's bound, "
        r"$$n \, \mathrm{kl}(f(s,a), q(s,a)) \le \ln(2m/\alpha),$$ for all $m$ pairs tried, where $\alpha = 10^{-9}$.",
        origin=Origin.RECONSTRUCTED,
        method=Method.STATISTICAL,
        expected=Verdict.HOLDS,
        check=frequencies,
        controls=[Control("successors drawn in reverse order", partial(frequencies, world=mirrored))],
        rests_on=["occupancy.probability"],
        customisable=True,
    ),
]
