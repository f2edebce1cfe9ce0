from math import log

import numpy as np
import pytest
import sympy
from scipy.special import kl_div, xlogy

from reference.mirror_descent import divergence, mirror_objective, mirror_step, potential, unconstrained_step
from reference.occupancy import log_occupancy
from reference.rowwise_sets import BoxSet
from tests.reference.enumeration import lists

Q = [np.array([[1.0, 0.0, 0.25]]), np.array([[0.5, 0.0, 2.0]])]
OTHER = [np.array([[0.5, 0.25, 1.0]]), np.array([[0.125, 0.0, 0.75]])]


def test_potential_and_divergence_equal_scipys():
    assert potential(Q) == pytest.approx((xlogy(Q, Q) - Q).sum())
    assert divergence(Q, OTHER) == pytest.approx(kl_div(Q, OTHER).sum())


def test_divergence_is_infinite_where_only_the_first_has_mass():
    assert divergence([np.array([[1.0]])], [np.array([[0.0]])]) == np.inf


def test_divergence_of_symbols_is_the_bregman_divergence_of_the_potential():
    x, y = sympy.symbols("x y", positive=True)
    at_x, at_y = (potential([np.array([[z]])], sympy.log) for z in (x, y))
    bregman = at_x - at_y - at_y.diff(y) * (x - y)
    assert sympy.expand(divergence([np.array([[x]])], [np.array([[y]])], sympy.log) - bregman) == 0


def test_objective():
    assert mirror_objective(Q, OTHER, OTHER, 3) == pytest.approx(3 * np.vdot(Q, OTHER) + kl_div(Q, OTHER).sum())


def test_unconstrained_step_keeps_a_zero():
    assert lists(unconstrained_step([np.array([[-1.0, -np.inf]])], [np.array([[3.0, 1.0]])], 0.5)) == [
        [[-2.5, -np.inf]]
    ]


def test_step_under_a_known_kernel_in_closed_form():
    # Action a leads to state a. Each branch has mass m in both layers, so stationarity gives m ∝ √(q̃_0(a) Σ q̃_1(a,·)).
    kernel = [np.eye(2)[None], np.ones((2, 2, 1))]
    q = [np.full((1, 2), 0.5), np.full((2, 2), 0.25)]
    estimate = [np.array([[2 * log(2), 0]]), np.array([[2 * log(2), 2 * log(2)], [0, 0]])]
    found = mirror_step(log_occupancy(q), estimate, 0.5, BoxSet(kernel, kernel)).log_q
    np.testing.assert_allclose(np.exp(found[0]), [[1 / 3, 2 / 3]], rtol=1e-8)
    np.testing.assert_allclose(np.exp(found[1]), [[1 / 6, 1 / 6], [1 / 3, 1 / 3]], rtol=1e-8)


def test_objective_of_symbols_is_stationary_at_the_unconstrained_step():
    x, previous, loss, eta = sympy.symbols("x previous loss eta", positive=True)
    objective = mirror_objective(*([np.array([[z]])] for z in (x, previous, loss)), eta, sympy.log)
    assert sympy.expand(objective.diff(x).subs(x, previous * sympy.exp(-eta * loss))) == 0
