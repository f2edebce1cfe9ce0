"""Runs claims and their controls. Results depend on the seed, and never on the workers or the clock."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from proofs_numeric.claim import Check, Claim, Control
from proofs_numeric.context import Context, Profile, Simulation
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.parallel import Pool, WorkersLost, workers
from proofs_numeric.registry import registered, require_well_formed, selected
from proofs_numeric.results import Attempt, Result, Verification
from reference.algorithm import PAPER, Learner, Parts
from reference.errors import InvalidInput
from reference.instances.built_in import tiny
from reference.instances.instance import Instance
from reference.parameters import theorem1_parameters
from reference.readings import READINGS
from reference.trajectory import Trajectory


def verify(
    claims: str | Sequence[Claim] = "",
    *,
    profile: Profile | str = Profile.QUICK,
    seed: int = 0,
    instance: Instance | None = None,
    parts: Parts = PAPER,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Verification:
    """Check the given claims, or the registered ones whose id contains a text.

    `instance` and `parts` reach the claims that are customisable. Ctrl-C ends the run early, with a partial result.
    """
    if profile not in list(Profile):
        raise InvalidInput(f"profile must be one of {', '.join(Profile)}, not {profile!r}")
    if seed < 0:
        raise InvalidInput(f"seed must not be negative, not {seed}")
    chosen = selected(registered(), claims) if isinstance(claims, str) else claims
    return Plan(chosen, Context(seed, Profile(profile), instance, parts)).carry_out(jobs, scheduler)


@dataclass(frozen=True)
class _Raised:
    """Stands for the result of a task that raised, so that one broken check does not end the others."""

    error: str


@dataclass(frozen=True)
class _Run:
    """One run of a simulation, on the user's settings or on the defaults."""

    context: Context
    simulation: Simulation[Any]
    index: int


class Plan:
    """The tasks behind some claims: each run of a simulation, and each check that reads no simulation.

    The other checks only sum up runs. They are made in this process, as soon as their last run is in.
    """

    def __init__(self, claims: Sequence[Claim], context: Context) -> None:
        require_well_formed(claims)
        self.claims, self.given = claims, context
        customised = context.instance is not None or context.parts is not PAPER
        self.defaults = Context(context.seed, context.profile) if customised else context
        self.tasks: dict[str | _Run, Callable[[], Any]] = {}
        self.needs: dict[str, set[str | _Run]] = defaultdict(set)  # by claim
        for claim in claims:
            for name, checked in claim.checks().items():
                tasks = dict(self._tasks_of(name, checked))
                self.tasks |= tasks
                self.needs[claim.id] |= tasks.keys()

    def carry_out(
        self, jobs: int | None, scheduler: str | None, advance: Callable[[int], None] = lambda tasks: None
    ) -> Verification:
        results: dict[str, Result] = {}
        stopped_by: BaseException | None = None
        try:
            with workers(jobs, scheduler) as pool:
                if scheduler is None and jobs != 1:
                    _compile_solvers()
                for result in self._results(pool, advance):
                    results[result.claim.id] = result
        except (KeyboardInterrupt, WorkersLost) as error:
            stopped_by = error
        finished = [results[claim.id] for claim in self.claims if claim.id in results]
        unfinished = [claim for claim in self.claims if claim.id not in results]
        given = self.given
        return Verification(given.seed, given.profile, finished, unfinished, stopped_by, given.parts is not PAPER)

    def _context_of(self, checked: Claim | Control) -> Context:
        return self.given if isinstance(checked, Claim) and checked.customisable else self.defaults

    def _runs_of(self, simulation: Simulation[Any], context: Context) -> list[_Run]:
        return [_Run(context, simulation, index) for index in context.run_indices(simulation)]

    def _tasks_of(self, name: str, checked: Claim | Control) -> Iterator[tuple[str | _Run, Callable[[], Any]]]:
        context = self._context_of(checked)
        if not checked.uses:
            yield name, partial(_attempt, checked.check, context.named(name))
        for simulation in checked.uses:
            for run in self._runs_of(simulation, context):
                yield run, partial(_guarded, context.run, simulation, run.index)

    def _results(self, pool: Pool, advance: Callable[[int], None]) -> Iterator[Result]:
        keys, waiting = list(self.tasks), list(self.claims)
        done: dict[str | _Run, Any] = {}
        with closing(pool.completed(list(self.tasks.values()))) as completed:
            while True:
                for claim in [claim for claim in waiting if self.needs[claim.id] <= done.keys()]:
                    waiting.remove(claim)
                    yield self._result(claim, done)
                if (arrival := next(completed, None)) is None:
                    return
                done[keys[arrival[0]]] = arrival[1]
                advance(1)

    def _result(self, claim: Claim, done: dict[str | _Run, Any]) -> Result:
        own, *others = (
            self._summed_up(name, checked, done) if checked.uses else done[name]
            for name, checked in claim.checks().items()
        )
        on_instance = self.given.instance is not None and not claim.fixed_instance
        customised = claim.customisable and (on_instance or self.given.parts is not PAPER)
        return Result(claim, own.outcome, own.error, list(zip(claim.controls, others, strict=True)), customised)

    def _summed_up(self, name: str, checked: Claim | Control, done: dict[str | _Run, Any]) -> Attempt:
        context = self._context_of(checked)
        finished = {used: [done[run] for run in self._runs_of(used, context)] for used in checked.uses}
        for runs in finished.values():
            for run in runs:
                if isinstance(run, _Raised):
                    return _without_verdict(run)
        return _attempt(checked.check, replace(context, name=name, finished=finished))


def _attempt(check: Check, context: Context) -> Attempt:
    outcome = _guarded(check, context)
    if not isinstance(outcome, Outcome | _Raised):
        outcome = _Raised(f"TypeError: a check must return an Outcome, not {type(outcome).__name__}")
    return _without_verdict(outcome) if isinstance(outcome, _Raised) else Attempt(outcome)


def _without_verdict(raised: _Raised) -> Attempt:
    return Attempt(Outcome(Verdict.INCONCLUSIVE, "The check could not be completed."), raised.error)


def _guarded(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return _Raised(f"{type(error).__name__}: {error}")


def _compile_solvers() -> None:
    """Play one episode here, so that after an installation the workers do not each compile the solvers in silence."""
    mdp = tiny().mdp
    horizon, parameters = mdp.shape.horizon, theorem1_parameters(mdp.shape, 2, mdp.norm_bound)
    for name in ("rectangular", "interval"):
        learner = Learner(mdp.features, parameters, replace(PAPER, transition_set=READINGS[name]))
        for _ in range(2):
            learner.observe(Trajectory((0,) * (horizon + 1), (0,) * horizon, (1.0,) * horizon))
