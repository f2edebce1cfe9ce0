import io
import json
import subprocess
import sys
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.conformance.vectors import stored_vectors
from checks.protocol import server
from checks.protocol.json_text import json_line
from checks.protocol.ops import OPS

RADIUS = {"gram": [[2.0]], "ridge": 1.0, "B": 1.0, "delta": 0.1, "H": 2}
GOOD = json_line({"id": 7, "op": "radius", "input": RADIUS})
ANSWER = {"id": 7, "output": {"radius": pytest.approx(3.5854616082370914)}}  # 1 + √(2 ln 20 + ln 2)


def served(requests):
    replies = io.BytesIO()
    server.serve(io.BytesIO(requests), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


def request(op, **given):
    return json.dumps({"id": 1, "op": op, "input": given}).encode()


@pytest.mark.parametrize(
    ("line", "kind", "cause"),
    [
        (b"{'id': 1}", "invalid_input", "JSON"),
        (b"\xff\xfe\xfa", "invalid_input", "JSON"),
        (b"[1]", "invalid_input", "object"),
        (b"[" * 100_000, "invalid_input", "nested"),
        (b'{"id": "\\ud800", "op": "hello"}', "invalid_input", "id"),
        (b'{"id": 1}', "invalid_input", '"op"'),
        (b'{"id": 1, "op": ["radius"]}', "invalid_input", "string"),
        (request("radios"), "unsupported", "radios"),
        (request("radius", gram=[[2]]), "invalid_input", '"ridge"'),
        (request("radius", **RADIUS, beta=1), "invalid_input", '"beta"'),
        (request("radius", **RADIUS | {"gram": [[float("nan")]]}), "invalid_input", "gram[0][0]"),
        (request("radius", **RADIUS | {"gram": [[1e-9]]}), "invalid_input", "ridge included"),
        (request("radius", **RADIUS | {"H": 1.5}), "invalid_input", "integer"),
        (request("radius", **RADIUS | {"H": 10**400}), "invalid_input", "H"),
        (request("transition", features=[[[[[1e200]]]]], theta=[[1e200]]), "failed", "overflows"),
        (request("regression", regressors=[[0] * 10_000], targets=[1], ridge=1), "invalid_input", "too large"),
        (
            request("loss_estimate", layers=[1, 1], A=10**12, states=[0, 0], actions=[0], losses=[1], u=[1], gamma=1),
            "invalid_input",
            "too large",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_its_cause_and_the_next_is_served(line, kind, cause):
    refusal, answer = served(line + b"\n" + GOOD)
    assert refusal["error"]["kind"] == kind
    assert cause in refusal["error"]["message"]
    assert answer == ANSWER


def test_a_byte_order_mark_blank_lines_and_crlf_change_nothing():
    assert served(b"\xef\xbb\xbf" + GOOD.strip() + b"\r\n\r\n" + GOOD.strip()) == [ANSWER, ANSWER]


def test_a_line_past_the_limit_gets_one_refusal():
    lines = server.lines_of(io.BytesIO(b"x" * 5000 + b"\nnext\n"), limit=10)
    assert list(lines) == [b"x" * 11, b"next\n"]


VALID = [min((c for c in stored_vectors(op) if "-002" in c.id), key=lambda case: case.length) for op in OPS]
JUNK = st.sampled_from([None, True, "x", [], {}, [[]], 0, -1, 2, 0.5, 10**30, [1, [2]], [0.5], [[0.5]]])


@settings(max_examples=400)
@given(st.sampled_from(VALID), JUNK, st.data())
def test_one_wrong_entry_never_gets_past_validation(case, junk, data):
    """`failed` would mean that an exception came from below the checks."""
    given = parent = deepcopy(case.input)
    while True:
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not isinstance(parent[key], list | dict) or data.draw(st.integers(0, 3)) == 0:
            break
        parent = parent[key]
    parent[key] = junk
    (reply,) = served(request(case.op, **given))
    assert "output" in reply or "Error(" not in reply["error"]["message"]


def test_the_closed_forms_load_no_solver():
    program = "import sys; from lsuob.app import main; main(['serve']); sys.exit('numba' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], input=request("hello") + b"\n" + GOOD, capture_output=True)
    hello, answer = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, hello["output"]["ops"], answer) == (0, list(OPS), ANSWER)
