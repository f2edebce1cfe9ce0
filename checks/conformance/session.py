"""The implementation under test, across its crashes: started, greeted, and started again when it breaks down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from checks.conformance.connection import Breakdown, Connection
from checks.protocol.answers import Record
from checks.protocol.json_arrays import described
from checks.protocol.ops import HELLO, PROTOCOL_VERSION
from reference.errors import InvalidInput


@dataclass(frozen=True)
class Declaration:
    """The reply to hello."""

    name: str
    ops: Sequence[str]
    sets: Sequence[str]


class Subject(Protocol):
    """What a run needs of an implementation. `ask` returns a reply, or raises `Breakdown`."""

    stray_line: str | None
    stderr: list[str]

    def hello(self) -> Declaration: ...

    def ask(self, op: str, given: Record) -> Record: ...

    def close(self) -> None: ...


class Session:
    """A `Subject` that is a command. After `close`, the next request starts it afresh."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._connection: Connection | None = None
        self.stray_line: str | None = None
        self.stderr: list[str] = []

    def hello(self) -> Declaration:
        self.close()
        self._connection = Connection(self._command, self._timeout)
        reply = self.ask(HELLO.name, {})
        try:
            return _declaration(reply)
        except InvalidInput as error:
            self.close()
            raise Breakdown(f"the reply to hello is wrong: {error}") from None

    def ask(self, op: str, given: Record) -> Record:
        if (connection := self._connection) is None:
            self.hello()
            return self.ask(op, given)
        try:
            return connection.ask(op, given)
        except Breakdown:
            self.close()
            raise
        finally:
            self.stray_line, self.stderr = self.stray_line or connection.stray_line, connection.stderr

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()


def _declaration(reply: Record) -> Declaration:
    output = reply.get("output")
    if not isinstance(output, dict):
        raise InvalidInput(f"it must have an output with {', '.join(HELLO.outputs)}")
    declared = HELLO.results({"sets": []} | output)  # who takes no set need name none
    if declared["protocol"] != PROTOCOL_VERSION:
        raise InvalidInput(f"protocol must be {PROTOCOL_VERSION}, not {described(declared['protocol'])}")
    return Declaration(declared["name"], declared["ops"], declared["sets"])
