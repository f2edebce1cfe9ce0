import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from checks.protocol.instance_file import read_instance, write_instance
from lsuob.app import main
from proofs_numeric.chain.run import Setting
from proofs_numeric.experiments.comparison import compare_learners
from proofs_numeric.parallel import workers
from reference.algorithm import Parts
from reference.errors import LsuobError
from reference.instances.built_in import tiny
from reference.parameters import Parameters
from reference.variants.baselines import LEARNERS

QUICK = ["--episodes", "20", "--jobs", "1"]


def report_of(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_each_run_is_that_of_the_run_command_and_the_intervals_are_students(capsys):
    common = ["tiny", "--episodes", 20, "--adversary", "iid", "--set", "interval", "--eta", 0.2]
    rows = report_of(capsys, "compare", *common, "--jobs", 1, "--seed", 3, "--runs", 3)["learners"]
    alone = report_of(capsys, "run", *common, "--seed", 4)
    assert [row["name"] for row in rows] == list(LEARNERS)
    learner, uniform = rows[0], rows[-1]
    assert (learner["regrets"][1], uniform["regrets"][1]) == pytest.approx((alone["regret"], alone["uniform_regret"]))
    for estimate, test in (
        (learner["regret"], stats.ttest_1samp(learner["regrets"], 0)),
        (uniform["difference"], stats.ttest_rel(uniform["regrets"], learner["regrets"])),
    ):
        interval = estimate["mean"] - estimate["margin"], estimate["mean"] + estimate["margin"]
        assert interval == pytest.approx(tuple(test.confidence_interval()))


def test_the_number_of_processes_changes_nothing(capsys):
    common = ["compare", "tiny", "--episodes", 5, "--learner", "uniform", "--adversary", "iid", "--runs", 4, "--jobs"]
    assert report_of(capsys, *common, 1) == report_of(capsys, *common, 2)


@pytest.mark.parametrize("runs", [1, 2])
def test_table_and_csv_agree(capsys, tmp_path, runs):
    path = tmp_path / "regret.csv"
    assert main(["compare", "tiny", *QUICK, "--learner", "o-reps", "--runs", str(runs), "--csv", str(path)]) == 0
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [int(row["episode"]) for row in rows] == list(range(1, 21))
    mean = np.mean([float(rows[-1][f"run_{n}"]) for n in range(runs)])
    assert float(rows[-1]["mean"]) == pytest.approx(mean)
    table = capsys.readouterr().out
    assert f"{mean:.1f}" in table
    assert ("±" in table) == bool(rows[-1]["low"]) == (runs > 1)


@pytest.mark.parametrize(("suffix", "signature"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_plots_repeat_byte_for_byte_and_take_any_file_name_as_text(tmp_path, suffix, signature):
    instance, pictures = tmp_path / r"$\nonsense{$ <é>.json", [tmp_path / f"{n}.{suffix}" for n in range(2)]
    write_instance(tiny(), instance)
    for picture in pictures:
        assert main(["compare", str(instance), *QUICK, "--learner", "uniform", "--plot", str(picture)]) == 0
    assert pictures[0].read_bytes().startswith(signature)
    assert pictures[0].read_bytes() == pictures[1].read_bytes()
    if suffix == "SVG":
        ElementTree.parse(pictures[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learner", "exp3"], "--learner must be one of"),
        (["--plot", "regret.gif"], "must end in one of .png, .svg, .pdf"),
        (["--csv", "mine.json"], "would overwrite"),
        (["--runs", "0"], "--runs"),
    ],
    ids=["learner", "format", "overwrite", "runs"],
)
def test_bad_calls_are_refused(capsys, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_instance(tiny(), "mine.json")
    assert main(["compare", "mine.json", *QUICK, *arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_run_that_fails_is_named_and_not_left_out():
    setting = Setting(tiny(), Parameters(0.1, 0.1, 2), 5, parts=Parts(radius=lambda gram, **_: 0.01))
    with workers(1) as pool, pytest.raises(LsuobError, match="mine stopped under seed 7: the confidence set holds no"):
        compare_learners(setting, {"mine": LEARNERS["lsuob-reps"]}, [7], pool)


def test_an_imported_environment_can_be_read_back(capsys, tmp_path):
    report = report_of(capsys, "import", "FrozenLake-v1", tmp_path / "lake.npz", "--horizon", 3)
    assert (report["layers"], report["d"]) == ([1, 3, 6, 1], 3)
    assert list(read_instance(tmp_path / "lake.npz").state_names[2]) == ["0", "1", "2", "4", "8", "5 (ended)"]
