"""JSON text to Python values and back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import msgspec

from checks.protocol.limits import MOST_JSON_BYTES
from reference.errors import InvalidInput
from reference.limits import require_at_most


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place`, such as a file or a line, in front of the message of any `InvalidInput`."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{place}: {error}") from None


def parse_json(text: bytes | str) -> Any:
    """The value of a JSON text. NaN and Infinity pass here, so that the entry which holds one can be named later."""
    require_at_most("the JSON text", len(text), MOST_JSON_BYTES, "bytes")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InvalidInput("there is no JSON in it: it is empty") from None
        ends_early = error.pos >= len(error.doc.rstrip()) - len("1e-") or error.msg.startswith("Unterminated")
        problem = "the JSON is cut off or ends wrongly" if ends_early else "this is not valid JSON"
        raise InvalidInput(f"{problem} ({error})") from None
    except RecursionError:
        raise InvalidInput("the JSON is nested too deeply") from None
    except InvalidInput:
        raise
    except ValueError as error:  # bytes that are not text, or an integer of thousands of digits
        raise InvalidInput(f"this cannot be read as JSON ({error})") from None


def read_json(path: Path) -> Any:
    require_at_most("the file", path.stat().st_size, MOST_JSON_BYTES, "bytes")
    with path.open("rb") as file:
        return parse_json(file.read(MOST_JSON_BYTES + 1))  # a pipe does not tell its size


def json_line(value: object) -> bytes:
    """One line of UTF-8. Floats keep every bit, NaN and ±∞ become null, and arrays and dataclasses are spelled out."""
    return _ENCODER.encode(value) + b"\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if record.setdefault(key, value) is not value and record[key] != value:
            raise InvalidInput(f"the key {key!r} is given twice, with different values")
    return record


def _plain(value: Any) -> Any:
    return str(value).encode(errors="replace").decode() if isinstance(value, PurePath) else value.tolist()


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)
