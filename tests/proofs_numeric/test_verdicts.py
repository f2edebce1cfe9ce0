"""How evidence becomes a verdict."""

import numpy as np
import pytest
import sympy
from scipy.stats import binom

from proofs_numeric.outcome import Verdict
from proofs_numeric.symbolic import first_nonzero
from proofs_numeric.verdicts import CONFIDENCE, FALSE_ALARM, at_most, equal, failure_rate, in_every_trial


@pytest.mark.parametrize("trials", [1, 10, 65, 66, 400])
@pytest.mark.parametrize("claimed", [0.05, 0.1, 0.4])
def test_a_rate_is_judged_as_the_binomial_tails_say(trials, claimed):
    for failures in range(trials + 1):
        expected = Verdict.INCONCLUSIVE
        if binom.cdf(failures, trials, claimed) <= 1 - CONFIDENCE:
            expected = Verdict.HOLDS
        if binom.sf(failures - 1, trials, claimed) < FALSE_ALARM:
            expected = Verdict.REFUTED
        assert failure_rate(failures, trials, claimed, "").verdict is expected


def test_no_trial_is_no_evidence():
    assert failure_rate(0, 0, 0.1, "").verdict is Verdict.INCONCLUSIVE
    assert in_every_trial([], "").verdict is Verdict.INCONCLUSIVE
    assert in_every_trial([at_most([], [])], "").verdict is Verdict.INCONCLUSIVE


def test_tightness_is_the_worst_ratio():
    outcome = in_every_trial([at_most([1, 3], 4), at_most([0, 1], [0, 2])], "")
    assert (outcome.verdict, outcome.tightness, outcome.trials) == (Verdict.HOLDS, 0.75, 4)


def test_one_violation_refutes_and_is_named():
    outcome = in_every_trial([at_most(0, 1, "first"), at_most([[1, 1], [3, 1]], 2, "second")], "")
    assert outcome.verdict is Verdict.REFUTED
    assert outcome.witness == "second, entry 1, 0, left side 3, right side 2"


@pytest.mark.parametrize(("error", "verdict"), [(1e-12, "holds"), (1e-8, "refuted"), (-1e-8, "refuted")])
@pytest.mark.parametrize("size", [1, 1e6])
def test_only_rounding_is_forgiven(error, verdict, size):
    assert in_every_trial([equal(size * (1 + error), size)], "").verdict == verdict


@pytest.mark.parametrize("broken", [np.nan, np.inf])
def test_a_broken_number_gives_no_verdict(broken):
    with pytest.raises(FloatingPointError):
        at_most([0, broken], 1)


def test_an_identity_is_told_from_a_near_one():
    x, y = sympy.symbols("x y")
    assert first_nonzero([np.array([(x**2 - y**2) / (x - y) - x - y, 0])]) is None
    assert first_nonzero([0, (x + y) ** 2 - x**2 - y**2]) is not None
    assert first_nonzero([sympy.Rational(1, 10**30)]) is not None
