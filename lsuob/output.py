"""What commands show. Results go to standard output, and everything else to standard error."""

import logging
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

CHECK_FAILED = 1
NOT_UNDERSTOOD = 2
INTERRUPTED = 130  # the shell's status for Ctrl-C

# Control codes but tab and newline, overrides of the writing direction, and the bytes of an undecodable file name.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with whatever a terminal would obey, rather than show, spelled out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    """Print a result. No markup is read, and no line is wrapped."""
    print(printable(text))


def note(text: str) -> None:
    """Print a remark or an error on standard error."""
    print(printable(text), file=sys.stderr)


def print_json(report: object) -> None:
    """Print the one object of `--json`. Dataclasses, arrays and paths may be in it."""
    from checks.protocol.json_text import json_line

    sys.stdout.flush()
    sys.stdout.buffer.write(json_line(report))
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[str] = ()) -> None:
    """Print a table of plain text. The columns named in `numeric` are aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(name, justify="right" if name in numeric else "left", overflow="fold") for name in header]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 1000  # in a file or a pipe, a row stays on one line
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar on standard error, if that is a terminal. Yields `advance(steps)`."""
    if not sys.stderr.isatty():
        yield lambda steps: None
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda steps: bar.advance(task, steps)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def solver_notices() -> Iterator[None]:
    """Show what the solvers have to say, such as that they are being compiled."""
    logger, handler = logging.getLogger("reference.solvers"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
