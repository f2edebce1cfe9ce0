"""The explicit bounds, the measurement of a run, and how links are judged. The claims run in test_claims.py."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import exp, prod, sqrt

import numpy as np
import pytest

from checks.entries import flattened
from proofs_numeric.chain import events, judging
from proofs_numeric.chain.bounds import Bounds
from proofs_numeric.chain.instances import bandit, corridor, fork
from proofs_numeric.chain.links import LINKS, SOLVER_ACCURACY
from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.simulations import tuned_setting
from proofs_numeric.context import Context
from proofs_numeric.outcome import Verdict
from reference.algorithm import PAPER, Parts
from reference.instances.built_in import tiny
from reference.instances.families import FAMILIES
from reference.instances.instance import Instance
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP
from reference.parameters import Parameters
from reference.regret import regret
from reference.variants.estimator import regress_on_every_state
from reference.variants.radius import sharper_radius


def run_of(instance, episodes, parts=PAPER):
    return measure(tuned_setting(instance, episodes, "adaptive", parts), np.random.default_rng(0))


def random_instance(family, layers, actions, dimension):
    return Instance(FAMILIES[family](Shape(layers, actions), dimension, np.random.default_rng(0)))


def in_fractions():
    features = [np.array([[[[Fraction(1, 3)], [Fraction(2, 3)]]] * 2]), np.full((2, 2, 1, 1), Fraction(1))]
    return Instance(LinearMixtureMDP(features, [np.array([Fraction(1)])] * 2, Fraction(1)))


@pytest.fixture(scope="module")
def run():
    return run_of(tiny(), 200)


@pytest.mark.parametrize(
    ("shape", "dimension", "norm_bound", "expected"),
    [(Shape((1, 2, 2, 1), 2), 2, sqrt(2), (16_735, 94_293)), (Shape((1, 4, 4, 4, 1), 3), 4, 2, (691_410, 21_653_143))],
)
def test_first_episodes_at_which_the_bounds_bite(shape, dimension, norm_bound, expected):
    # The expected values come from a separate implementation of the formulas in docs/bounds.md.
    bounds = Bounds(shape, dimension, Parameters(1, 1, norm_bound))
    assert (bounds.lemma2_bites_from(), bounds.theorem1_bites_from()) == expected


def test_a_bandit_has_no_difference_to_bound():
    bounds = Bounds(Shape((1, 1), 2), 1, Parameters(1, 1, 1))
    assert bounds.occupancy_difference(1000) == 0
    assert bounds.lemma2_bites_from() is None


def test_the_four_terms_add_up_to_the_reference_regret(run):
    policies, losses = ([run.by_layer(row) for row in rows] for rows in (run.policy, run.loss))
    expected = regret(tiny().mdp.kernel, policies, losses)
    assert run.regret.sum() == pytest.approx(expected, rel=1e-12)
    assert sum(run.terms).sum() == pytest.approx(expected, rel=1e-12)


def test_the_estimates_that_were_asked_for_are_those_that_the_learner_used(run):
    np.testing.assert_allclose(run.at_visited(run.estimate_if_visited), run.at_visited(run.estimate), rtol=1e-12)
    np.testing.assert_allclose(run.at_visited(run.estimate).sum(axis=1), run.estimate.sum(axis=1), rtol=1e-12)


def test_the_first_episode_in_closed_form(run):
    # The first set holds every kernel, so each inner state adds the larger of q(s) and 1 − q(s).
    reach = np.concatenate([layer.sum(axis=1) for layer in run.by_layer(run.q[0])[1:]])
    assert run.difference[0] == pytest.approx(np.maximum(reach, 1 - reach).sum())
    assert run.upper[0].tolist() == [0.5] * 10
    assert run.iterate[0] == pytest.approx([0.5] * 2 + [0.25] * 8)


def test_a_mean_by_induction_is_the_sum_over_all_trajectories(run):
    k, kernel, gamma = 150, tiny().mdp.kernel, run.setting.parameters.gamma
    policy, loss, upper = (run.by_layer(rows[k]) for rows in (run.policy, run.loss, run.upper))
    mean = 0
    for x, y, *actions in product(range(2), repeat=5):
        steps = list(enumerate(zip((0, x, y), actions, (x, y, 0), strict=True)))
        probability = prod(policy[h][s, a] * kernel[h][s, a, after] for h, (s, a, after) in steps)
        estimated = sum(loss[h][s, a] / (upper[h][s, a] + gamma) for h, (s, a, _) in steps)
        mean += probability * exp(2 * gamma / 3 * (estimated - run.q[k] @ (flattened(loss) / flattened(upper))))
    assert events.estimates_concentrate(run).growth[k] == pytest.approx(mean, rel=1e-12)


@pytest.mark.parametrize(
    ("instance", "parts"),
    [
        pytest.param(bandit([0.2, 0.7]), PAPER, id="H=1"),
        pytest.param(corridor(3), PAPER, id="A=1, d=1 and unreachable states"),
        pytest.param(random_instance("sparse", (1, 3, 1, 2, 1), 2, 2), PAPER, id="a layer of one state"),
        pytest.param(in_fractions(), PAPER, id="fractions"),
        pytest.param(fork(), Parts(radius=sharper_radius), id="sharper radius"),
    ],
)
def test_every_link_is_tried_and_stands(instance, parts):
    run = run_of(instance, 40, parts)
    for link in LINKS.values():
        comparison = link.compare(run)
        assert comparison.trials > 0, link.name
        assert comparison.excess <= SOLVER_ACCURACY, (link.name, comparison)


def test_full_vector_regression_breaks_one_link():
    # It adds a term to M for each next state, so the trace of M can grow by more than the 1 that Ḡ allows for.
    run = run_of(fork(), 40, Parts(estimator=regress_on_every_state))
    broken = [name for name, link in LINKS.items() if link.compare(run).excess > SOLVER_ACCURACY]
    assert broken == ["lemma2.information_gain"]


def test_a_run_ends_where_coverage_does():
    # In the corridor M_k = 1 + k and θ_k = k/(1 + k), so θ* = 1 is at the distance 1/√(1 + k). That exceeds
    # the radius 4.01/M_k from k = 16 on.
    run = run_of(corridor(2), 30, Parts(radius=lambda gram, **given: 4.01 / gram[0, 0]))
    assert (len(run.q), run.covered) == (15, False)
    assert LINKS["lemma2.row_error"].compare(run).trials > 0
    assert LINKS["theorem1.result"].compare(run).trials == 0


def test_runs_that_lose_coverage_at_once_support_nothing():
    context = Context(parts=Parts(radius=lambda gram, **given: 1e-3))
    assert judging.check_link("theorem1.error", context).verdict is Verdict.INCONCLUSIVE
    assert judging.check_conclusion("lemma2.result", context).verdict is Verdict.INCONCLUSIVE
    assert judging.check_event(events.estimates_concentrate, context).verdict is Verdict.INCONCLUSIVE


def test_a_width_of_one_throughout_is_vacuous():
    setting, link = tuned_setting(corridor(2), 5, "fixed"), LINKS["lemma2.row_error"]
    assert judging.check_link_in(link, setting, Context()).verdict is Verdict.VACUOUS
    assert judging.check_link_in(link, replace(setting, episodes=50), Context()).verdict is Verdict.HOLDS


def test_a_link_is_not_tried_where_its_event_fails():
    inflated = Parts(loss_estimator=lambda *given: [9 * layer for layer in PAPER.loss_estimator(*given)])
    run = run_of(bandit([1]), 50, inflated)
    assert not events.each_estimate_concentrates(run).stayed_below
    assert LINKS["theorem1.bias2"].compare(run).trials == 0
