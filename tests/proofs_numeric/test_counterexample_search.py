import numpy as np
from typer.testing import CliRunner

from checks.protocol.instance_file import read_instance
from proofs_numeric.chain import wrong_parts
from proofs_numeric.chain.links import LINKS, Link
from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.search import search
from proofs_numeric.experiments.__main__ import app, find_counterexample
from reference.layered_mdp import Shape

HALF_THE_TRIVIAL_BOUND = Link("half", lambda run: (run.difference, run.bounds.inner_states / 2 + 0.01))


def test_a_violation_is_shrunk_and_can_be_repeated():
    link = LINKS["lemma2.potential"]
    findings = search([link], 200, parts=wrong_parts.NEVER_REGRESSES)
    found = findings.counterexample
    assert (found.setting.instance.mdp.shape, found.setting.episodes) == (Shape((1, 1), 1), 1)
    repeated = link.compare(measure(found.setting, np.random.default_rng(found.seed)))
    assert repeated.excess == findings.comparisons[link.name].excess > 0


def test_the_seed_decides_the_search():
    links = [LINKS["theorem1.reg_descent"]]
    first, again, other = (search(links, 15, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.counterexample is None


def test_a_counterexample_is_saved_as_an_instance_file(tmp_path):
    assert find_counterexample([HALF_THE_TRIVIAL_BOUND], 200, 0, tmp_path / "found.json")
    instance = read_instance(tmp_path / "found.json")
    assert instance.mdp.shape.layers[1] > 1  # D_1 is 0 unless a layer has a choice of states
    assert instance.losses


def test_the_command_leaves_nothing_behind_when_all_links_stand(tmp_path):
    result = CliRunner().invoke(app, ["search", "--examples", "1", "--output", str(tmp_path / "found.json")])
    assert result.exit_code == 0
    assert [line.split()[0] for line in result.stdout.splitlines()] == list(LINKS)
    assert not list(tmp_path.iterdir())


def test_the_command_overwrites_nothing(tmp_path):
    (tmp_path / "mine.json").write_text("mine")
    result = CliRunner().invoke(app, ["search", "--output", str(tmp_path / "mine.json")])
    assert "exists already" in str(result.exception)
    assert (tmp_path / "mine.json").read_text() == "mine"
