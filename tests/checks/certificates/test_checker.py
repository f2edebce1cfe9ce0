"""The checker on the float solvers' witnesses: honest ones pass, and no tampering makes it state a falsehood."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx

from checks.certificates.exact import CertificateError, rational
from checks.certificates.floats import (
    CHECKER_BITS,
    FLOAT_SLACK,
    certify_float_emptiness,
    certify_float_mirror_step,
    certify_float_upper_occupancy,
    float_set,
)
from checks.certificates.programs import box_rows, confidence_rows, exact_log_target
from checks.certificates.projection import certify_projection
from checks.certificates.reach import enclose_reach, enclose_upper_occupancy
from checks.certificates.refined import certified_upper_occupancy, prove_empty, refined_mirror_step
from checks.stress_cases import KINDS, stress_case
from reference.ellipsoid import Ellipsoid
from reference.instances.families import FAMILIES, kernel_mixture, random_loss, random_policy
from reference.layered_mdp import Shape
from reference.rowwise_sets import BoxSet
from reference.transition_set import LARGEST, SMALLEST
from reference.upper_occupancy import upper_occupancy
from reference.witnesses import Witnesses

SETS = ("rectangular", "interval")
SHAPE = Shape((1, 3, 3, 1), 2)
SLOW_KINDS = ("grid", "H = 20", "d = 64")
STRESS_SEEDS = [seed for seed in range(2 * len(KINDS)) if list(KINDS)[seed % len(KINDS)] not in SLOW_KINDS]


@pytest.fixture(autouse=True)
def checker_precision():
    with ctx.workprec(CHECKER_BITS):
        yield


class Problem:
    """Float features, ellipsoids that bind, and the solvers' honest witnesses."""

    def __init__(self, set_name, family=kernel_mixture):
        rng = np.random.default_rng(3)
        mdp = family(SHAPE, 3, rng)
        ellipsoids = [Ellipsoid(theta, np.eye(mdp.dimension), 0.1) for theta in mdp.theta]
        self.program = (mdp.features, ellipsoids, set_name)
        self.policy, self.log_q = random_policy(SHAPE, rng), [-4 * x for x in random_loss(SHAPE, rng)]
        self.step = (self.log_q, [0 * x for x in self.log_q], 1.0)
        self.transitions = float_set(*self.program)
        self.rows, self.witnesses = confidence_rows(*self.program, FLOAT_SLACK), Witnesses(self.transitions)
        self.projection = self.witnesses.of_projection(self.log_q, self.transitions.project(self.log_q))

    def enclose(self, tamper):
        def tampered(h, s):
            return with_first_row(self.witnesses.of_reach(self.policy, h, s), tamper)

        return enclose_upper_occupancy(self.rows, self.policy, tampered)

    def certify(self, **changes):
        return certify_projection(self.rows, exact_log_target(*self.step), replace(self.projection, **changes))


@pytest.fixture(scope="module", params=SETS)
def problem(request):
    return Problem(request.param)


def with_first_row(layers, tamper):
    return [{**layer, (0, 0): tamper(layer[0, 0])} for layer in layers]


def nudged(array, size):
    return array + size * np.eye(array.size)[0].reshape(array.shape)


ROW_TAMPERINGS = {
    "a vertex of the simplex": lambda row: replace(row, distribution=np.eye(len(row.distribution))[0]),
    "a nudged distribution": lambda row: replace(row, distribution=nudged(row.distribution, 1e-6)),
    "a negated distribution": lambda row: replace(row, distribution=-row.distribution),
    "a short distribution": lambda row: replace(row, distribution=np.ones(1)),
    "nudged multipliers": lambda row: replace(row, multipliers=nudged(row.multipliers, 1e-2)),
    "no multipliers": lambda row: replace(row, multipliers=0 * row.multipliers),
    "multipliers that are no numbers": lambda row: replace(row, multipliers=np.nan * row.multipliers),
}


def test_honest_witnesses_are_accepted(problem):
    assert problem.enclose(lambda row: row).require(1e-10).width < 1e-10
    assert problem.certify().require(1e-4).gap < 1e-10


@pytest.mark.parametrize("tampering", ROW_TAMPERINGS)
def test_a_tampered_row_is_rejected(problem, tampering):
    with pytest.raises(CertificateError):
        problem.enclose(ROW_TAMPERINGS[tampering]).require(1e-10)
    with pytest.raises(CertificateError):
        problem.certify(rows=with_first_row(problem.projection.rows, ROW_TAMPERINGS[tampering])).require(1e-4)


@pytest.mark.parametrize("theta", [lambda theta: nudged(theta, 1e-6), lambda theta: None, lambda theta: theta[1:]])
def test_a_tampered_theta_is_rejected(theta):
    with pytest.raises(CertificateError, match="outside"):
        Problem("rectangular").enclose(lambda row: replace(row, theta=theta(row.theta)))


def test_a_witness_for_a_larger_ellipsoid_is_rejected(problem):
    features, ellipsoids, set_name = problem.program
    wider = float_set(features, [replace(c, radius=c.radius * (1 + 1e-8)) for c in ellipsoids], set_name)
    with pytest.raises(CertificateError, match="outside"):
        enclose_reach(problem.rows, problem.policy, 1, 0, Witnesses(wider).of_reach(problem.policy, 1, 0))


@pytest.mark.parametrize(("field", "size"), [("log_q", 1e-2), ("potentials", 1e-2), ("log_q", -1e300)])
@pytest.mark.parametrize("layer", [0, 1, 2])
def test_a_tampered_solution_is_rejected(problem, field, size, layer):
    layers = list(getattr(problem.projection, field))
    layers[layer] = nudged(layers[layer], size)
    with pytest.raises(CertificateError):
        problem.certify(**{field: layers}).require(1e-4)


