"""`lsuob verify`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from lsuob.options import JobsOption, JsonOption, SchedulerOption, SeedOption, choose, instance_path, load_instance
from lsuob.output import CHECK_FAILED, INTERRUPTED, print_json, print_table, progress, say


def verify(
    text: Annotated[str, typer.Option("-k", metavar="TEXT", help="Only the claims whose id contains TEXT.")] = "",
    profile: Annotated[str, typer.Option(metavar="NAME", help="quick, or full for more and longer runs.")] = "quick",
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    instance: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check on this instance, or a built-in one, not on random ones.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write index.html and report.json there.")] = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the paper's claims, and the controls that show that each check can fail."""
    from checks.protocol.output_files import require_outputs
    from proofs_numeric.context import Context, Profile
    from proofs_numeric.registry import registered, selected
    from proofs_numeric.report.page import DATA, PAGE, write_report
    from proofs_numeric.report.records import verification_record
    from proofs_numeric.runner import Plan

    size = choose("--profile", profile, {size.value: size for size in Profile})
    context = Context(seed, size, None if instance is None else load_instance(instance))
    plan = Plan(selected(registered(), text), context)
    if report is not None:
        report.mkdir(parents=True, exist_ok=True)
        require_outputs([report / PAGE, report / DATA], [instance_path(instance)] if instance else [])

    with progress("Checking claims", len(plan.tasks)) as advance:
        verification = plan.carry_out(jobs, scheduler, advance)

    page = None if report is None else write_report(verification, report, instance)
    record = verification_record(verification, instance)
    if as_json:
        print_json(record)
    else:
        _print_record(record, explain_all=bool(text))
        if page is not None:
            say(f"Report: {page}")
    if not verification.passed:
        raise typer.Exit(INTERRUPTED if isinstance(verification.stopped_by, KeyboardInterrupt) else CHECK_FAILED)


def _print_record(record: Mapping[str, Any], explain_all: bool) -> None:
    claims = record["claims"]
    header = ("claim", "origin", "verdict", "tightness", "controls")
    print_table(header, map(_row, claims), numeric=("tightness", "controls"))
    if record["instance"] is not None:
        say(f"* checked on {record['instance']}; the other claims are proofs, or bring an instance of their own")
    for claim in claims:
        if explain_all or claim["standing"] in ("unsettled", "failed"):
            _explain(claim)
    say()
    say(record["summary"])


def _row(claim: Mapping[str, Any]) -> list[str]:
    from proofs_numeric.report.records import figure_text

    controls = [control["verdict"] == "refuted" for control in claim["controls"]]
    return [
        claim["id"] + "*" * claim["customised"],
        claim["origin"],
        claim["verdict"] if claim["passed"] else f"{claim['verdict']} FAILED",
        figure_text(claim["tightness"]),
        f"{sum(controls)}/{len(controls)}" if controls else "none",
    ]


def _explain(claim: Mapping[str, Any]) -> None:
    from proofs_numeric.report.records import figure_text

    say()
    say(f"{claim['id']} ({claim['paper']}): {claim['title']}")
    say(f"  {claim['verdict']}. {claim['detail']}")
    for name in ("trials", "runs", "covered", "binding"):
        if claim[name] is not None:
            say(f"  {name}: {figure_text(claim[name])}")
    for name, value in claim["figures"].items():
        say(f"  {name}: {figure_text(value)}")
    if claim["witness"] and claim["passed"]:
        say(f"  witness: {claim['witness']}")
    for problem in claim["problems"]:
        say(f"  FAILED: {problem}")
    if claim["problems"]:
        say(f"  reproduce: {claim['reproduce']}")
