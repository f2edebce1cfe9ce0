import io
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.audit.verdict import audit_steps
from checks.protocol.trace_file import TraceReader, header_line, step_line
from checks.tolerances import choose_tolerances
from reference.errors import InvalidInput

DATA = (Path(__file__).with_name("version1") / "trace.jsonl").read_bytes()
LINES = DATA.splitlines(keepends=True)
NUMBERS = [found.span() for found in re.finditer(rb"-?\d[\d.e-]*", DATA)]


def reader_of(data):
    return TraceReader(io.BufferedReader(io.BytesIO(data)))


def test_the_version_1_trace_passes():
    reader = reader_of(DATA)
    audit = audit_steps(reader.header, reader.steps(), choose_tolerances(strict=True))
    assert (audit.verdict, audit.episodes) == ("passed", 3)


@pytest.mark.parametrize(
    "data",
    [
        DATA.decode().encode("utf-8-sig"),
        DATA.decode().encode("utf-16"),
        b"\n" + DATA.replace(b"\n", b"\r\n \r\n"),
        DATA.rstrip(),
        DATA.replace(b'"states":[0,', b'"time":"noon","states":[0.0,'),
    ],
    ids=["byte-order mark", "UTF-16", "CRLF and blank lines", "no last newline", "extra key and a float index"],
)
def test_traces_as_people_save_them_give_the_same_steps(data):
    reader = reader_of(data)
    assert header_line(reader.header) + b"".join(map(step_line, reader.steps())) == DATA
    assert not reader.cut_off


@given(st.integers(1, len(LINES[3]) - 2))
def test_a_last_line_may_be_cut_anywhere(kept):
    reader = reader_of(b"".join(LINES[:3]) + LINES[3][:kept])
    assert (len(list(reader.steps())), reader.cut_off) == (2, True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"states": [1, 2, 2, 1]}, r"states\[0\] must be an integer from 0 to 0"),
        ({"actions": [0, 0.5, 0]}, r"actions\[1\] must be an integer"),
        ({"u": [0.5, None, 0.5]}, r"u\[1\] must be a finite number, not null"),
        ({"imaginary": [0]}, "imaginary must have H = 3 entries"),
        ({"next_q": [[0.5, 0.5]]}, r"next_q\[0\]\[0\] must be a list with the axes \[a\]"),
        ({"ellipsoids": [{"center": [0], "gram": [[1]], "radius": 1}] * 3}, r"ellipsoids\[0\] must have a center of d"),
    ],
)
def test_a_bad_line_is_named(changes, cause):
    with pytest.raises(InvalidInput, match=f"line 3 of the file: {cause}"):
        list(reader_of(b"".join(LINES[:2]) + json.dumps(json.loads(LINES[2]) | changes).encode()).steps())


@settings(max_examples=300)
@given(span=st.sampled_from(NUMBERS), value=st.none() | st.integers() | st.floats() | st.lists(st.floats(), max_size=2))
@pytest.mark.filterwarnings("error")
def test_any_value_in_place_of_a_number_gets_a_verdict_or_is_refused(span, value):
    with suppress(InvalidInput):
        reader = reader_of(DATA[: span[0]] + json.dumps(value).encode() + DATA[span[1] :])
        audit = audit_steps(reader.header, reader.steps())
        assert audit.episodes == 3 or audit.verdict != "passed"
