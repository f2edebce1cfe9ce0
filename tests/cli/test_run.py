import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from reference.instances.built_in import tiny
from reference.layered_mdp import uniform_policy
from reference.regret import regret


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def save_losses(losses):
    Path("losses.json").write_text(json.dumps({"format": "lsuob-losses", "version": 1, "losses": losses}))


def test_the_regret_is_that_of_the_recorded_policies(call):
    report = call("run", "tiny", "--episodes", 30, "--trace", "run.jsonl", "--full-trace", "--json").json
    instance = tiny()
    policies = [[np.array(layer) for layer in line["policy"]] for line in lines_of("run.jsonl")[1:]]
    kernel, losses = instance.mdp.kernel, list(instance.losses) * 30
    assert report["episodes"] == len(policies) == 30
    # The definition of R(K), where the command keeps a running ledger.
    assert report["regret"] == pytest.approx(regret(kernel, policies, losses))
    assert report["uniform_regret"] == pytest.approx(regret(kernel, [uniform_policy(instance.mdp.shape)] * 30, losses))


def test_the_same_seed_gives_the_same_bytes(call):
    def outputs(seed):
        options = ("--adversary", "iid", "--seed", seed, "--trace", "run.jsonl", "--plot", "regret.svg")
        ending = call("run", "tiny", "--episodes", 10, *options)
        assert (ending.status, ending.err) == (0, "")
        return ending.out, Path("run.jsonl").read_bytes(), Path("regret.svg").read_bytes()

    first = outputs(1)
    assert outputs(1) == first
    assert outputs(2)[1] != first[1]


def test_the_parameters_reach_the_trace(call):
    options = ("--eta", 0.5, "--gamma", 0, "--ridge", 2, "--delta", 0.01, "--set", "interval")
    call("run", "tiny", "--episodes", 1, "--trace", "run.jsonl", *options)
    expected = {"eta": 0.5, "gamma": 0, "ridge": 2, "delta": 0.01, "set": "interval"}
    assert expected.items() <= lines_of("run.jsonl")[0].items()


def test_a_loss_file_is_played_in_order(call):
    save_losses([[np.full(table, loss).tolist() for table in tiny().mdp.shape.tables] for loss in (0.25, 0.75)])
    report = call("run", "tiny", "--episodes", 2, "--losses", "losses.json", "--trace", "run.jsonl", "--json").json
    assert [line["losses"] for line in lines_of("run.jsonl")[1:]] == [[0.25] * 3, [0.75] * 3]
    assert report["regret"] == pytest.approx(0, abs=1e-12)  # every policy loses the same
    assert "2 losses for 3 episodes" in call("run", "tiny", "--episodes", 3, "--losses", "losses.json").err


def test_explain_shows_the_values_of_that_episode(call):
    options = ("run", "tiny", "--episodes", 5, "--explain", 3, "--trace", "run.jsonl", "--full-trace")
    values = {value["name"]: value["layers"] for value in call(*options, "--json").json["explain"]["values"]}
    recorded = lines_of("run.jsonl")[3]
    for name in ("states", "actions", "losses", "imaginary", "u", "policy", "next_q"):
        assert values[name] == recorded[name]
    assert "line 12: u_k" in call(*options).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--eta", "-1"], "eta must be positive"),
        (["--gamma", "nan"], "gamma must be finite"),
        (["--delta", "1"], "delta must lie"),
        (["--set", "round"], "rectangular, interval, shared"),
        (["--adversary", "kind"], "--adversary must be one of"),
        (["--explain", "4"], "from 1 to 3"),
        (["--plot", "regret.gif"], ".png"),
        (["--plot", "absent/regret.png"], "no folder"),
        (["--losses", "run.jsonl"], "would overwrite"),
    ],
)
def test_a_bad_option_is_named_and_the_earlier_trace_stays(call, options, cause):
    Path("run.jsonl").write_text("earlier")
    ending = call("run", "tiny", "--episodes", 3, "--trace", "run.jsonl", *options)
    assert (ending.status, Path("run.jsonl").read_text()) == (2, "earlier")
    assert cause in ending.err


def test_an_interrupted_run_reports_and_leaves_a_trace_that_passes(call):
    trace = Path("run.jsonl")
    command = [Path(sys.executable).with_name("lsuob"), "run", "tiny", "--episodes", "10000000", "--json"]
    with subprocess.Popen([*command, "--trace", trace], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (trace.exists() and trace.stat().st_size):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate()[0])
    assert (process.returncode, report["complete"]) == (130, False)
    audit = call("audit", trace, "--strict", "--json").json
    assert (audit["passed"], audit["cut_off"], audit["episodes"]) == (True, False, report["episodes"])