def test_a_reached_state_cannot_be_left_without_mass(problem):
    log_q = [layer.copy() for layer in problem.projection.log_q]
    log_q[1][0] = -np.inf
    with pytest.raises(CertificateError, match="states reached"):
        problem.certify(log_q=log_q)


def test_an_unproved_zero_is_not_passed_off_as_proved(problem):
    log_q = [layer.copy() for layer in problem.projection.log_q]
    log_q[2][0, 0] = -np.inf
    assert problem.certify(log_q=log_q).enclosures[2][0, 0].contains(problem.projection.log_q[2][0, 0])


@pytest.mark.parametrize("size", [1e-5, 1e-2, 1])
def test_noise_loosens_a_certificate_but_never_falsifies_it(problem, size):
    rng = np.random.default_rng(0)
    true_u = certified_upper_occupancy(*problem.program, problem.policy)
    true_step = refined_mirror_step(*problem.program, *problem.step)

    def noisy(array):
        return array + size * rng.standard_normal(array.shape)

    def tamper(row):
        return replace(row, multipliers=noisy(row.multipliers), exclusions=[noisy(row.multipliers) for _ in range(9)])

    for loose, tight in zip(problem.enclose(tamper).enclosures, true_u.u, strict=True):
        assert all((ball + arb(0, 1e-11)).contains(u) for ball, u in zip(loose.flat, tight.flat, strict=True))
    for field in ("log_q", "potentials"):
        step = problem.certify(**{field: [noisy(layer) for layer in getattr(problem.projection, field)]})
        assert sum(abs(x - y).sum() for x, y in zip(step.q, true_step.q, strict=True)) <= step.distance
        assert max(abs(x - y).max() for x, y in zip(step.log_q, true_step.log_q, strict=True)) <= step.log_error


@pytest.mark.parametrize("set_name", SETS)
@pytest.mark.parametrize("family", FAMILIES)
def test_float_features_are_certified_with_the_slack(set_name, family):
    given = Problem(set_name, FAMILIES[family])
    found = certify_float_upper_occupancy(*given.program, given.policy).require(1e-10)
    for certified, solved in zip(found.u, upper_occupancy(given.policy, given.transitions), strict=True):
        np.testing.assert_allclose(certified, solved, rtol=0, atol=1e-10)
    assert given.certify().gap < 1e-10


@pytest.mark.parametrize("seed", STRESS_SEEDS)
def test_degenerate_rows_have_witnesses(seed):
    case = stress_case(seed)
    program, no_loss = (case.features, case.ellipsoids, case.set_name), [0 * pi for pi in case.policy]
    assert certify_float_upper_occupancy(*program, case.policy).width < 1e-10
    projection = case.transitions().project(case.log_target)
    # The slack costs its size times the multipliers, which grow with the span of ln q, up to 600.
    assert certify_float_mirror_step(*program, case.log_target, no_loss, 1.0, projection).gap < 1e-8


@pytest.mark.parametrize("sense", [LARGEST, SMALLEST])
def test_the_recursion_on_rational_intervals_is_exact(sense):
    rng = np.random.default_rng(1)
    sizes = [(1, 2, 3), (3, 2, 3), (3, 2, 1)]
    lower = [rng.integers(0, 8, size) * np.array(Fraction(1, 21)) for size in sizes]
    upper = [rng.integers(21, 30, size) * np.array(Fraction(1, 21 * size[2])) for size in sizes]
    policy = [np.tile([Fraction(1, 3), Fraction(2, 3)], (size[0], 1)) for size in sizes]
    transitions = BoxSet(lower, upper)
    ball = enclose_reach(
        box_rows(lower, upper), policy, 2, 1, Witnesses(transitions).of_reach(policy, 2, 1, sense), sense
    )
    exact = transitions.extreme_reach(policy, 2, 1, sense).probability
    assert ball.lower().fmpq() <= rational(exact) <= ball.upper().fmpq() and ball.rad() < 1e-35


@pytest.mark.parametrize("set_name", SETS)
def test_float_proofs_of_emptiness_agree_with_the_exact_decision(set_name):
    rng = np.random.default_rng(2)
    verdicts = set()
    for _ in range(60):
        features = [rng.standard_normal((1, 1, 3, 2)), np.tile([1.0, 0.0], (3, 1, 1, 1))]
        ellipsoids = [
            Ellipsoid(rng.standard_normal(2), np.eye(2), 2 * rng.random()),
            Ellipsoid(np.eye(2)[0], np.eye(2), 1),
        ]
        verdicts.add(empty := prove_empty(features, ellipsoids, set_name) is not None)
        if empty:
            certify_float_emptiness(features, ellipsoids, set_name, (0, 0, 0))
        else:
            with pytest.raises(CertificateError):
                certify_float_emptiness(features, ellipsoids, set_name, (0, 0, 0))
    assert verdicts == {True, False}


def test_a_gram_matrix_that_is_definite_only_by_rounding_is_refused():
    singular = np.array([[2.0, 2.0], [2.0, 2.0]])  # a float Cholesky factor exists, as 2 − (2/√2)² rounds above 0
    with pytest.raises(CertificateError, match="positive definite"):
        confidence_rows([np.ones((1, 1, 1, 2))], [Ellipsoid(np.ones(2), singular, 1)], "rectangular")


def test_the_checker_imports_no_solver():
    listing = "import sys, checks.certificates.projection, checks.certificates.reach; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    assert "checks.certificates.rows" in modules
    assert not [name for name in modules if any(word in name for word in ("solvers", "polisher", "scipy", "numba"))]
