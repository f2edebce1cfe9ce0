"""`lsuob conform`: test another implementation through the protocol."""

import os
import shlex
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zlib import crc32

import typer

from lsuob.options import Float32Option, JsonOption, SeedOption, ToleranceOption, choose
from lsuob.output import CHECK_FAILED, note, print_json, print_table, progress, say
from reference.errors import InvalidInput

if TYPE_CHECKING:
    from checks.conformance.report import Report, Tally
    from checks.conformance.selection import Entry
    from checks.failures import Failure
    from checks.tolerances import Tolerances

DEFAULT_TIMEOUT = 120.0  # leaves time for a JIT compiler


def conform(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Starts your implementation.")],
    strict: Annotated[
        bool, typer.Option("--strict", help="Ask for 1e-7, relative; add ill-conditioned, empty and invalid cases.")
    ] = False,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at the first failure.")] = False,
    op: Annotated[list[str] | None, typer.Option("--op", metavar="NAME", help="Only this op. May be repeated.")] = None,
    case: Annotated[
        str, typer.Option("--case", metavar="ID|FILE", help="Only the cases whose id matches, or a saved one.")
    ] = "*",
    seed: SeedOption = 0,
    tolerance: ToleranceOption = None,
    float32: Float32Option = False,
    timeout: Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="For one reply.")] = DEFAULT_TIMEOUT,
    save: Annotated[Path, typer.Option("--save", metavar="DIR", help="For failing cases.")] = Path("lsuob-failures"),
    junit: Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Test an implementation, in any language, and name the line of the paper that it gets wrong."""
    from checks.conformance import run
    from checks.conformance.report import junit_xml
    from checks.conformance.session import Session
    from checks.protocol.output_files import atomic_output, require_outputs
    from checks.tolerances import choose_tolerances
    from reference.parameters import require_positive

    require_positive("--timeout", timeout)
    require_outputs([junit], [Path(word) for word in (case, *command) if _is_file(word)])
    tolerances = choose_tolerances(strict=strict, tolerance=tolerance, float32=float32)
    entries = _entries(case, op or [], strict, seed)
    with _ending_cleanly(), progress("cases", len(entries)) as advance:
        report = run.conform(Session(command, timeout), entries, tolerances, fail_fast=fail_fast, advance=advance)

    options = ["--strict"] * strict + ["--tolerance", str(tolerances.loosened_to)] * bool(tolerances.loosened_to)
    options += ["--timeout", f"{timeout:g}"] * (timeout != DEFAULT_TIMEOUT)
    _add_reproductions(report, case, save, lambda name: ["lsuob", "conform", *options, *name, "--", *command])
    if junit:
        with atomic_output(junit) as file:
            file.write(junit_xml(report, str(tolerances)))
    _show(report, tolerances, seed, as_json)
    if not report.passed:
        raise typer.Exit(CHECK_FAILED)


def _entries(case: str, ops: Sequence[str], strict: bool, seed: int) -> list["Entry"]:
    from checks.conformance.case import read_case
    from checks.conformance.selection import Entry, select
    from checks.protocol.ops import OPS

    chosen = [choose("--op", name, OPS).name for name in dict.fromkeys(ops or OPS)]
    if _is_file(case):
        return [Entry.of(read_case(Path(case)))]
    if entries := select(strict=strict, seed=seed, ops=chosen, pattern=case):
        return entries
    raise InvalidInput(f"--case {case!r} is no file, and matches no case's id{'' if strict else ' without --strict'}")


def _is_file(word: str) -> bool:
    return os.path.isfile(word)  # noqa: PTH113 - Path.is_file raises for a word as long as an inline program


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """Treat a request to end like Ctrl-C, so that the implementation, in a session of its own, is ended too."""
    before = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _add_reproductions(report: "Report", asked: str, folder: Path, call: Callable[[list[str]], list[str]]) -> None:
    """Save each reported case, and give every failure the command that runs only its case."""
    from checks.conformance.vectors import write_files
    from checks.protocol.json_text import json_line

    def reproducible(failure: "Failure", name: str | None) -> "Failure":
        return replace(failure, reproduce=shlex.join(call(["--case", name] if name else ["--fail-fast"])))

    def saved(name: str | None) -> str | None:
        if name is None or _is_file(asked):
            return name and asked
        content = json_line(report.cases[name])
        path = folder / f"{name}-{crc32(content):08x}.json"  # so no other case is ever overwritten
        try:
            write_files(folder, {path.name: content})
        except OSError as error:
            note(f"lsuob: the case {name} could not be saved in {folder}: {error.strerror}")
            return f"{report.cases[name].op}-*"
        return str(path)

    report.failures = [reproducible(failure, saved(failure.case)) for failure in report.failures]
    report.results = [
        replace(
            result, failure=result.failure and reproducible(result.failure, asked if _is_file(asked) else result.id)
        )
        for result in report.results
    ]


def _show(report: "Report", tolerances: "Tolerances", seed: int, as_json: bool) -> None:
    tallies = report.tallies
    run, failed, untested = (sum(getattr(t, name) for t in tallies) for name in ("run", "failed", "not_tested"))
    if as_json:
        summary = {"passed": report.passed, "implementation": report.implementation, "tolerances": str(tolerances)}
        counts = {"seed": seed, "run": run, "failed": failed, "not_tested": untested, "notes": report.notes}
        print_json(summary | counts | {"ops": tallies, "failures": report.failures})
        return
    header = ("op", "set", "result", "run", "failed", "not tested", "largest error", "")
    rows = [
        (t.op, t.set or "", t.status, *map(str, (t.run, t.failed, t.not_tested)), _figure(t), t.why_not_tested or "")
        for t in tallies
    ]
    print_table(header, rows, numeric=header[3:7])
    for remark in (*report.notes, *report.failures):
        say(f"\n{remark}")
    verdict = "passed" if report.passed else "failed"
    say(f"\n{verdict}: {run} cases run, {failed} failed, {untested} not tested (seed {seed}; tolerances: {tolerances})")


def _figure(tally: "Tally") -> str:
    return "" if tally.largest_error is None else f"{tally.largest_error:.1e}"
