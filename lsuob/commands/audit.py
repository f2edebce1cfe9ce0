"""`lsuob audit`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lsuob.options import Float32Option, JsonOption, StrictOption, ToleranceOption
from lsuob.output import CHECK_FAILED, print_json, progress, say

if TYPE_CHECKING:
    from checks.audit.verdict import Audit
    from checks.protocol.trace import Step
    from checks.protocol.trace_file import TraceReader
    from checks.tolerances import Tolerances


def audit(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="A run, recorded as JSON Lines.")],
    strict: StrictOption = False,
    tolerance: ToleranceOption = None,
    float32: Float32Option = False,
    as_json: JsonOption = False,
) -> None:
    """Check a recorded run step by step, and name the first value that is wrong."""
    from checks.protocol.json_text import naming
    from checks.protocol.trace_file import TraceReader
    from checks.tolerances import choose_tolerances

    tolerances = choose_tolerances(strict=strict, tolerance=tolerance, float32=float32)
    with naming(trace), trace.open("rb") as file, progress("auditing episodes", None) as advance:
        reader = TraceReader(file)
        result = _audit(reader, tolerances, advance)
    if as_json:
        summary = {"passed": result.verdict == "passed", "verdict": result.verdict, "cut_off": reader.cut_off}
        print_json(summary | {"set": reader.header.set, "tolerances": str(tolerances)} | vars(result))
    else:
        _print(result, reader, tolerances)
    if result.verdict != "passed":
        raise typer.Exit(CHECK_FAILED)


def _audit(reader: "TraceReader", tolerances: "Tolerances", advance: Callable[[int], None]) -> "Audit":
    """The audit, with the name of any known misreading that gives the same run."""
    from checks.audit.verdict import audit_steps
    from checks.misreadings.naming import MOST_STEPS, misreadings_of_run

    first_steps: list[Step] = []

    def steps() -> Iterator["Step"]:
        for step in reader.steps():
            if len(first_steps) < MOST_STEPS:
                first_steps.append(step)
            yield step
            advance(1)

    result = audit_steps(reader.header, steps(), tolerances)
    if not result.failures or result.episodes >= MOST_STEPS:
        return result
    known = misreadings_of_run(reader.header, first_steps, tolerances)
    return replace(result, failures=[replace(failure, misreadings=known) for failure in result.failures])


def _print(result: "Audit", reader: "TraceReader", tolerances: "Tolerances") -> None:
    for failure in result.failures:
        say(str(failure))
    say(f"{result.verdict}: {result.episodes:,} episodes agree ({reader.header.set} set; tolerances: {tolerances})")
    if result.inconclusive:
        say(f"  {result.inconclusive}")
    if reader.cut_off:
        say(f"  the trace is cut off in the middle of episode {result.episodes + 1:,}, which was not judged")
    if result.episodes:
        say("  largest errors: " + ", ".join(f"{name} {error:.2g}" for name, error in result.errors.items()))
        effect = "" if result.gamma_effect is None else f", and dropping γ would move one by {result.gamma_effect:.2g}"
        say(f"  a typical step moves q by {result.typical_step:.2g}{effect}")
