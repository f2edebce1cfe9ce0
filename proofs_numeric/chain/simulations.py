"""The runs that the claims of Lemma 2 and Theorem 1 share, each boiled down to how every link fared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from proofs_numeric.chain.events import EVENTS, Event
from proofs_numeric.chain.instances import fork, two_coins
from proofs_numeric.chain.links import LINKS, Link
from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.run import Run, Setting
from proofs_numeric.chain.run_plots import difference_plots, regret_plots
from proofs_numeric.context import Context, Simulation
from proofs_numeric.outcome import Plot
from proofs_numeric.symbolic import shape_name
from proofs_numeric.verdicts import Comparison
from reference.algorithm import PAPER, Parts
from reference.instances.adversaries import ADVERSARIES
from reference.instances.built_in import tiny
from reference.instances.families import FAMILIES
from reference.instances.instance import Instance
from reference.parameters import DEFAULT_RIDGE, theorem1_parameters
from reference.rowwise_sets import interval_set

ADVERSARY_NAMES = ("fixed", "adaptive", "switching", "iid")
SMALL = 72  # SHA up to which an instance gets all its episodes. An episode's cost grows about in proportion.
FEWEST_EPISODES = 3  # the first has no ellipsoid yet
TRIALS_PER_BATCH = 20


@dataclass(frozen=True)
class Summary:
    """What is kept of a run."""

    comparisons: Mapping[str, Comparison]
    covered: bool
    binding: bool
    narrow: bool


@dataclass(frozen=True)
class Conclusion:
    """A lemma's or theorem's final bound at the end of a long run."""

    measured: float
    bound: float
    trivial: float
    bites_from: int | None
    plots: Sequence[Plot]


@dataclass(frozen=True)
class LongRun:
    description: str
    summary: Summary
    conclusions: Mapping[str, Conclusion]  # by link, and empty if θ* was lost


@dataclass(frozen=True)
class Trial:
    """For each event, its process's peak as a share of the level. Above 1, the event failed."""

    peaks: Mapping[Event, float]
    summary: Summary


def summarise(run: Run, links: Iterable[Link], where: str = "") -> Summary:
    return Summary({link.name: link.compare(run, where) for link in links}, run.covered, run.binding, run.narrow)


def trial(run: Run, events: Iterable[Event]) -> Trial:
    processes = {event: event(run) for event in events}
    return Trial({event: process.peak / process.level for event, process in processes.items()}, summarise(run, ()))


def tuned_setting(
    instance: Instance, episodes: int, adversary: str, parts: Parts = PAPER, ridge: float = DEFAULT_RIDGE
) -> Setting:
    """With Theorem 1's η and γ."""
    parameters = theorem1_parameters(instance.mdp.shape, episodes, float(instance.mdp.norm_bound), ridge)
    return Setting(instance, parameters, episodes, ADVERSARIES[adversary], parts)


def describe(setting: Setting) -> str:
    mdp, given = setting.instance.mdp, setting.parameters
    return (
        f"layers {shape_name(mdp.shape)}, d = {mdp.dimension}, K = {setting.episodes:,}, λ = {given.ridge:.3g}, "
        f"η = {given.eta:.3g}, γ = {given.gamma:.3g}, δ = {given.delta:.3g}, {setting.adversary.__name__} losses"
    )


def _varied_run(context: Context, index: int) -> Summary:
    """Each family meets each adversary and both convex sets. λ, η and γ range widely, as the links allow any."""
    instance = context.instance or Instance(context.mdp(index))
    round_ = index // len(FAMILIES)
    parts = context.parts
    if round_ % 2 and parts.transition_set is PAPER.transition_set:
        parts = replace(parts, transition_set=interval_set)
    episodes = _affordable(context.pick(200, 1000), instance)
    adversary = ADVERSARY_NAMES[(index + round_ // 2) % len(ADVERSARY_NAMES)]
    setting = tuned_setting(instance, episodes, adversary, parts, ridge=10 ** context.rng.uniform(-3, 1.7))
    eta, gamma = setting.parameters.eta * 3 ** context.rng.uniform(-1, 1, 2)
    setting = replace(setting, parameters=replace(setting.parameters, eta=float(eta), gamma=float(gamma)))
    return summarise(measure(setting, context.rng), LINKS.values(), f"run {index} on {describe(setting)}")


def _long_run(context: Context, index: int) -> LongRun:
    """Past the K at which Lemma 2's bound bites in the quick profile, and Theorem 1's in the full one."""
    instance = context.instance or context.pick(two_coins, tiny)()
    episodes = _affordable(context.pick(5_200, 100_000), instance)
    setting = tuned_setting(instance, episodes, ADVERSARY_NAMES[index], context.parts)
    run = measure(setting, context.rng)
    summary = summarise(run, LINKS.values(), f"long run {index} on {describe(setting)}")
    return LongRun(describe(setting), summary, _conclusions(run) if run.covered else {})


def _conclusions(run: Run) -> dict[str, Conclusion]:
    bounds, episodes, caption = run.bounds, run.setting.episodes, f"One run on {describe(run.setting)}."
    return {
        "lemma2.result": Conclusion(
            float(run.difference.sum()),
            bounds.occupancy_difference(episodes),
            episodes * bounds.inner_states,
            bounds.lemma2_bites_from(),
            difference_plots(run, caption),
        ),
        "theorem1.result": Conclusion(
            float(run.regret.sum()),
            bounds.regret(episodes),
            episodes * bounds.shape.horizon,
            bounds.theorem1_bites_from(),
            regret_plots(run, caption),
        ),
    }


def _batch_of_trials(context: Context, index: int) -> list[Trial]:
    instance = context.instance or fork()
    episodes = _affordable(context.pick(45, 200), instance)
    setting = tuned_setting(instance, episodes, ADVERSARY_NAMES[index % len(ADVERSARY_NAMES)], context.parts)
    return [trial(measure(setting, context.rng), EVENTS) for _ in range(TRIALS_PER_BATCH)]


def _affordable(episodes: int, instance: Instance) -> int:
    shape = instance.mdp.shape
    return max(FEWEST_EPISODES, min(episodes, episodes * SMALL // (shape.states * shape.horizon * shape.actions)))


VARIED_RUNS = Simulation("varied runs of the chain", _varied_run, quick=8, full=32)
LONG_RUNS = Simulation("long runs of the chain", _long_run, quick=1, full=2)
TRIALS = Simulation("trials of the events E2 to E5", _batch_of_trials, quick=6, full=16)
