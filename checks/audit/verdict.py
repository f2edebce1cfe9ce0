"""The verdict on a whole run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from checks.audit.judge import Judge
from checks.audit.resolution import Resolution
from checks.failures import NEXT_Q, Failure
from checks.protocol.trace import Step, TraceHeader
from checks.tolerances import DEFAULT, Tolerances
from reference.errors import InvalidInput, SolverFailure


@dataclass(frozen=True)
class Audit:
    """`episodes` counts the episodes that passed. `failures` holds the first wrong value, if there is one."""

    episodes: int
    failures: Sequence[Failure]
    errors: Mapping[str, float]  # the largest that was seen, by quantity
    typical_step: float
    gamma_effect: float | None
    inconclusive: str | None  # why the run cannot be called right, though nothing was found wrong

    @property
    def verdict(self) -> Literal["passed", "failed", "inconclusive"]:
        return "failed" if self.failures else "inconclusive" if self.inconclusive else "passed"


def audit_steps(header: TraceHeader, steps: Iterable[Step], tolerances: Tolerances = DEFAULT) -> Audit:
    """Judge the steps as they come, in constant memory, up to the first that is wrong."""
    judge, resolution = Judge(header, tolerances), Resolution(header)
    passed, doubt = 0, None
    for step in steps:
        try:
            judged = judge.step(step)
        except (SolverFailure, InvalidInput) as error:
            doubt = f"the reference cannot take the step of episode {judge.episode}: {error}"
            break
        if judged is None:
            break
        resolution.observe(step, judged)
        passed += 1
    failures, errors = judge.findings.failures, judge.findings.errors
    if not failures:
        doubt = doubt or _doubt(passed, errors.get(NEXT_Q.name, 0.0), resolution)
    return Audit(passed, failures, errors, resolution.typical_step, resolution.gamma_effect, doubt)


def _doubt(episodes: int, error: float, resolution: Resolution) -> str | None:
    if episodes == 0:
        return "the trace holds no complete episode, so nothing was tested"
    if fault := resolution.hidden_by(error):
        return (
            f"next_q is off by up to {error:.2g}, which could hide a wrong step: {fault}. "
            "Record a run with a larger η and γ, such as 0.3, or tighten your solver's tolerances"
        )
    return None
