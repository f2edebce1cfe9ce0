"""The hard family is made of valid MDPs, and its regret is the sum of the regrets of its bandits."""

from collections.abc import Callable, Iterator
from itertools import product

from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.verdicts import Comparison, at_most, equal, in_every_trial
from reference.arrays import Policy
from reference.instances.families import random_policy
from reference.instances.hard_family import HardFamily, Member
from reference.linear_mixture import definition1_violations
from reference.occupancy import occupancy_measure
from reference.regret import regret

SUFFICIENT_NORM_BOUND = (5 / 4) ** 0.5


def check_validity(
    context: Context, norm_bound: Callable[[HardFamily], float] = lambda family: SUFFICIENT_NORM_BOUND
) -> Outcome:
    def comparisons(family: HardFamily) -> Iterator[Comparison]:
        mdp, horizon = family.draw(context.rng).mdp, family.horizon
        violations = definition1_violations(mdp.features, mdp.theta, norm_bound(family))
        yield equal(len(violations), 0, f"{family}: {violations[0] if violations else ''}")
        yield equal(mdp.shape.states, 2 + 3 * horizon / 4 + family.width * (horizon / 2 - 1), f"S of {family}")
        yield at_most(mdp.shape.states, horizon * family.width, f"S ≤ Hn in {family}")

    found = [comparison for family in _families() for comparison in comparisons(family)]
    return in_every_trial(found, "Members with H up to 16, n up to 5, d up to 4, and the least A and K or more.")


def check_decomposition(context: Context, cost_of_sign: float = 2) -> Outcome:
    """`cost_of_sign` is in units of Δ."""
    found = []
    for family in _families():
        member, policy = family.draw(context.rng), random_policy(family.shape, context.rng)
        signs, arms = _mistakes(family, member, policy)
        by_bandits = cost_of_sign * family.sign_gap * signs + family.arm_gap * arms
        found.append(equal(regret(member.mdp.kernel, [policy], [member.mean_loss]), by_bandits, str(family)))
    return in_every_trial(found, "Random members and policies; the best policy comes from backward induction.")


def _mistakes(family: HardFamily, member: Member, policy: Policy) -> tuple[float, float]:
    """The expected numbers of wrong signs and of missed arms in one episode."""
    q = occupancy_measure(member.mdp.kernel, policy)
    wrong = [(family.action_signs != sigma).sum(axis=1) for sigma in member.hidden_signs]
    signs = sum(q[2 * j][0] @ counts for j, counts in enumerate(wrong))
    arms = sum(1 - q[2 * (family.blocks + j) + 1].flat[arm] for j, arm in enumerate(member.hidden_arms))
    return signs, arms


def _families() -> Iterator[HardFamily]:
    for horizon, width, dimension, spare in product((8, 12, 16), (2, 3, 5), (2, 3, 4), (0, 3)):
        actions = max(2 ** (dimension - 1), width) + spare
        yield HardFamily(horizon, width, actions, dimension, width * actions * (1 + 10 * spare))
