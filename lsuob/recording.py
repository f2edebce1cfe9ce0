"""Following a run to its end, or to Ctrl-C: its regret, its trace and its progress, in constant memory."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from threading import Event
from typing import BinaryIO

from checks.protocol.output_files import growing_output
from checks.protocol.trace import Step, TraceHeader
from checks.protocol.trace_file import header_line, step_line
from lsuob.output import progress
from proofs_numeric.experiments.regret_curves import checkpoints
from reference.algorithm import Update
from reference.arrays import Kernel
from reference.errors import LsuobError
from reference.interaction import Episode
from reference.layered_mdp import shape_of, uniform_policy
from reference.regret import RegretLedger


class Recording:
    """What is kept of a run: the regrets at some episodes and at the last, and the one episode `keep`."""

    def __init__(self, header: TraceHeader, kernel: Kernel, planned: int, keep: int | None = None) -> None:
        self.header, self.planned, self.episodes = header, planned, 0
        self.ledger = RegretLedger.empty(kernel)
        self.regrets: dict[int, tuple[float, float]] = {}  # k ↦ the learner's R(k) and uniform play's
        self.kept: Episode[Update] | None = None
        self.error: LsuobError | None = None
        self._keep, self._checkpoints = keep, set(checkpoints(planned))

    def follow(self, episodes: Iterator[Episode[Update]], trace: Path | None, full_trace: bool) -> None:
        """Take in the episodes. If the learner fails or the user interrupts, those that have ended are kept."""
        with ExitStack() as stack:
            advance = stack.enter_context(progress("episodes", self.planned))
            first = next(episodes)  # a run that cannot even start leaves no file, and replaces none
            stop = stack.enter_context(_deferred_interrupt())
            file = None if trace is None else self._begin_trace(trace, stack)
            try:
                for episode in chain([first], episodes):
                    if file:
                        file.write(step_line(Step.of(episode.trajectory, episode.update, full=full_trace)))
                    self._take(episode)
                    advance(1)
                    if stop.is_set():
                        break
            except LsuobError as error:
                self.error = None if stop.is_set() else error
        self._read_ledger()

    def _begin_trace(self, path: Path, stack: ExitStack) -> BinaryIO:
        header = header_line(self.header)
        file = stack.enter_context(growing_output(path))
        file.write(header)
        return file

    def _take(self, episode: Episode[Update]) -> None:
        self.episodes, self.ledger = episode.number, self.ledger.after(episode.policy, episode.loss)
        if episode.number == self._keep:
            self.kept = episode
        if episode.number in self._checkpoints:
            self._read_ledger()

    def _read_ledger(self) -> None:
        uniform = uniform_policy(shape_of(self.ledger.kernel))
        self.regrets[self.episodes] = float(self.ledger.regret()), float(self.ledger.regret_of(uniform))


@contextmanager
def _deferred_interrupt() -> Iterator[Event]:
    """Ctrl-C or a request to terminate sets the event, so that the episode can end. A second one is not deferred."""
    stop = Event()

    def handle(number: int, frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
