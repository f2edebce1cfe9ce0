"""A trace as a file of JSON Lines, written and read one line at a time."""

import io
import json
from collections.abc import Iterator
from typing import Any

from checks.protocol.json_arrays import as_record
from checks.protocol.json_text import json_line, naming, parse_json
from checks.protocol.json_values import FORMAT_VERSION, require_format
from checks.protocol.limits import MOST_JSON_BYTES
from checks.protocol.trace import Step, TraceHeader, as_header, as_step
from reference.errors import InvalidInput
from reference.limits import require_at_most
from reference.linear_mixture import shape_of_features

TRACE_FORMAT = "lsuob-trace"


def header_line(header: TraceHeader) -> bytes:
    line = json_line({"format": TRACE_FORMAT, "version": FORMAT_VERSION} | header.fields())
    require_at_most("the trace's header", len(line), MOST_JSON_BYTES, "bytes")  # it could not be read again
    return line


def step_line(step: Step) -> bytes:
    return json_line(step.fields())


class TraceReader:
    """The header, and the steps as they are asked for. After the last, `cut_off` says if the file ended mid-line."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.cut_off = False
        self._text = io.TextIOWrapper(file, encoding=json.detect_encoding(file.peek(4)), errors="replace")
        self._line_number = 0
        line = self._next_line()
        with naming("the header"):
            first = parse_json(line)
        require_format(as_record(first, "the first line"), TRACE_FORMAT)
        self.header = as_header(first)

    def steps(self) -> Iterator[Step]:
        shape, dimension = shape_of_features(self.header.features), self.header.features[0].shape[-1]
        while line := self._next_line():
            with naming(f"line {self._line_number} of the file"):
                record = self._parse(line)
                if self.cut_off:
                    return
                step = as_step(record, shape, dimension)
            yield step

    def _next_line(self) -> str:
        """The next line that is not blank, or "" at the end."""
        while line := self._text.readline(MOST_JSON_BYTES + 1):
            self._line_number += 1
            if not line.isspace():
                break
        return line

    def _parse(self, line: str) -> Any:
        try:
            return parse_json(line)
        except InvalidInput:
            begun = line.lstrip().startswith("{") and len(line) <= MOST_JSON_BYTES
            self.cut_off = begun and not line.endswith("\n")
            if self.cut_off:
                return None
            raise
