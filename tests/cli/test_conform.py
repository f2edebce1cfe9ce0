import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PROGRAM = Path(sys.executable).with_name("lsuob")
CVXPY = ("--", sys.executable, EXAMPLES / "cvxpy_implementation.py")

ADAPTER = """
import json, math, os, subprocess, sys, time
for line in sys.stdin:
    request = json.loads(line)
    reply = {{"id": request["id"], "output": {{"protocol": 1, "name": "mine", "ops": ["learning_rate"], "sets": []}}}}
    if request["op"] == "learning_rate":
        layers, A, K, delta = (request["input"][name] for name in ("layers", "A", "K", "delta"))
        H, S = len(layers) - 1, sum(layers)
        reply["output"] = {{"eta": math.sqrt(H * math.log(H * S * A / delta) / (K * S * A))}}
        {fault}
    print(json.dumps(reply), flush=True)
"""


def adapter(fault="pass"):
    return "--", sys.executable, "-S", "-c", ADAPTER.format(fault=fault)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_the_reference_passes_strictly(call):
    ending = call("conform", "--strict", "--json", "--", PROGRAM, "serve")
    assert (ending.status, ending.json["passed"], ending.json["failures"]) == (0, True, [])
    assert {tally["status"] for tally in ending.json["ops"]} == {"passed"}


def test_the_cvxpy_example_passes_by_default(call):
    ending = call("conform", "--json", "--seed", 3, *CVXPY)
    assert (ending.status, ending.json["failures"]) == (0, [])
    assert {tally["set"] for tally in ending.json["ops"] if tally["status"] != "passed"} == {"shared"}


def test_strict_shows_where_the_cvxpy_example_is_inaccurate(call):
    ending = call("conform", "--strict", "--json", "--case", "mirror_step-interval-tiny-000", *CVXPY)
    (failure,) = ending.json["failures"]
    assert (ending.status, failure["line"]) == (1, "line 15")
    assert abs(failure["yours"] - failure["reference"]) < 5e-4


def test_the_javascript_example_passes_and_the_rest_is_not_tested(call):
    ending = call("conform", "--json", "--", "node", EXAMPLES / "adapter.js")
    statuses = [tally["status"] for tally in ending.json["ops"]]
    assert (ending.status, statuses.count("passed"), set(statuses)) == (0, 4, {"passed", "not tested"})


def test_a_failure_is_named_saved_and_reproduced(call):
    wrong = adapter('reply["output"]["eta"] = min(1, reply["output"]["eta"])')
    ending = call("conform", "--json", "--junit", "report.xml", *wrong)
    (failure,) = ending.json["failures"]
    assert (ending.status, failure["line"], list(failure["misreadings"])) == (1, "Theorem 1", ["clipped-rate"])
    again = call(*shlex.split(failure["reproduce"])[1:])
    assert again.status == 1
    assert failure["problem"] in again.out
    assert "1 cases run, 1 failed" in again.out
    assert len(list(Path("lsuob-failures").iterdir())) == 1
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert len(suite.findall("testcase/failure")) == int(suite.get("failures")) == ending.json["failed"]
    assert len(suite.findall("testcase/skipped")) == ending.json["not_tested"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 11)", "crashed before it replied: signal 11"),
        ("os.close(1); time.sleep(60)", "closed standard output"),
        ("while True: print('x' * 100_000, end='')", "floods standard output"),
        ("while True: print('working')", "floods standard output"),
        ("while True: print('x' * 100_000, file=sys.stderr)", "floods standard error"),
        ("print('Welcome to MyREPS 1.0')", "printed 'Welcome to MyREPS 1.0'"),
        ("print(json.dumps(reply, indent=1), flush=True)", "one JSON object on one line"),
        ("print(reply, flush=True)", "one JSON object on one line"),
        ("reply['output']['eta'] = chr(0xD800)", "not Unicode"),
        ("reply['id'] += 1", "has the id 3, but the request had the id 2"),
        ("reply['output']['eta'] = math.nan", "not NaN"),
        ("reply['output']['eta'] = None", "null for NaN"),
        ("reply['output'] = None", 'either an "output" or an "error"'),
        ("reply = {'id': reply['id'], 'error': {'kind': 'unsupported'}}", "Declare in hello only"),
    ],
)
def test_misbehaviour_gets_its_cause(call, fault, cause):
    ending = call("conform", "--json", "--case", "learning_rate-generic-000", *adapter(fault))
    assert ending.status == 1
    assert cause in ending.json["failures"][0]["problem"]


def test_the_run_goes_on_after_a_crash_and_shows_standard_error(call):
    ending = call(
        "conform", "--op", "learning_rate", "--junit", "r.xml", *adapter("assert A != 11, '\\x1b[2J<eleven>'")
    )
    assert "stderr: AssertionError: \\x1b[2J<eleven>" in ending.out
    assert " 1 failed, 0 not tested" in ending.out
    assert "<eleven>" in ElementTree.parse("r.xml").find("testsuite/testcase/failure").text


def test_a_wrong_value_shows_only_the_log_of_its_own_request(call):
    fault = "print('log', A, file=sys.stderr); reply['output']['eta'] += A == 11"
    (failure,) = call("conform", "--json", "--op", "learning_rate", *adapter(fault)).json["failures"]
    assert failure["stderr"] == ["log 11"]


def test_a_talkative_log_on_standard_error_is_no_fault(call):
    assert call("conform", "--op", "learning_rate", *adapter("print('x' * 2_000_000, file=sys.stderr)")).status == 0


HANG = "open('child', 'w').write(str(subprocess.Popen(['sleep', '60']).pid)); time.sleep(60)"


def test_a_hang_times_out_once_and_leaves_no_process(call):
    ending = call("conform", "--json", "--timeout", 3, *adapter(HANG))
    assert "no reply within 3 s" in ending.json["failures"][0]["problem"]
    assert ending.json["run"] == 1
    assert not is_running(Path("child").read_text())


def test_ending_the_run_ends_the_implementation(tmp_path):
    os.mkfifo(tmp_path / "child")
    with subprocess.Popen([PROGRAM, "conform", "--op", "learning_rate", *adapter(HANG)], cwd=tmp_path) as run:
        child = (tmp_path / "child").read_text()
        run.send_signal(signal.SIGTERM)
    assert not is_running(child)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("--op", "radius", *adapter()), 1, "nothing was tested"),
        (("--op", "radius", "--", "true"), 1, "exited with status 0"),
        (("--op", "radius", "--", "cat"), 1, 'either an "output" or an "error"'),
        (("--op", "radius", "--", "./missing"), 2, "missing"),
        (("--op", "radios", "--", "true"), 2, "--op must be one of"),
        (("--case", "nothing-000", "--", "true"), 2, "matches no case"),
        (("--case", __file__, "--", "true"), 2, "JSON"),
        (("--timeout", 0, "--", "true"), 2, "--timeout"),
    ],
)
def test_a_run_that_tests_nothing_does_not_pass(call, arguments, status, cause):
    ending = call("conform", *arguments)
    assert ending.status == status
    assert cause in ending.out + ending.err


def test_vectors_are_written_and_each_is_a_case_file(call):
    ending = call("vectors", "new/folder", "--json")
    assert sorted(ending.json["files"]) == sorted(path.name for path in Path("new/folder").iterdir())
    lines = [line for path in Path("new/folder").glob("*.jsonl") for line in path.read_bytes().splitlines()]
    assert len(lines) == ending.json["vectors"]
    Path("case.json").write_bytes(next(line for line in lines if json.loads(line)["op"] == "learning_rate"))
    assert call("conform", "--case", "case.json", *adapter()).status == 0
