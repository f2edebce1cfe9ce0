"""The polisher and the checker together, against closed forms and against the float solvers."""

import numpy as np
import pytest
from flint import arb, ctx

from checks.certificates.exact import CertificateError
from checks.certificates.programs import confidence_rows, exact_log_target
from checks.certificates.refined import (
    certified_upper_occupancy,
    prove_empty,
    refine_projection,
    refined_mirror_step,
)
from checks.stress_cases import KINDS, stress_case
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet, InvalidInput
from reference.instances.bowtie import bowtie
from reference.transition_set import Projection
from reference.upper_occupancy import upper_occupancy

SETS = ("rectangular", "interval")
SLOW_KINDS = ("grid", "H = 20", "d = 64")
STRESS_SEEDS = [seed for seed in range(2 * len(KINDS)) if list(KINDS)[seed % len(KINDS)] not in SLOW_KINDS]
# Outputs projected again. Their potentials are tiny and turn, so light rows must slide far along their ellipsoids.
TURNING_SEEDS = [2976, 3052, 4990]


@pytest.fixture(autouse=True)
def precise_closed_forms():
    with ctx.workdps(400):
        yield


def fork(phi, center, radius, gram_scale=1.0):
    """One row leads to len(phi) states, each of which ends the episode. A = 1."""
    phi, dimension = np.array(phi, dtype=float), len(center)
    unit = np.eye(dimension)
    features = [phi[None, None], np.tile(unit[0], (len(phi), 1, 1, 1))]
    return features, [Ellipsoid(np.array(center, dtype=float), gram_scale * unit, radius), Ellipsoid(unit[0], unit, 1)]


def fork_policy(states):
    return [np.ones((1, 1)), np.ones((states, 1))]


def project(program, set_name, log_target, digits=20):
    log_q = [np.zeros((1, 1)), np.array(log_target, dtype=float)[:, None]]
    return refined_mirror_step(*program, set_name, log_q, [np.zeros_like(x) for x in log_q], 1.0, digits)


def largest_probability(set_name):
    """For φ = I, θ̂ = (½, ½), M = I and β = ¼: the disc meets the line at ½ + β/√2, and the box at ½ + β."""
    return 0.5 + (0.25 / arb(2).sqrt() if set_name == "rectangular" else arb(0.25))


@pytest.mark.parametrize("set_name", SETS)
@pytest.mark.parametrize("digits", [20, 300])
def test_u_is_enclosed_to_any_precision(set_name, digits):
    found = certified_upper_occupancy(*fork(np.eye(2), [0.5, 0.5], 0.25), set_name, fork_policy(2), digits)
    assert found.enclosures[1][0, 0].contains(largest_probability(set_name))
    assert found.width < 10.0**-digits
    assert abs(largest_probability(set_name) - found.u[1][0, 0]) <= found.error < 1e-16


@pytest.mark.parametrize("radius", [1e-300, 1e-60, 1e60, 1e300])
def test_a_row_far_thinner_or_wider_than_the_working_precision(radius):
    found = certified_upper_occupancy(*fork(np.eye(3), [0.25, 0.25, 0.5], radius), "rectangular", fork_policy(3))
    largest = (0.25 + radius * (arb(2) / 3).sqrt()).min(1)  # along (2, −1, −1), until the simplex ends
    assert found.enclosures[1][0, 0].contains(largest) and found.width < 1e-20


def test_each_action_of_the_bowtie_has_its_own_theta():
    mdp = bowtie().mdp
    ellipsoids = [Ellipsoid(theta, np.eye(2), 3.0) for theta in mdp.theta]
    found = certified_upper_occupancy(mdp.features, ellipsoids, "rectangular", [np.full((n, 2), 0.5) for n in (1, 2)])
    assert (found.u[1] == 0.5).all()  # both actions can be sent to the same state


