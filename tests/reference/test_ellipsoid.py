from dataclasses import replace
from math import e, log, sqrt

import numpy as np
import pytest

from reference.ellipsoid import Ellipsoid, confidence_radius, information_gain, require_ellipsoids, require_gram
from tests.reference.refusals import refused

ELLIPSE = Ellipsoid(np.array([1.0, 2.0]), np.diag([9.0, 16.0]), 5.0)
FEATURES = [np.zeros((1, 1, 3, 2)), np.zeros((3, 1, 1, 2))]


def test_radius_in_closed_form():
    gram = 4 * np.diag([e, e**2])  # ln(det M / λ^d) = 3, and 2 ln(H/δ) = 6
    assert confidence_radius(gram, ridge=4, norm_bound=5, delta=2 / e**3, horizon=2) == pytest.approx(5 * 2 + sqrt(9))


def test_information_gain_where_the_determinant_overflows():
    assert information_gain(1e9 * np.eye(50), 10) == pytest.approx(50 * log(1e8))


def test_the_boundary_belongs_to_the_ellipsoid():
    corner = np.array([2.0, 3.0])
    assert ELLIPSE.distance(corner) == 5
    assert ELLIPSE.contains(corner)
    assert not ELLIPSE.contains(corner + 1e-12)


@pytest.mark.parametrize("radius", [0.0, 5.0])
def test_valid_ellipsoids_are_accepted(radius):
    assert require_ellipsoids([replace(ELLIPSE, radius=radius)] * 2, FEATURES) is None


def test_symmetry_is_judged_relative_to_the_largest_entry():
    require_gram("M", np.array([[1e12, 1.0], [2.0, 1e12]]), 2)
    with refused("M must be symmetric"):
        require_gram("M", np.array([[1e-12, 1e-15], [0.0, 1e-12]]), 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"center": np.zeros(3)}, "center must hold d = 2 finite numbers"),
        ({"center": np.array([0, np.nan])}, "center must hold d = 2 finite numbers"),
        ({"gram": np.eye(3)}, "gram must be 2 × 2, but has the shape (3, 3)"),
        ({"gram": np.diag([1, np.inf])}, "gram must be finite"),
        ({"gram": np.array([[2.0, 1.0], [0.0, 2.0]])}, "gram must be symmetric"),
        ({"gram": np.zeros((2, 2))}, "gram must be positive definite"),
        ({"radius": -0.5}, "radius must be finite and not negative, not -0.5"),
        ({"radius": np.inf}, "radius must be finite and not negative, not inf"),
    ],
)
def test_an_invalid_ellipsoid_is_named(change, message):
    with refused(f"ellipsoids[1].{message}"):
        require_ellipsoids([ELLIPSE, replace(ELLIPSE, **change)], FEATURES)


def test_each_layer_needs_an_ellipsoid():
    with refused("ellipsoids has 2 layers, but features has 1"):
        require_ellipsoids([ELLIPSE] * 2, FEATURES[:1])
    assert require_ellipsoids([ELLIPSE], FEATURES[:1]) is None


def test_a_point_just_outside_is_explained_within_the_tolerance():
    ball = Ellipsoid(np.zeros(1), np.eye(1), 1.0)
    assert [ball.explains(np.eye(1), np.array([x]), 1e-3) for x in (1.0009, 1.0011)] == [True, False]
    assert not ball.explains(np.eye(1), np.array([1.6]), 0.5)


@pytest.mark.parametrize("length", [1e-10, 1e-9])
def test_an_axis_as_short_as_the_tolerance_does_not_use_up_the_radius(length):
    # θ = (0.9, 0) lies in the ball and misses by 5e-10, though the exact solution lies outside it.
    assert Ellipsoid(np.zeros(2), np.eye(2), 1.0).explains(np.diag([1, length]), np.array([0.9, 5e-10]), 1e-9)
