"""A run: greet the implementation, put every case to it, and explain each way in which an op and set fails."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from checks.conformance.case import Case
from checks.conformance.connection import Breakdown, Silence
from checks.conformance.diagnosis import diagnose
from checks.conformance.generation import Order
from checks.conformance.judge import judge, quantity_of
from checks.conformance.report import Report, Result
from checks.conformance.selection import Entry
from checks.conformance.session import Declaration, Subject
from checks.conformance.shrinking import shrink
from checks.failures import Failure, Findings, Quantity
from checks.protocol.answers import Record
from checks.protocol.fields import SETS
from checks.protocol.ops import ALL_OPS
from checks.tolerances import Tolerances, choose_tolerances

HANDSHAKE = Quantity("hello", "handshake", "protocol")
STREAM = Quantity("stdout", "standard output", "protocol")
COVERAGE = Quantity("cases", "nothing tested", "protocol")

# Each costs a new start, or the whole time-out. After this many, an op is given up, and then the run.
_MOST_BREAKDOWNS_AN_OP, _MOST_SILENCES = 3, 3


@dataclass(frozen=True)
class Trial:
    """A case, the reply unless the implementation broke down, and the judgement under `tolerances`."""

    case: Case
    reply: Record | None
    findings: Findings
    tolerances: Tolerances

    @property
    def failure(self) -> Failure | None:
        return next(iter(self.findings.failures), None)


def judged(case: Case, reply: Record, tolerances: Tolerances) -> Trial:
    """Under --strict a default case must pass by default too, whose bound on a closed form is the tighter one."""
    if tolerances.strict and not case.strict:
        ordinary = judged(case, reply, choose_tolerances(tolerance=tolerances.loosened_to))
        if ordinary.failure:
            return ordinary
    return Trial(case, reply, judge(case, reply, tolerances), tolerances)


def conform(
    subject: Subject,
    entries: Sequence[Entry],
    tolerances: Tolerances,
    *,
    fail_fast: bool = False,
    advance: Callable[[int], None] = lambda _: None,
) -> Report:
    """However it ends, the subject is closed."""
    run = _Run(subject, tolerances, fail_fast)
    try:
        run.greet()
        for entry in entries:
            run.test(entry)
            advance(1)
        run.conclude()
    finally:
        subject.close()
    return run.report


class _Run:
    def __init__(self, subject: Subject, tolerances: Tolerances, fail_fast: bool) -> None:
        self.subject, self.tolerances, self.fail_fast, self.report = subject, tolerances, fail_fast, Report()
        self.declared: Declaration | None = None
        self.wrong: dict[tuple[str, str | None], list[tuple[Trial, Order | None]]] = {}
        self.right: dict[str, list[tuple[Case, Record]]] = {}
        self.breakdowns: Counter[str] = Counter()
        self.silent_ops: set[str] = set()

    def greet(self) -> None:
        try:
            self.declared = self.subject.hello()
        except Breakdown as cause:
            self._complain(HANDSHAKE, str(cause))
            return
        self.report.implementation = self.declared.name
        for kind, names, known in (("op", self.declared.ops, ALL_OPS), ("set", self.declared.sets, SETS)):
            if unknown := [name for name in names if name not in known]:
                self.report.notes.append(f"hello declares the {kind} {unknown[0]!r}, which the protocol does not have")

    def test(self, entry: Entry) -> None:
        result = partial(Result, entry.id, entry.op, entry.set)
        if reason := self._reason_to_skip(entry):
            self.report.results.append(result(untested=reason))
        elif case := entry.make():
            trial = self._try(case)
            self.report.results.append(result(trial.failure, error=max(trial.findings.errors.values(), default=None)))
            if trial.failure:
                self.wrong.setdefault((entry.op, entry.set), []).append((trial, entry.order))
            elif trial.reply:
                self.right.setdefault(entry.op, []).append((case, trial.reply))

    def conclude(self) -> None:
        for failed in self.wrong.values():
            for kind in sorted({_kind(trial) for trial, _ in failed}):
                self._explain([(trial, order) for trial, order in failed if _kind(trial) == kind])
        if line := self.subject.stray_line:
            self._complain(STREAM, f"it printed {line}, which is no reply. A banner or a log belongs on standard error")
        if self.declared and all(result.untested for result in self.report.results):
            self._complain(COVERAGE, "nothing was tested: hello declares no op and set that a selected case has")

    def _reason_to_skip(self, entry: Entry) -> str | None:
        if self.declared is None:
            return "no handshake"
        if entry.op not in self.declared.ops:
            return "op not declared"
        if entry.set and entry.set not in self.declared.sets:
            return "set not declared"
        if self.fail_fast and (self.wrong or self.subject.stray_line):
            return "stopped at the first failure"
        return "given up after time-outs or crashes" if self._has_given_up(entry.op) else None

    def _has_given_up(self, op: str) -> bool:
        silent = op in self.silent_ops or len(self.silent_ops) >= _MOST_SILENCES
        return silent or self.breakdowns[op] >= _MOST_BREAKDOWNS_AN_OP

    def _try(self, case: Case) -> Trial:
        try:
            trial = judged(case, self.subject.ask(case.op, case.input), self.tolerances)
        except Breakdown as cause:
            self.breakdowns[case.op] += 1
            self.silent_ops |= {case.op} if isinstance(cause, Silence) else set()
            failure = replace(Failure.of(quantity_of(case.op), str(cause)), case=case.id)
            trial = Trial(case, None, Findings([failure]), self.tolerances)
        trial.findings.failures = [replace(failure, stderr=self.subject.stderr) for failure in trial.findings.failures]
        return trial

    def _explain(self, failed: Sequence[tuple[Trial, Order | None]]) -> None:
        """Report the smallest of these cases, which fail in the same way."""
        trial, order = min(failed, key=lambda pair: pair[0].case.length)
        misreadings = diagnose([(other.case, other.reply) for other, _ in failed if other.reply], trial.tolerances)
        if len(misreadings) > 1:  # the right replies may tell them apart
            right = diagnose(self.right.get(trial.case.op, []), trial.tolerances)
            misreadings = {name: summary for name, summary in misreadings.items() if name in right} or misreadings
        advice = ""
        # At another size, invalid input may break another rule than the one that its reason states.
        if trial.reply and order and trial.case.error != "invalid_input" and not self._has_given_up(trial.case.op):
            trial = self._shrunk(trial, order)
            if not misreadings and self._passes_alone(trial.case):
                advice = ". It passes when it is the first request, so something is carried over between requests"
        (failure, *_) = trial.findings.failures
        self.report.failures.append(replace(failure, problem=failure.problem + advice, misreadings=misreadings))
        self.report.cases[trial.case.id] = trial.case

    def _shrunk(self, trial: Trial, order: Order) -> Trial:
        found = [trial]

        def fails(case: Case) -> Failure | None:
            if self._has_given_up(case.op):
                return None
            other = self._try(case)
            if not other.failure or _kind(other) != _kind(trial):
                return None
            found.append(other)
            return other.failure

        case = shrink(trial.case, trial.findings.failures[0], order, fails)
        return replace(found[-1], case=case)

    def _passes_alone(self, case: Case) -> bool:
        self.subject.close()
        return not self._has_given_up(case.op) and not self._try(case).failure

    def _complain(self, quantity: Quantity, problem: str) -> None:
        self.report.failures.append(replace(Failure.of(quantity, problem), stderr=self.subject.stderr))


def _kind(trial: Trial) -> tuple[bool, bool, bool]:
    """Gravest first: whether only --strict objects, whether there was a reply, and whether no one number is wrong."""
    return trial.tolerances.strict, trial.reply is not None, trial.findings.failures[0].yours is None
