"""Section 3's identities, proved by running the reference on symbols."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from math import prod

import numpy as np

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.symbolic import on_every_shape, symbolic_kernel, symbolic_policy, symbolic_tables
from reference.arrays import Array, Kernel, Number, Occupancy, Policy, inner_product
from reference.layered_mdp import Shape, shape_of
from reference.occupancy import flow_residuals, induced_policy, inflow, mass_residuals, occupancy_measure
from reference.regret import regret, regret_from_occupancies
from reference.values import expected_loss, policy_values

Measure = Callable[[Kernel, Policy], Occupancy]
Path = tuple[tuple[int, int], ...]
EPISODES = 2  # both sides of Eq. (1) are sums over the episodes


def ignoring_actions(kernel: Kernel, policy: Policy) -> Occupancy:
    """Wrong: every action moves as the first one does."""
    return occupancy_measure([layer[:, [0] * layer.shape[1]] for layer in kernel], policy)


def paths_from(kernel: Kernel, policy: Policy, layer: int, pair: tuple[int, int]) -> Iterator[tuple[Path, Number]]:
    """Every way in which an episode can go on from a pair, with its probability."""
    later = [list(np.ndindex(table)) for table in shape_of(kernel).tables[layer + 1 :]]
    for path in product([pair], *later):
        steps = enumerate(pairwise(path), start=layer)
        yield path, prod(kernel[h][s, a, t] * policy[h + 1][t, b] for h, ((s, a), (t, b)) in steps)


def probability(context: Context, measure: Measure = occupancy_measure) -> Outcome:
    def differences(shape: Shape) -> list[Array]:
        kernel, policy = symbolic_kernel("P", shape), symbolic_policy("pi", shape)
        unexplained = [layer.copy() for layer in measure(kernel, policy)]
        for action in range(shape.actions):
            for path, chance in paths_from(kernel, policy, 0, (0, action)):
                for layer, pair in zip(unexplained, path, strict=True):
                    layer[pair] -= policy[0][0, action] * chance
        return unexplained

    return on_every_shape(differences, "The other side enumerates all trajectories.")


def values(context: Context, skipped_steps: int = 0) -> Outcome:
    def differences(shape: Shape) -> Iterator[Number]:
        kernel, policy, loss = symbolic_kernel("P", shape), symbolic_policy("pi", shape), symbolic_tables("l", shape)
        for h, (action_values, state_values) in enumerate(zip(*policy_values(kernel, policy, loss), strict=False)):
            yield state_values - (policy[h] * action_values).sum(axis=1)
            for s, a in np.ndindex(action_values.shape):
                yield action_values[s, a] - sum(
                    chance * loss[h + j][path[j]]
                    for path, chance in paths_from(kernel, policy, h, (s, a))
                    for j in range(skipped_steps, len(path))
                )
        yield expected_loss(kernel, policy, loss) - inner_product(occupancy_measure(kernel, policy), loss)

    return on_every_shape(differences, "The other side enumerates all trajectories.")


def constraints(context: Context, measure: Measure = occupancy_measure) -> Outcome:
    def differences(shape: Shape) -> list[Array]:
        kernel = symbolic_kernel("P", shape)
        q = measure(kernel, symbolic_policy("pi", shape))
        return mass_residuals(q) + flow_residuals(q, kernel)

    return on_every_shape(differences)


def converse(context: Context, conserve_flow: bool = True) -> Outcome:
    def differences(shape: Shape) -> Iterator[Array]:
        # The constraints fix one entry of each state and leave the others free, so this q is their general solution.
        kernel, q = symbolic_kernel("P", shape), symbolic_tables("q", shape)
        for h, layer in enumerate(q):
            if h > 0 and conserve_flow:
                layer[:, -1] += inflow(q[h - 1], kernel[h - 1]) - layer.sum(axis=1)
            else:
                layer[-1, -1] += 1 - layer.sum()
        for rebuilt, layer in zip(occupancy_measure(kernel, induced_policy(q)), q, strict=True):
            yield rebuilt - layer

    return on_every_shape(differences, "Wherever no q(s) is 0.")


def regret_identity(context: Context, shift: int = 0) -> Outcome:
    def differences(shape: Shape) -> Iterator[Number]:
        kernel, comparator = symbolic_kernel("P", shape), symbolic_policy("best", shape)
        policies = [symbolic_policy(f"pi{k}_", shape) for k in range(EPISODES + shift)]
        losses = [symbolic_tables(f"l{k}_", shape) for k in range(EPISODES)]
        by_values = regret(kernel, policies[:EPISODES], losses, comparator)
        yield by_values - regret_from_occupancies(kernel, policies[shift:], losses, comparator)

    return on_every_shape(differences, f"K = {EPISODES}, against any comparator.")


proved_as_printed = partial(Claim, origin=Origin.PRINTED, method=Method.SYMBOLIC, expected=Verdict.PROVED)

CLAIMS = [
    proved_as_printed(
        id="occupancy.probability",
        title="q is the probability of a visit",
        paper="Section 3.1",
        statement=r"The forward recursion computes $$q^{P,\pi}(s,a) = \Pr[(s_h,a_h) = (s,a) \mid P, \pi].$$",
        check=probability,
        controls=[Control("transitions that ignore the action", partial(probability, measure=ignoring_actions))],
    ),
    proved_as_printed(
        id="occupancy.values",
        title="Q, V and the expected loss",
        paper="Section 3",
        statement=r"The backward recursion computes "
        r"$$Q_h(s,a) = \mathbb{E}[\sum_{j=h}^{H-1} \ell(s_j,a_j) \mid (s_h,a_h) = (s,a)]$$ and "
        r"$V_h(s) = \sum_a \pi(a|s) Q_h(s,a)$, and the expected loss is $\ell(\pi) = \langle q^{P,\pi}, \ell \rangle$.",
        check=values,
        controls=[Control("a sum that starts at j = h + 1", partial(values, skipped_steps=1))],
        rests_on=["occupancy.probability"],
    ),
    proved_as_printed(
        id="occupancy.constraints",
        title="The two constraints",
        paper="Section 3.1",
        statement=r"Each layer of $q = q^{P,\pi}$ sums to 1, and for each inner state $s$, "
        r"$$\sum_{s',a'} q(s',a') P(s|s',a') = \sum_a q(s,a).$$",
        check=constraints,
        controls=[Control("transitions that ignore the action", partial(constraints, measure=ignoring_actions))],
        rests_on=["occupancy.probability"],
    ),
    Claim(
        id="occupancy.converse",
        title="The constraints describe Δ(P)",
        paper="Section 3.1, line 16",
        statement=r"If $q$ meets both constraints, then its induced policy $\pi^q(a|s) = q(s,a)/q(s)$ gives it back: "
        r"$$q^{P,\pi^q} = q.$$",
        origin=Origin.RECONSTRUCTED,
        method=Method.SYMBOLIC,
        expected=Verdict.PROVED,
        check=converse,
        controls=[Control("the first constraint alone", partial(converse, conserve_flow=False))],
        rests_on=["occupancy.constraints"],
    ),
    proved_as_printed(
        id="occupancy.regret_identity",
        title="Regret is linear in q",
        paper="Eq. (1)",
        statement=r"$$\sum_{k=1}^K \ell_k(\pi_k) - \sum_{k=1}^K \ell_k(\pi^*) "
        r"= \sum_{k=1}^K \langle q^{P,\pi_k} - q^*, \ell_k \rangle.$$",
        check=regret_identity,
        controls=[Control("each loss charged to the next episode's policy", partial(regret_identity, shift=1))],
        rests_on=["occupancy.values"],
    ),
]
