import json
from pathlib import Path

import pytest


@pytest.fixture
def lines(call):
    call("run", "tiny", "--episodes", 20, "--trace", "run.jsonl")
    return Path("run.jsonl").read_text().splitlines(keepends=True)


def saved(lines):
    Path("mine.jsonl").write_text("".join(lines))
    return "mine.jsonl"


@pytest.mark.parametrize(
    "options",
    [
        ["tiny", "--episodes", 40, "--full-trace"],
        ["tiny", "--episodes", 40, "--set", "interval", "--adversary", "adaptive"],
        ["tiny", "--episodes", 3, "--set", "shared"],
        ["tiny", "--episodes", 40, "--eta", 1e-7, "--gamma", 1e-7],
        ["frozenlake", "--episodes", 10, "--full-trace"],
    ],
    ids=["rectangular", "interval", "shared", "small eta", "unreachable states"],
)
def test_what_run_writes_passes(call, options):
    assert call("run", *options, "--trace", "run.jsonl").status == 0
    assert call("audit", "run.jsonl").status == call("audit", "run.jsonl", "--strict").status == 0


def test_a_run_whose_q_underflows_passes(call):
    assert call("run", "tiny", "--episodes", 8, "--eta", 1000, "--trace", "run.jsonl").status == 0
    assert "next_log_q" in Path("run.jsonl").read_text()
    assert call("audit", "run.jsonl").status == call("audit", "run.jsonl", "--strict").status == 0


def test_a_failure_names_the_episode_the_line_and_the_entry(call, lines):
    record = json.loads(lines[12])
    record["next_q"][2][1][0] += 0.01
    lines[12] = json.dumps(record) + "\n"
    ending = call("audit", saved(lines), "--json")
    (failure,) = ending.json["failures"]
    assert (ending.status, ending.json["passed"], ending.json["episodes"]) == (1, False, 11)
    assert (failure["quantity"], failure["line"]) == ("next_q", "line 15")
    assert failure["place"] == {"episode": 12, "layer": 2, "state": 1, "action": 0}
    assert "episode 12, line 15 (mirror step), layer 2, state 1, action 0" in call("audit", "mine.jsonl").out
    assert "loosened to 0.02" in call("audit", "mine.jsonl", "--tolerance", 0.02).out


def test_a_known_misreading_is_named(call):
    call("run", "tiny", "--episodes", 5, "--gamma", 0, "--trace", "run.jsonl")
    header, *steps = Path("run.jsonl").read_text().splitlines(keepends=True)
    ending = call("audit", saved([json.dumps(json.loads(header) | {"gamma": 0.3}) + "\n", *steps]), "--json")
    assert any("γ" in summary for summary in ending.json["failures"][0]["misreadings"].values())


def test_a_cut_off_trace_is_audited_as_far_as_it_goes(call, lines):
    ending = call("audit", saved([*lines[:8], lines[8][:100]]), "--json")
    assert (ending.status, ending.json["episodes"], ending.json["cut_off"]) == (0, 7, True)
    assert "cut off" in call("audit", "mine.jsonl").out


def test_a_trace_without_episodes_does_not_pass(call, lines):
    ending = call("audit", saved(lines[:1]), "--json")
    assert (ending.status, ending.json["verdict"]) == (1, "inconclusive")


def test_a_broken_line_is_not_understood(call, lines):
    ending = call("audit", saved([*lines[:8], lines[8][:100] + "\n", *lines[9:]]))
    assert ending.status == 2
    assert "mine.jsonl: line 9 of the file" in ending.err
