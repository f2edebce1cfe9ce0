"""The `lsuob` program: its commands, and how each way of ending becomes an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import Annotated

import typer

from checks.protocol.error_kinds import error_record
from lsuob.commands.audit import audit
from lsuob.commands.check import check, convert
from lsuob.commands.compare import compare
from lsuob.commands.conform import conform
from lsuob.commands.import_environment import import_environment
from lsuob.commands.run import run
from lsuob.commands.serve import serve
from lsuob.commands.vectors import vectors
from lsuob.commands.verify import verify
from lsuob.output import CHECK_FAILED, INTERRUPTED, NOT_UNDERSTOOD, note, print_json, printable, solver_notices
from reference.errors import InvalidInput, LsuobError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (verify, check, convert, import_environment, run, compare, serve, conform, audit, vectors):
    # Without a `short_help`, the list of commands cuts each description off at the end of its line.
    app.command("import" if command is import_environment else None, short_help=command.__doc__)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"lsuob {version('lsuob')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """LSUOB-REPS, executable and machine-checked, and an oracle for other implementations of it.

    Exit status: 0 all is well, 1 a check failed, 2 the call or a file could not be understood.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # The matrices are small, so BLAS threads only slow each other down. BLAS reads these when numpy is imported.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal's encoding has η
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    as_json = "--json" in takewhile(lambda argument: argument != "--", arguments)
    try:
        return _invoke(arguments or ["--help"])
    except BrokenPipeError:  # as in `lsuob ... | head`; Python would complain again when it flushes on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CHECK_FAILED
    except (typer.TyperException, OSError, MemoryError, LsuobError, KeyboardInterrupt) as error:
        status, failure = _explain(error)
        note(f"lsuob: {failure}")
        if as_json:
            print_json({"error": error_record(failure) | {"message": printable(str(failure))}})
        return status


def _invoke(arguments: list[str]) -> int:
    program = typer.main.get_command(app)
    try:
        with solver_notices(), program.make_context("lsuob", arguments) as context:
            program.invoke(context)
    except typer.Exit as ending:
        return ending.exit_code
    return 0


def _explain(error: BaseException) -> tuple[int, LsuobError]:
    """The exit status for an error, and the error in words for the user."""
    match error:
        case typer.TyperException():
            return NOT_UNDERSTOOD, InvalidInput(f"{error.format_message()} (--help lists what is understood)")
        case OSError(filename=str(path), strerror=str(reason)):
            return NOT_UNDERSTOOD, InvalidInput(f"{path}: {reason}")
        case MemoryError():
            return NOT_UNDERSTOOD, InvalidInput(f"the problem does not fit in memory. {error}".strip())
        case KeyboardInterrupt():
            return INTERRUPTED, LsuobError("interrupted")
        case InvalidInput() | OSError():
            return NOT_UNDERSTOOD, InvalidInput(str(error))
        case LsuobError():
            return CHECK_FAILED, error
    raise error
