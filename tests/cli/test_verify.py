"""`lsuob verify`, on claims that take little time."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from checks.protocol.instance_file import write_instance
from lsuob.app import main
from reference.instances.built_in import tiny

CLAIM = "definition1.valid"


def verify_json(capsys, *arguments):
    status = main(["verify", "--jobs", "1", "--json", *map(str, arguments)])
    return status, json.loads(capsys.readouterr().out)


def test_the_table_names_each_claim_and_its_verdict(capsys):
    assert main(["verify", "-k", CLAIM, "--jobs", "1"]) == 0
    row = next(line for line in capsys.readouterr().out.splitlines() if line.startswith(CLAIM))
    assert row.split() == [CLAIM, "printed", "holds", "1", "3/3"]


def test_json_and_the_report_agree_and_a_row_reproduces_itself(capsys, tmp_path):
    path, folder = tmp_path / "my café.json", tmp_path / "new" / "report"
    write_instance(tiny(), path)
    status, printed = verify_json(capsys, "-k", "definition1", "--seed", 3, "--instance", path, "--report", folder)
    assert status == 0
    assert json.loads((folder / "report.json").read_bytes()) == printed
    assert CLAIM in (folder / "index.html").read_text("utf-8")
    assert [claim["customised"] for claim in printed["claims"]] == [True, False]
    for claim in printed["claims"]:
        assert claim.keys() >= {"id", "paper", "method", "verdict", "expected"}
        assert verify_json(capsys, *shlex.split(claim["reproduce"])[2:])[1]["claims"] == [claim]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-k", "lemma9"], "lemma9"),
        (["--profile", "long"], "quick, full"),
        (["--jobs", "0"], "--jobs"),
        (["--instance", "missing.json"], "missing.json"),
        (["--scheduler", "nonsense://"], "nonsense"),
    ],
)
def test_a_bad_call_is_refused(capsys, arguments, cause):
    status, printed = verify_json(capsys, "-k", CLAIM, *arguments)
    assert status == 2
    assert cause in printed["error"]["message"]


def test_the_report_never_overwrites_the_instance(capsys, tmp_path):
    path = tmp_path / "report.json"
    write_instance(tiny(), path)
    before = path.read_bytes()
    assert verify_json(capsys, "-k", CLAIM, "--instance", path, "--report", tmp_path)[0] == 2
    assert path.read_bytes() == before


@pytest.fixture
def on_a_terminal():
    """Starts the program in a process group of its own, with standard error on a terminal."""
    screen, terminal = os.openpty()
    started = []

    def start(*arguments):
        command = [sys.executable, "-c", "import sys, lsuob.app; sys.exit(lsuob.app.main())", *map(str, arguments)]
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1"}
        started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment, start_new_session=True)
        )
        os.close(terminal)
        return started[0], screen

    yield start
    started[0].kill()
    os.close(screen)


def test_ctrl_c_leaves_a_partial_report(on_a_terminal, tmp_path):
    process, screen = on_a_terminal("verify", "--profile", "full", "--jobs", 2, "--json", "--report", tmp_path)
    shown = b""
    while not any(int(done) >= 8 for done in re.findall(rb"(\d+)/\d+", shown)):  # the bar's count of tasks
        shown += os.read(screen, 4096)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does

    printed = json.loads(process.communicate()[0])
    assert process.returncode == 130
    assert (printed["partial"], printed["passed"]) == (True, False)
    assert printed["claims"]
    assert printed["unfinished"]
    assert "PARTIAL" in (tmp_path / "index.html").read_text("utf-8")
