"""Which known misreadings give the same wrong replies as an implementation."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from checks.conformance.case import Case
from checks.conformance.judge import judge, replayed_steps
from checks.misreadings.catalogue import MISREADINGS
from checks.misreadings.misreading import Version
from checks.misreadings.naming import DERAILED, explains_run
from checks.protocol.answers import Record
from checks.protocol.ops import OPS
from checks.protocol.server import as_json
from checks.tolerances import Tolerances

_MOST_CASES = 12  # one small case can fit two misreadings by chance, but a dozen hardly can
_MOST_EPISODES = 20  # of a replay: longer ones cost much and tell no more


def diagnose(replies: Sequence[tuple[Case, Record]], tolerances: Tolerances) -> dict[str, str]:
    """Name ↦ summary, for each misreading that gives every one of these outputs, which belong to one op."""
    outputs = [(case, reply["output"]) for case, reply in replies if reply.get("output") is not None]
    short = [(case, output) for case, output in outputs if len(case.input.get("episodes", ())) <= _MOST_EPISODES]
    evidence = (short or outputs)[:_MOST_CASES]
    return {
        misreading.name: misreading.summary
        for misreading in MISREADINGS
        if evidence
        and evidence[0][0].op in misreading.ops
        and all(_gives(misreading.version, case, output, tolerances) for case, output in evidence)
    }


def _gives(version: Version, case: Case, output: Record, tolerances: Tolerances) -> bool:
    with suppress(*DERAILED):
        if case.op == "replay":
            return explains_run(version, *replayed_steps(case.input, output), tolerances)
        own = as_json(OPS[case.op].answer(case.input, version))
        if own == as_json(output):  # also where both have overflowed, or where a tie would excuse either
            return True
        if case.op != "imaginary_next_state":
            return not judge(replace(case, output=own, error=None), {"output": output}, tolerances).failures
    return False
