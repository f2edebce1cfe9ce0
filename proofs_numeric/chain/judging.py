"""Verdicts on links and events. A control goes through the same judge as its claim, on a setting made for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, wraps
from typing import Any

from proofs_numeric.chain.events import Event, widths_concentrate
from proofs_numeric.chain.links import LINKS, SOLVER_ACCURACY, Link
from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.run import Run, Setting
from proofs_numeric.chain.simulations import (
    LONG_RUNS,
    TRIALS,
    VARIED_RUNS,
    Summary,
    Trial,
    describe,
    summarise,
    trial,
)
from proofs_numeric.claim import Check, Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.verdicts import failure_rate, in_every_trial
from reference.algorithm import PAPER, Parts
from reference.instances.instance import Instance
from reference.parameters import DEFAULT_DELTA, Parameters

CONVEX_SETS = "rectangular, interval"
SURE = 1e-6  # a δ at which a control is not let through because an event that its link assumes has failed
RARE = 0.01  # a δ that few trials can tell from a failure in every other run
CONTROL_TRIALS = 60  # at δ = RARE, 10 failures refute. Each control fails in at least half of its runs.


def trap(
    instance: Instance, episodes: int, parts: Parts = PAPER, eta: float = 0.05, gamma: float = 0.05, delta: float = SURE
) -> Setting:
    """A setting for a control."""
    return Setting(instance, Parameters(eta, gamma, instance.mdp.norm_bound, delta=delta), episodes, parts=parts)


def link_claim(name: str, **fields: Any) -> Claim:
    """A claim that the link of this name holds along the shared runs."""
    with_defaults = partial(
        Claim,
        origin=Origin.RECONSTRUCTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=_shown_as(LINKS[name].sides, partial(check_link, name)),
        set=CONVEX_SETS,
        uses=[VARIED_RUNS, LONG_RUNS],
        customisable=True,
    )
    return with_defaults(id=name, **fields)


def event_claim(event: Event, **fields: Any) -> Claim:
    """A claim that the event fails in at most a share δ of the runs."""
    return Claim(
        origin=Origin.RECONSTRUCTED,
        method=Method.STATISTICAL,
        expected=Verdict.HOLDS,
        check=_shown_as(event, partial(check_event, event)),
        set="rectangular",
        uses=[TRIALS],
        customisable=True,
        **fields,
    )


def link_control(description: str, link: str | Link, setting: Setting) -> Control:
    """The link of this name on a wrong learner, or a wrong link."""
    return Control(description, partial(check_link_in, LINKS[link] if isinstance(link, str) else link, setting))


def event_control(description: str, event: Event, setting: Setting) -> Control:
    return Control(description, partial(check_event_in, event, setting))


def check_link(name: str, context: Context) -> Outcome:
    summaries = [*context.runs(VARIED_RUNS), *(run.summary for run in context.runs(LONG_RUNS))]
    detail = f"Along {len(summaries)} runs of the learner, with λ from 0.001 to 50 and four kinds of adversary."
    return _judge_link(LINKS[name], summaries, detail)


def check_link_in(link: Link, setting: Setting, context: Context) -> Outcome:
    return _judge_link(link, [summarise(measure(setting, context.rng), [link])], f"One run on {describe(setting)}.")


def check_conclusion(name: str, context: Context) -> Outcome:
    """A final bound holds only if a long run got to where it is below the trivial one. Otherwise it is vacuous."""
    outcome = check_link(name, context)
    finished = [run for run in context.runs(LONG_RUNS) if run.conclusions and run.summary.comparisons[name].trials]
    if not finished:
        return _unless_refuted(outcome, Verdict.INCONCLUSIVE, "No long run met the events that the bound assumes.")
    last = finished[0].conclusions[name]
    figures = {"bound": last.bound, "trivial bound": last.trivial}
    figures |= {f"measured on {run.description}": run.conclusions[name].measured for run in finished}
    bites = f"from K = {last.bites_from:,}" if last.bites_from else "at no K below 1e18"
    detail = f"On {finished[0].description}, the bound is below the trivial one {bites}."
    verdict = Verdict.HOLDS if last.bound < last.trivial else Verdict.VACUOUS
    return replace(_unless_refuted(outcome, verdict, detail), figures=figures, plots=last.plots)


def check_event(event: Event, context: Context) -> Outcome:
    return _judge_event(event, [one for batch in context.runs(TRIALS) for one in batch], DEFAULT_DELTA)


def check_event_in(event: Event, setting: Setting, context: Context) -> Outcome:
    trials = [trial(measure(setting, context.rng), [event]) for _ in range(CONTROL_TRIALS)]
    return _judge_event(event, trials, setting.parameters.delta)


def _shown_as(definition: Callable[[Run], object], check: Check) -> Check:
    """The report links each claim to the source of its check. A reader wants the inequality, not the shared judge."""
    return wraps(definition)(lambda context: check(context))


def _judge_link(link: Link, summaries: Sequence[Summary], detail: str) -> Outcome:
    outcome = in_every_trial((summary.comparisons[link.name] for summary in summaries), detail, SOLVER_ACCURACY)
    return _qualified(outcome, summaries, link.about_widths)


def _judge_event(event: Event, trials: Sequence[Trial], delta: float) -> Outcome:
    peaks = [one.peaks[event] for one in trials]
    detail = "Independent short runs of the learner; a run fails if the supermartingale ever passes its level."
    outcome = failure_rate(sum(peak > 1 for peak in peaks), len(peaks), delta, detail)
    outcome = replace(outcome, figures={**outcome.figures, "highest peak, as a share of the level": max(peaks)})
    return _qualified(outcome, [one.summary for one in trials], event is widths_concentrate)


def _qualified(outcome: Outcome, summaries: Sequence[Summary], about_widths: bool) -> Outcome:
    covered, binding = sum(s.covered for s in summaries), sum(s.binding for s in summaries)
    outcome = replace(outcome, runs=len(summaries), covered=covered, binding=binding)
    if not covered:
        return _unless_refuted(outcome, Verdict.INCONCLUSIVE, "Every run lost θ*, and the claim assumes coverage.")
    if about_widths and not any(summary.narrow for summary in summaries):
        return _unless_refuted(outcome, Verdict.VACUOUS, "No run was long enough for a width e_k to fall below 1.")
    return outcome


def _unless_refuted(outcome: Outcome, verdict: Verdict, detail: str) -> Outcome:
    return outcome if outcome.verdict is Verdict.REFUTED else replace(outcome, verdict=verdict, detail=detail)
