"""The lower bound against a real learner, on whole members of the family."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import log, sqrt
from statistics import fmean

from proofs_numeric.context import Context, Simulation
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.theorem2.inequalities import ARM_REGRET, SIGN_REGRET
from proofs_numeric.verdicts import CONFIDENCE, FALSE_ALARM
from reference.algorithm import Learner
from reference.arrays import Policy
from reference.instances.adversaries import iid
from reference.instances.hard_family import HardFamily, Member
from reference.instances.instance import Instance
from reference.interaction import Player, interact
from reference.parameters import theorem1_parameters
from reference.regret import regret
from reference.trajectory import Trajectory
from reference.values import best_policy


def lower_bound(family: HardFamily) -> float:
    """0.0375 H(d − 1)√K + 0.03 H√(nAK)."""
    per_block = SIGN_REGRET * family.signs * sqrt(family.episodes) + ARM_REGRET * sqrt(family.arms * family.episodes)
    return float(family.blocks * per_block)


def check_lower_bound(context: Context, simulation: Simulation[float]) -> Outcome:
    """Hoeffding's inequality, for a regret between 0 and that of making every mistake."""
    family, regrets = _family(context), context.runs(simulation)
    most = family.blocks * family.episodes * (2 * family.sign_gap * family.signs + family.arm_gap)
    mean, bound = fmean(regrets), lower_bound(family)
    low = mean - most * sqrt(-log(1 - CONFIDENCE) / (2 * len(regrets)))
    high = mean + most * sqrt(-log(FALSE_ALARM) / (2 * len(regrets)))
    return Outcome(
        Verdict.REFUTED if high < bound else Verdict.HOLDS if low >= bound else Verdict.INCONCLUSIVE,
        f"One learner on random members with H = 8, n = 3, A = 4, d = 3 and K = {family.episodes}.",
        tightness=bound / mean if mean else None,
        trials=len(regrets),
        witness=f"the expected regret is below {high:.3g}, and the bound is {bound:.3g}" if high < bound else None,
        figures={"bound": bound, "mean regret": mean, f"regret is above ({CONFIDENCE:.1%} confidence)": low},
    )


@dataclass(frozen=True, eq=False)
class _Insider:
    """No learner: it was told the best policy."""

    policy: Policy

    def observe(self, trajectory: Trajectory) -> None:
        pass


def _algorithm1(member: Member, episodes: int) -> Learner:
    return Learner(member.mdp.features, theorem1_parameters(member.mdp.shape, episodes, member.mdp.norm_bound))


def _insider(member: Member, episodes: int) -> _Insider:
    return _Insider(best_policy(member.mdp.kernel, member.mean_loss))


def _family(context: Context) -> HardFamily:
    return HardFamily(horizon=8, width=3, actions=4, dimension=3, episodes=context.pick(12, 50))


def _mean_loss_regret(context: Context, index: int, player: Callable[[Member, int], Player[object]]) -> float:
    """The regret under the mean loss. In expectation R(K) is no less, since hindsight can only help the comparator."""
    family = _family(context)
    member, episodes = family.draw(context.rng), family.episodes
    adversary = iid(Instance(member.mdp, [member.mean_loss]), episodes, context.rng)
    run = interact(member.mdp.kernel, player(member, episodes), adversary, episodes, context.rng)
    return float(regret(member.mdp.kernel, [episode.policy for episode in run], [member.mean_loss] * episodes))


# Enough runs for Hoeffding's margin to be narrower than the distance to the bound, at either level.
LEARNER_RUNS = Simulation("hard family", partial(_mean_loss_regret, player=_algorithm1), quick=60, full=100)
INSIDER_RUNS = Simulation("hard family, told", partial(_mean_loss_regret, player=_insider), quick=120, full=120)