@pytest.mark.parametrize("set_name", SETS)
@pytest.mark.parametrize("digits", [20, 150])
def test_a_binding_row_is_refined_to_any_precision(set_name, digits):
    step = project(fork(np.eye(2), [0.5, 0.5], 0.25), set_name, [0, -10], digits)
    assert step.enclosures[1][0, 0].contains(largest_probability(set_name).log())
    assert step.distance < 10.0**-digits and step.log_error < 10.0**-digits and step.gap < 10.0 ** (-2 * digits)


@pytest.mark.parametrize("set_name", SETS)
@pytest.mark.parametrize("least", [-1, -600, -3000])
def test_a_tiny_entry_is_certified_relative_to_its_size(set_name, least):
    step = project(fork(np.eye(3), [0.25, 0.25, 0.5], 4), set_name, [0, 0, least])
    expected = least - (2 + arb(least).exp()).log()  # the set holds every distribution, so q is q̃ normalised
    assert step.enclosures[1][2, 0].contains(expected)
    assert step.log_error < 1e-20
    assert step.log_q[1][2, 0] == float(expected)


def test_the_step_size_multiplies_the_loss_without_rounding():
    features = [np.ones((1, 2, 1, 1))]
    step = refined_mirror_step(features, None, "interval", [np.zeros((1, 2))], [np.array([[0.0, 0.3]])], 0.1)
    assert step.enclosures[0][0, 0].contains(-(1 + (-arb(0.1) * arb(0.3)).exp()).log())  # H = 1 is EXP3


def test_an_optimum_on_a_face_with_a_zero_multiplier():
    step = project(fork(np.eye(2), [0.25, 0.75], 0.25), "interval", [0, 0])
    assert step.enclosures[1][0, 0].contains(arb(0.5).log())  # q̃ normalised is (½, ½), and p_0 ≤ ½


@pytest.mark.parametrize(
    ("program", "point"),
    [
        (fork(np.eye(2), [0.25, 0.75], 0), [0.25, 0.75]),
        (fork(np.eye(2), [0.5, 1], 0.5, gram_scale=2), [0.25, 0.75]),
        (fork(np.eye(3), [0.25, 0.75, -0.5], 0.5), [0.25, 0.75, 0]),
        (fork(np.eye(3), [0.25, 0.75, 0], 0), [0.25, 0.75, 0]),
        (fork([[0.25, 0], [0.75, 0], [0, 1], [0, -0.5]], [1, 0], 1), [0.25, 0.75, 0, 0]),
    ],
    ids=["radius 0", "touches the plane", "touches a face", "radius 0 on a face", "opposed faces"],
)
def test_a_row_of_one_point(program, point):
    found = certified_upper_occupancy(*program, "rectangular", fork_policy(len(point)))
    step = project(program, "rectangular", [-7.0 * j for j in range(len(point))])
    assert found.u[1].ravel() == pytest.approx(point, abs=1e-20)
    assert step.q[1].ravel().tolist() == point
    assert [float(ball) == -np.inf for ball in step.enclosures[1].flat] == [p == 0 for p in point]


@pytest.mark.parametrize(
    ("center", "radius"), [([0.5, 1], 0.25), ([0, 0.5], 0.25), ([0.25, 0.75], 0)], ids=["lower", "upper", "both"]
)
def test_a_box_whose_bounds_sum_to_one(center, radius):
    assert project(fork(np.eye(2), center, radius), "interval", [0, -5]).q[1].ravel().tolist() == [0.25, 0.75]


@pytest.mark.parametrize("set_name", SETS)
def test_a_zero_stays_zero_unless_the_set_forces_mass_on_it(set_name):
    step = project(fork(np.eye(3), [0.25, 0.25, 0.5], 4), set_name, [0, -np.inf, 0])
    assert step.q[1].ravel().tolist() == [0.5, 0, 0.5]
    with pytest.raises(InvalidInput, match="proved"):
        project(fork(np.eye(3), [0.25, 0.25, 0.5], 0.125), set_name, [0, -np.inf, 0])


