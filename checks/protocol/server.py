"""The reference's side of the protocol: one reply for each request, whatever the request is."""

from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from checks.protocol.answers import Record
from checks.protocol.error_kinds import error_record
from checks.protocol.formulas import REFERENCE, Formulas
from checks.protocol.json_arrays import as_record, described
from checks.protocol.json_text import json_line, parse_json
from checks.protocol.limits import MOST_JSON_BYTES
from checks.protocol.ops import ALL_OPS
from reference.errors import InvalidInput, LsuobError, SolverFailure

_CHUNK = 2**20


def serve(requests: BinaryIO, replies: BinaryIO, formulas: Formulas = REFERENCE) -> None:
    """Answer until the input ends. Blank lines get no reply."""
    for line in lines_of(requests):
        if line.strip():
            replies.write(reply_to(line, formulas))
            replies.flush()


def reply_to(line: bytes, formulas: Formulas = REFERENCE) -> bytes:
    """The reply to one line. Its `id` is null if the request's could not be read."""
    identifier = None
    try:
        request = as_record(parse_json(line), "a request")
        identifier = _as_identifier(request.get("id"))
        return json_line({"id": identifier, **_outcome(request, formulas)})
    except Exception as error:  # a server outlives whatever one request does
        return json_line({"id": identifier, "error": _record_of(error)})


def as_json(value: object) -> Any:
    """`value` as the other side of the protocol would see it: plain lists, dicts and numbers."""
    return parse_json(json_line(value))


def outcome_of(compute: Callable[[], Record]) -> Record:
    """A reply without its id: the `output` that `compute` returns, or the `error` that it raises, as parsed JSON."""
    try:
        return {"output": as_json(compute())}
    except (LsuobError, ArithmeticError, ValueError) as error:
        return {"error": _record_of(error)}


def _outcome(request: Record, formulas: Formulas) -> Record:
    name = as_record(request, "a request", ("op",))["op"]
    if not isinstance(name, str):
        raise InvalidInput(f"op must be a string, not {described(name)}")
    if name not in ALL_OPS:
        message = f"there is no op {described(name)}; the ops are {', '.join(ALL_OPS)}"
        return {"error": {"kind": "unsupported", "message": message}}
    output = ALL_OPS[name].answer(request.get("input", {}), formulas)
    if b"null" in json_line(output):  # which is how NaN and ±∞ are written
        raise SolverFailure("the answer overflows float64")
    return {"output": output}


def _as_identifier(value: Any) -> Any:
    try:
        json_line(value)
    except (UnicodeError, RecursionError):
        raise InvalidInput("id must be a value that JSON can carry, such as a number or a string") from None
    return value


def _record_of(error: Exception) -> dict[str, str]:
    record = error_record(error)
    message = record["message"] if isinstance(error, LsuobError) else repr(error)
    return {**record, "message": message.encode(errors="backslashreplace").decode()}


def lines_of(stream: BinaryIO, limit: int = MOST_JSON_BYTES) -> Iterator[bytes]:
    """Of a line that is past the limit, only as much as shows that it is."""
    while line := stream.readline(limit + 1):
        yield line
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(_CHUNK)
