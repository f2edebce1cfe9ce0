"""Along real runs, u_k is above both the true occupancy and the iterate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.run import Run, Setting
from proofs_numeric.context import Context, Simulation
from proofs_numeric.outcome import Outcome
from proofs_numeric.verdicts import Comparison, at_most, in_every_trial
from reference.algorithm import PAPER, Parts
from reference.arrays import Features, Policy
from reference.ellipsoid import Ellipsoid
from reference.instances.adversaries import adaptive, iid
from reference.instances.bowtie import bowtie
from reference.instances.instance import Instance
from reference.parameters import theorem1_parameters
from reference.readings import READINGS
from reference.rowwise_sets import RectangularSet, interval_set
from reference.transition_set import Reach, Sense


@dataclass(frozen=True)
class Summary:
    covered: bool
    binding: bool
    comparisons: dict[str, Comparison]  # by the relation, such as "q ≤ u"

    @classmethod
    def of(cls, run: Run, where: str) -> "Summary":
        sides = {"q ≤ u": (run.q, run.upper), "q̂ ≤ u": (run.iterate, run.upper), "q ≤ q̂": (run.q, run.iterate)}
        return cls(run.covered, run.binding, {name: at_most(*pair, where) for name, pair in sides.items()})


def check_along_runs(context: Context, relation: str, simulation: Simulation[Summary]) -> Outcome:
    runs = context.runs(simulation)
    outcome = in_every_trial(
        [run.comparisons[relation] for run in runs], "Every pair in every episode, for as long as θ* was covered."
    )
    covered, binding = sum(run.covered for run in runs), sum(run.binding for run in runs)
    return replace(outcome, runs=len(runs), covered=covered, binding=binding)


def _run(context: Context, index: int) -> Summary:
    """The families of MDPs take turns, and after them the two convex readings, unless the user has chosen a set."""
    mdp, parts, episodes = context.mdp(index), context.parts, context.pick(200, 1000)
    if index // 4 % 2 and parts.transition_set is PAPER.transition_set:
        parts = replace(parts, transition_set=interval_set)
    parameters = theorem1_parameters(mdp.shape, episodes, mdp.norm_bound)
    setting = Setting(context.instance or Instance(mdp), parameters, episodes, adaptive if index % 3 else iid, parts)
    return Summary.of(measure(setting, context.rng), f"run {index}")


class _Mismatched(RectangularSet):
    """Wrong: the mirror step is relaxed to the rectangular set, and u_k is not."""

    def __init__(self, features: Features, ellipsoids: Sequence[Ellipsoid]) -> None:
        super().__init__(features, ellipsoids)
        self.as_printed = READINGS["shared"](features, ellipsoids)

    def extreme_reach(self, policy: Policy, layer: int, state: int, sense: Sense) -> Reach:
        return self.as_printed.extreme_reach(policy, layer, state, sense)


def _mismatched_run(context: Context, index: int) -> Summary:
    """Any visit moves q̂(x) off ½, while π stays uniform at the start, so that Eq. (3) gives u(x) = u(y) = ½."""
    mdp, episodes = bowtie().mdp, 2
    instance = Instance(mdp, [[np.zeros((1, 2)), np.ones((2, 2))]])
    parameters = theorem1_parameters(mdp.shape, episodes, mdp.norm_bound)
    setting = Setting(instance, parameters, episodes, parts=Parts(transition_set=_Mismatched))
    return Summary.of(measure(setting, context.rng), "the bowtie")


RUNS = Simulation("upper occupancy", _run, quick=8, full=16)
MISMATCHED_RUNS = Simulation("upper occupancy, mismatched sets", _mismatched_run)
