"""The solvers against HiGHS and Clarabel, on programs written out here from the definitions of the sets."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import linprog

from reference.ellipsoid import Ellipsoid
from reference.instances.families import FAMILIES, random_policy
from reference.layered_mdp import Shape
from reference.readings import READINGS
from reference.transition_set import LARGEST, SMALLEST
from reference.upper_occupancy import comp_uob

SHAPE = Shape((1, 3, 2, 3, 1), 2)
TIGHT = {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10}


def scene(family, radius):
    """Ellipsoids around θ*. At radius 0.1 they bind, at 3 the simplex does, and at 0.7 both do."""
    rng = np.random.default_rng([len(family), int(10 * radius)])
    mdp, ellipsoids = FAMILIES[family](SHAPE, 3, rng), []
    for theta in mdp.theta:
        spread, offset = rng.standard_normal((2, len(theta), len(theta))) / np.sqrt(len(theta))
        gram = np.eye(len(theta)) + spread @ spread.T
        center = theta + 0.5 * radius * offset[0] / np.sqrt(offset[0] @ gram @ offset[0])
        ellipsoids.append(Ellipsoid(center, gram, radius))
    return mdp.features, ellipsoids, rng


def bounds(phi, ellipsoid):
    width = ellipsoid.radius * np.sqrt(np.diag(phi @ np.linalg.inv(ellipsoid.gram) @ phi.T))
    return np.maximum(phi @ ellipsoid.center - width, 0), phi @ ellipsoid.center + width


def scaled_row(set_name, phi, ellipsoid, mass):
    """mass · p for a p in the row's set, and the constraints that say so."""
    if set_name == "interval":
        flow, (low, high) = cp.Variable(len(phi)), bounds(phi, ellipsoid)
        return flow, [flow >= mass * low, flow <= mass * high, cp.sum(flow) == mass]
    theta = cp.Variable(phi.shape[1])
    distance = cp.norm(np.linalg.cholesky(ellipsoid.gram).T @ (theta - mass * ellipsoid.center))
    flow = phi @ theta
    return flow, [distance <= mass * ellipsoid.radius, flow[phi.any(axis=1)] >= 0, cp.sum(flow) == mass]


def best_row(solver, set_name, phi, ellipsoid, values):
    if solver == "highs":
        limits = np.column_stack(bounds(phi, ellipsoid))
        return linprog(-values, A_eq=np.ones((1, len(phi))), b_eq=[1], bounds=limits, method="highs").x
    row, constraints = scaled_row(set_name, phi, ellipsoid, 1.0)
    cp.Problem(cp.Maximize(values @ row), constraints).solve(solver=cp.CLARABEL, **TIGHT)
    return row.value


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("radius", [0.1, 0.7, 3])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("set_name", "solver"), [("rectangular", "clarabel"), ("interval", "clarabel"), ("interval", "highs")]
)
def test_uob_agrees_with_another_solver(set_name, solver, family, radius):
    features, ellipsoids, rng = scene(family, radius)
    policy, transitions = random_policy(SHAPE, rng), READINGS[set_name](features, ellipsoids)

    def their_rows(h, values):
        return np.array(
            [[best_row(solver, set_name, phi, ellipsoids[h], values) for phi in row] for row in features[h]]
        )

    for sense in (LARGEST, SMALLEST):
        theirs = comp_uob(policy, 3, 1, their_rows, sense).probability
        assert transitions.extreme_reach(policy, 3, 1, sense).probability == pytest.approx(theirs, abs=1e-7)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("radius", [0.1, 0.7, 3])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("set_name", ["rectangular", "interval"])
def test_omd_projection_agrees_with_clarabel(set_name, family, radius):
    features, ellipsoids, rng = scene(family, radius)
    log_target = [-4 * rng.random(table) for table in SHAPE.tables]
    q = [cp.Variable(table) for table in SHAPE.tables]
    constraints = [cp.sum(q[0]) == 1]
    for h in range(SHAPE.horizon - 1):
        rows = [scaled_row(set_name, features[h][at], ellipsoids[h], q[h][at]) for at in np.ndindex(SHAPE.tables[h])]
        constraints += [rule for _, rules in rows for rule in rules]
        constraints.append(sum(flow for flow, _ in rows) == cp.sum(q[h + 1], axis=1))
    distance = sum(cp.sum(cp.kl_div(x, np.exp(y))) for x, y in zip(q, log_target, strict=True))
    cp.Problem(cp.Minimize(distance), constraints).solve(solver=cp.CLARABEL, **TIGHT)

    ours = READINGS[set_name](features, ellipsoids).project(log_target).log_q
    for log_q, theirs in zip(ours, q, strict=True):
        np.testing.assert_allclose(np.exp(log_q), theirs.value, atol=3e-5)  # a gap of 1e-10 leaves its square root
