"""The conformance suite as pytest tests, for an implementation in Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pytest

from checks.conformance.diagnosis import diagnose
from checks.conformance.run import judged
from checks.conformance.selection import Entry, select
from checks.protocol.answers import Record
from checks.protocol.error_kinds import error_record
from checks.protocol.fields import SETS
from checks.protocol.ops import OPS, Op
from checks.protocol.server import as_json
from checks.tolerances import Tolerances, choose_tolerances
from reference.errors import EmptyConfidenceSet, InvalidInput


@dataclass(frozen=True)
class Check:
    """Calling it runs one case, and fails the test if the answer is wrong."""

    entry: Entry
    function: Callable[..., Any]
    tolerances: Tolerances

    def __call__(self) -> None:
        __tracebackhide__ = True
        if (case := self.entry.make()) is None:
            pytest.skip("this seed gave no case that bites")
        try:
            reply = _reply(OPS[case.op], self.function, case.input)
        except (EmptyConfidenceSet, ValueError) as error:
            if case.error is None:
                raise
            reply = {"error": error_record(InvalidInput(error) if isinstance(error, ValueError) else error)}
        trial = judged(case, reply, self.tolerances)
        if trial.failure:
            failure = replace(trial.failure, misreadings=diagnose([(case, reply)], trial.tolerances))
            pytest.fail(f"{failure}\n  the case: {case.reason}", pytrace=False)


def parametrize_with_checks(
    implementation: object,
    *,
    sets: Sequence[str] = ("rectangular",),
    strict: bool = False,
    seed: int = 0,
    tolerance: float | None = None,
    float32: bool = False,
) -> pytest.MarkDecorator:
    """Give a test the argument `check`, once for each case of each op that `implementation` has a function for.

    `implementation` is a module, an object or a dict. Each function is named after its op, takes the fields of `input`
    as keywords, with numpy arrays, and returns the op's one output, or a dict or a tuple of its outputs. It refuses
    input with a `ValueError`, and an empty set with `reference.errors.EmptyConfidenceSet`.
    """
    named = (
        implementation if isinstance(implementation, Mapping) else {op: getattr(implementation, op, 0) for op in OPS}
    )
    functions = {op: function for op, function in named.items() if callable(function)}
    if unknown := [*(functions.keys() - OPS.keys()), *(set(sets) - set(SETS))]:
        raise InvalidInput(f"the protocol has no op or set {unknown[0]!r}")
    tolerances = choose_tolerances(strict=strict, tolerance=tolerance, float32=float32)
    entries = [entry for entry in select(strict=strict, seed=seed, ops=list(functions)) if entry.set in (None, *sets)]
    if not entries:
        raise InvalidInput(f"nothing would be tested: name each function after its op, one of {', '.join(OPS)}")
    checks = [pytest.param(Check(entry, functions[entry.op], tolerances), id=entry.id) for entry in entries]
    return pytest.mark.parametrize("check", checks)


def _reply(op: Op, function: Callable[..., Any], given: Record) -> Record:
    result = function(**op.arguments(given))
    if not isinstance(result, Mapping):
        result = dict(zip(op.outputs, result if len(op.outputs) > 1 else [result], strict=True))
    return {"output": as_json(result)}