@pytest.mark.parametrize(
    ("set_name", "center", "threshold", "gram_scale"),
    [
        ("rectangular", [0.5, 1], 0.5, 2),
        ("rectangular", [1, -0.5], 0.5, 1),
        ("interval", [0.5, 1], 0.25, 1),
        ("interval", [0, 0.5], 0.25, 1),
        ("interval", [1, -0.5], 0.5, 1),
    ],
)
def test_emptiness_is_decided_to_the_last_bit(set_name, center, threshold, gram_scale):
    """`threshold` is the distance from the centre to the nearest distribution."""
    assert prove_empty(*fork(np.eye(2), center, threshold, gram_scale), set_name) is None
    empty = fork(np.eye(2), center, np.nextafter(threshold, 0), gram_scale)
    assert prove_empty(*empty, set_name) == (0, 0, 0)
    with pytest.raises(EmptyConfidenceSet):
        project(empty, set_name, [0, 0])


@pytest.mark.parametrize("phi", [[[0, 0], [0, 0]], [[1, 0], [-1, 0]], [[2, 0], [-1, 0]]])
def test_features_that_give_no_distribution_at_any_radius(phi):
    assert prove_empty(*fork(phi, [0, 0], 1e6), "rectangular") == (0, 0, 0)


@pytest.mark.parametrize("set_name", SETS)
def test_a_wrong_start_leads_to_the_right_answer(set_name):
    log_q = [np.zeros((1, 1)), np.array([[0.0], [-10.0]])]
    target = exact_log_target(log_q, [0 * layer for layer in log_q], 1.0)
    kernel = [np.array([[[0.4, 0.6]]]), np.ones((2, 1, 1))]
    wrong = Projection([0 * layer for layer in log_q], kernel, [np.ones(1), np.array([-5.0, 5.0]), np.zeros(1)])
    rows = confidence_rows(*fork(np.eye(2), [0.5, 0.5], 0.25), set_name)
    step = refine_projection(rows, target, wrong, 0, 20)
    assert step.enclosures[1][0, 0].contains(largest_probability(set_name).log())


@pytest.mark.parametrize("seed", [*STRESS_SEEDS, *TURNING_SEEDS])
def test_the_float_solvers_agree_with_the_refined_solve(seed):
    case = stress_case(seed)
    program, transitions = (case.features, case.ellipsoids, case.set_name), case.transitions()
    found = certified_upper_occupancy(*program, case.policy)
    for exact, rounded in zip(found.u, upper_occupancy(case.policy, transitions), strict=True):
        np.testing.assert_allclose(rounded, exact, rtol=0, atol=1e-10)
    step = refined_mirror_step(*program, case.log_target, [0 * pi for pi in case.policy], 1.0)
    assert found.width < 1e-20 and step.distance < 1e-20 and step.log_error < 1e-20
    for exact, rounded in zip(step.log_q, transitions.project(case.log_target).log_q, strict=True):
        np.testing.assert_allclose(rounded, exact, rtol=0, atol=1e-7 if case.kind == "projected again" else 1e-8)


@pytest.mark.parametrize(
    ("set_name", "log_target", "digits", "error", "message"),
    [
        ("shared", [0, 0], 20, InvalidInput, "rectangular and interval"),
        ("interval", [0, np.nan], 20, InvalidInput, "log_q"),
        ("interval", [0, 0, 0], 20, InvalidInput, "log_q"),
        ("interval", [0, 0], 0, InvalidInput, "digits"),
        ("interval", [0, -1e6], 20, CertificateError, "bits"),
    ],
)
def test_what_cannot_be_certified_is_refused(set_name, log_target, digits, error, message):
    with pytest.raises(error, match=message):
        project(fork(np.eye(2), [0.5, 0.5], 4), set_name, log_target, digits)


def test_a_zero_that_no_multiplier_proves_is_refused():
    touching = fork(np.eye(3), [0.5, 1, 0.25], 0.75, gram_scale=3)  # meets Σp = 1 only in (¼, ¾, 0)
    assert certified_upper_occupancy(*touching, "rectangular", fork_policy(3)).u[1].ravel() == pytest.approx(
        [0.25, 0.75, 0], abs=1e-20
    )
    with pytest.raises(CertificateError):
        project(touching, "rectangular", [0, 0, 0])
