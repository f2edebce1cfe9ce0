from math import log, sqrt

import numpy as np
import pytest
from typer.testing import CliRunner

from proofs_numeric.chain.instances import corridor, two_coins
from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.simulations import tuned_setting
from proofs_numeric.experiments.__main__ import app
from proofs_numeric.experiments.difference_growth import summed_difference
from proofs_numeric.experiments.power_law import Sweep
from proofs_numeric.experiments.regret_growth import best_multiple
from reference.instances.built_in import tiny
from reference.instances.instance import Instance
from reference.layered_mdp import uniform_policy
from reference.parameters import learning_rate


def test_the_exponent_of_exact_power_laws():
    sizes = np.array([10, 100, 1000])
    exponent = Sweep("", sizes, np.array([3 * sizes**0.4, 7 * sizes**0.6])).exponent()
    assert exponent.mean == pytest.approx(0.5)
    assert exponent.margin == pytest.approx(12.706 * 0.1, rel=1e-4)  # Student's t with one degree of freedom


def test_a_negative_value_has_no_exponent():
    assert Sweep("", [1, 2], np.array([[1.0, -1.0]])).exponent() is None


def test_with_a_known_kernel_only_the_first_episode_counts():
    mdp = corridor(3).mdp
    assert summed_difference(mdp, uniform_policy(mdp.shape), 300, np.random.default_rng(0)) == pytest.approx(3)


def test_the_sampled_sum_is_near_the_learners_own():
    # Without losses the learner plays uniformly too. The two sums differ by the luck of their trajectories.
    mdp, rng = two_coins().mdp, np.random.default_rng(0)
    idle = Instance(mdp, [[np.zeros(table) for table in mdp.shape.tables]])
    expected = measure(tuned_setting(idle, 600, "fixed"), rng).difference.sum()
    assert summed_difference(mdp, uniform_policy(mdp.shape), 600, rng) == pytest.approx(expected, rel=0.15)


def test_the_best_rate_in_closed_form():
    # With η = γ the bound is (D_0 + ½H ln(X/δ))/η + 1.5ηKX and a constant. On tiny D_0 = ln 32, H = 3 and X = 10.
    best = sqrt((log(32) + 1.5 * log(100)) / (1.5 * 1000 * 10))
    assert best_multiple(tiny(), 1000) == pytest.approx(best / learning_rate(tiny().mdp.shape, 1000, 0.1), rel=1e-6)


@pytest.mark.parametrize(
    ("arguments", "phrase", "count"),
    [
        (["difference", "--episodes", "4", "--seeds", "1"], "  exponent ", 4),
        (["regret", "--episodes", "100", "--seeds", "2", "--adversary", "fixed"], "  exponent ", 1),
        (["rate", "--episodes", "10", "--seeds", "2"], "The bound is least at 0.69 times", 1),
    ],
    ids=["difference", "regret", "rate"],
)
def test_each_experiment_prints_and_draws(arguments, phrase, count, tmp_path):
    result = CliRunner().invoke(app, [*arguments, "--jobs", "1", "--plot", str(tmp_path / "plot.svg")])
    assert result.exit_code == 0, result.exception
    assert result.stdout.count(phrase) == count
    assert "<svg" in (tmp_path / "plot.svg").read_text()
