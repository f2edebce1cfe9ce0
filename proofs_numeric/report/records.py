"""A verification as plain data: what `--json` prints, and what the page is made from."""

import inspect
import shlex
from dataclasses import asdict, dataclass
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from proofs_numeric.claim import Check
from proofs_numeric.registry import registered
from proofs_numeric.report.standing import Standing, standings
from proofs_numeric.results import Result, Verification

PROJECT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Source:
    """Where a check is defined. `file` is relative to the project, or just a name for the user's own."""

    path: Path
    file: str
    line: int


def source_of(check: Check) -> Source | None:
    """None for a check without a file, such as one typed at the prompt."""
    while isinstance(check, partial):
        check = check.func
    code = getattr(inspect.unwrap(check), "__code__", None)
    if code is None or not (path := Path(code.co_filename)).is_file():
        return None
    file = path.relative_to(PROJECT).as_posix() if path.is_relative_to(PROJECT) else path.name
    return Source(path, file, code.co_firstlineno)


def verification_record(verification: Verification, instance_name: str | None = None) -> dict[str, Any]:
    """`instance_name` is the INSTANCE argument that loads the user's instance, if there is one."""
    known, standing = registered(), standings(verification)

    def command(result: Result) -> str | None:
        """None where the user gave something from Python that no command can name."""
        if result.claim not in known or (result.customised and (verification.own_parts or instance_name is None)):
            return None
        options = f"-k {result.claim.id} --profile {verification.profile} --seed {verification.seed}"
        on_instance = f" --instance {shlex.quote(instance_name)}" if result.customised and instance_name else ""
        return f"lsuob verify {options}{on_instance}"

    return {
        "passed": verification.passed,
        "partial": verification.partial,
        "summary": verification.summary(),
        "profile": verification.profile,
        "seed": verification.seed,
        "instance": instance_name,
        "own_parts": verification.own_parts,
        "claims": [_claim_record(r, standing[r.claim.id], command(r)) for r in verification.results],
        "unfinished": [claim.id for claim in verification.unfinished],
    }


def figure_text(value: float | str | None) -> str:
    """A count in full, any other number to four digits, and nothing for None."""
    if value is None or isinstance(value, str):
        return value or ""
    return f"{int(value):,}" if isinstance(value, Integral) else f"{value:.4g}"


def _claim_record(result: Result, standing: Standing, command: str | None) -> dict[str, Any]:
    claim = result.claim
    source = source_of(claim.check)
    described = ("id", "title", "paper", "statement", "origin", "set", "rests_on", "method", "expected")
    return {
        **{name: getattr(claim, name) for name in described},
        **asdict(result.outcome),
        "standing": standing,
        "passed": not result.problems,
        "problems": result.problems,
        "customised": result.customised,
        "controls": [
            {"description": control.description, "verdict": tried.outcome.verdict, "witness": tried.outcome.witness}
            for control, tried in result.controls
        ],
        "why_no_control": claim.why_no_control or None,
        "source": source and {"file": source.file, "line": source.line},
        "reproduce": command,
    }
