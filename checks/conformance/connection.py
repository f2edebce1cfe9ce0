"""Another implementation as a child process. Whatever it does, a request ends in a reply or in a named cause."""

import os
import selectors
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import IO, cast

from checks.protocol.answers import Record
from checks.protocol.json_arrays import described
from checks.protocol.json_text import json_line, parse_json
from reference.errors import InvalidInput, LsuobError

MOST_BYTES = 2**25  # on either stream, for one reply. The longest right reply to a case has under 1 MB
MOST_STRAY_LINES = 10_000
_CHUNK = 2**16
_KEPT_BYTES, _KEPT_LINES, _QUOTED = 4000, 6, 200  # of standard error, and of a line in a message
_POLL = 0.1  # seconds between looks at the process, whose children may hold its pipes open after it has died
_GRACE = 1.0  # seconds to exit once its input is closed


class Breakdown(LsuobError):
    """No reply can be had, and the process cannot be trusted to be in step any more."""


class Silence(Breakdown):
    """The time for a reply has run out."""


class Connection:
    """`stray_line` is the first line on standard output that was no reply, such as a banner."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        pipe = subprocess.PIPE
        # A session of its own, so that closing ends its children too.
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        streams = self._process.stdin, self._process.stdout, self._process.stderr
        self._input, self._output, self._errors = (cast(IO[bytes], stream) for stream in streams)
        self._selector = selectors.DefaultSelector()
        os.set_blocking(self._input.fileno(), False)
        for stream in (self._output, self._errors):
            self._selector.register(stream, selectors.EVENT_READ)
        self._timeout, self._requests, self._error_bytes = timeout, 0, 0
        self._unsent, self._received, self._last_errors = b"", bytearray(), b""
        self._replied = False
        self.stray_line: str | None = None

    @property
    def stderr(self) -> list[str]:
        """The last lines of its standard error. After a reply, older requests' lines would only mislead."""
        start = max(0, len(self._last_errors) - self._error_bytes) if self._replied else 0
        lines = self._last_errors[start:].decode(errors="replace").splitlines()
        return [line[:_QUOTED] for line in lines if line.strip()][-_KEPT_LINES:]

    def ask(self, op: str, given: Record) -> Record:
        """The reply, which has the right id and an `output` or an `error`. Otherwise raises `Breakdown`."""
        self._requests += 1
        self._error_bytes, self._replied, deadline = 0, False, monotonic() + self._timeout
        if not self._unsent:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        self._unsent += json_line({"id": self._requests, "op": op, "input": given})
        for _ in range(MOST_STRAY_LINES):
            line = self._next_line(deadline)
            if (reply := _as_reply(line)) is not None:
                _require_envelope(reply, self._requests)
                self._replied = True
                return reply
            self.stray_line = self.stray_line or _quoted(line) or None
        raise Breakdown(f"it floods standard output: {MOST_STRAY_LINES:,} lines, and no reply among them")

    def close(self) -> None:
        """Let it finish, and then end it and every process that it started."""
        try:
            self._input.close()
            self._process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            pass
        finally:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            for resource in (self._selector, self._output, self._errors):
                resource.close()

    def _next_line(self, deadline: float) -> bytes:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > MOST_BYTES:
                raise Breakdown(f"it floods standard output: over {MOST_BYTES:,} bytes without the end of a line")
            if self._error_bytes > MOST_BYTES:
                raise Breakdown(f"it floods standard error: over {MOST_BYTES:,} bytes, and no reply")
            if monotonic() > deadline:
                raise self._silence()
            ended = self._process.poll() is not None or self._output not in self._selector.get_map()
            if not self._exchange() and ended:
                raise self._ending()
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line

    def _exchange(self) -> bool:
        """Move what the pipes are ready for, and say whether any was. All three flow at once, so none can block."""
        ready = self._selector.select(_POLL)
        for key, _ in ready:
            if key.fileobj is self._input:
                self._send()
            elif not (data := os.read(key.fd, _CHUNK)):
                self._selector.unregister(key.fileobj)
            elif key.fileobj is self._output:
                self._received += data
            else:
                self._error_bytes += len(data)
                self._last_errors = (self._last_errors + data)[-_KEPT_BYTES:]
        return bool(ready)

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input.fileno(), self._unsent[:_CHUNK]) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self._selector.unregister(self._input)

    def _ending(self) -> Breakdown:
        try:
            status = self._process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            return Breakdown("it closed standard output without a reply")
        if status < 0:
            return Breakdown(f"it crashed before it replied: signal {-status} ({signal.strsignal(-status)})")
        advice = ". One process must serve all requests" if status == 0 else ""
        return Breakdown(f"it exited with status {status} before it replied{self._unfinished()}{advice}")

    def _silence(self) -> Silence:
        return Silence(
            f"it timed out: no reply within {self._timeout:g} s{self._unfinished()}. It hangs, does not flush after "
            "each reply, or needs a longer --timeout"
        )

    def _unfinished(self) -> str:
        return f", after {_quoted(bytes(self._received))} without a newline" if self._received.strip() else ""


def _as_reply(line: bytes) -> Record | None:
    """None for a line that is not even meant as a reply."""
    try:
        value = parse_json(line)
    except InvalidInput as error:
        if line.strip() == b"{" or b'"id"' in line or b"'id'" in line:
            raise Breakdown(f"a reply must be one JSON object on one line, but {error}: {_quoted(line)}") from None
        return None
    return value if isinstance(value, dict) and value.keys() & {"id", "output", "error"} else None


def _require_envelope(reply: Record, request: int) -> None:
    if isinstance(reply.get("id"), bool) or reply.get("id") != request:
        found = f"the id {described(reply['id'])}" if "id" in reply else "no id"
        raise Breakdown(f"the reply has {found}, but the request had the id {request}")
    if (reply.get("output") is None) == (reply.get("error") is None):
        raise Breakdown('a reply must hold either an "output" or an "error"')
    try:
        json_line(reply)
    except (UnicodeError, RecursionError):
        raise Breakdown("the reply holds a string that is not Unicode, or is nested too deeply") from None


def _quoted(line: bytes) -> str:
    text = line.strip()[:_QUOTED].decode(errors="replace")
    return text and repr(text)
