"""A witness must be able to fail, and its exact arithmetic must describe the learner that really runs."""

from functools import partial

import numpy as np
import pytest
from sympy import Rational, S, log

from proofs_numeric.context import Context
from proofs_numeric.errata import bowtie_sets, hypotheses, pythagorean
from proofs_numeric.errata.witnesses import ExactEllipsoid, exact
from proofs_numeric.outcome import Verdict
from reference.algorithm import Learner, Parts
from reference.parameters import theorem1_parameters
from reference.readings import READINGS
from reference.regression import Regression
from reference.trajectory import Trajectory

HARMLESS = {
    "two members of one kernel": partial(bowtie_sets.check_convexity, ends=((1, 1), (1, 0))),
    "a deterministic policy": partial(bowtie_sets.check_recursion, first_action=S.One),
    "no loss": partial(pythagorean.check_pythagorean, shrinkage=S.One),
    "K of the order of d squared": partial(hypotheses.check_rate, power=1),
    "B = 1": partial(hypotheses.check_norm_bound, norm_bound=S.One),
    "a radius that lets the set shrink": partial(hypotheses.check_hidden_constant, norm_bound=1),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_a_harmless_case_refutes_nothing(case):
    assert HARMLESS[case](Context()).verdict is Verdict.INCONCLUSIVE


def test_the_exact_minimisers_and_their_slack():
    """At t = 1, stationarity reads (p / (1 − p))² = q̃(x) / q̃(y) = 81/100."""
    target = pythagorean.first_target()
    first, second = pythagorean.global_minimisers(target)
    assert [q[0][0, 0] for q in (first, second)] == [Rational(9, 19), Rational(10, 19)]
    comparator = bowtie_sets.occupancy_at(S.Half, 1, exact(np.array([[0.0, 1.0], [1.0, 0.0]])))
    assert pythagorean.pythagorean_slack(comparator, first, target).equals(-log(Rational(10, 9)) / 2)


def test_the_learner_takes_the_step_that_the_witness_describes():
    mdp, loss = bowtie_sets.MDP, pythagorean.check_pythagorean(Context()).figures["loss at (x, 0) in episode 1"]
    parameters = theorem1_parameters(mdp.shape, pythagorean.EPISODES, mdp.norm_bound)
    learner = Learner(mdp.features, parameters, Parts(transition_set=READINGS["shared"]))
    update = learner.observe(Trajectory((0, 0, 0), (0, 0), (0.0, loss)))

    minimiser, _ = pythagorean.global_minimisers(pythagorean.first_target())
    assert np.exp(update.after.log_q[1]) == pytest.approx(minimiser[1].astype(float), abs=1e-8)
    for regression, ellipsoid in zip(update.after.regressions, update.ellipsoids, strict=True):
        same = ExactEllipsoid(Regression(exact(regression.gram), exact(regression.moment)))
        assert [*same.center.astype(float), float(same.radius)] == pytest.approx([*ellipsoid.center, ellipsoid.radius])
