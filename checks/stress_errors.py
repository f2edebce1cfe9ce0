"""How far the float solvers' answers to a stress case are from right."""

import numpy as np

from checks.certificates.floats import float_set
from checks.certificates.refined import certified_upper_occupancy, refined_mirror_step
from checks.entries import largest_difference
from checks.stress_cases import StressCase
from reference.occupancy import inflow
from reference.upper_occupancy import upper_occupancy

ALLOWED = {
    "membership": 0.0,
    "flow, relative": 1e-8,
    "stationarity": 1e-8,
    "row optimality": 1e-8,
    "u": 1e-10,
    "ln q": 1e-8,
    "ln q, no strict complementarity": 1e-7,
}
WITHOUT_STRICT_COMPLEMENTARITY = ("projected again", "already feasible")
# Beyond this the test of membership, which runs in plain float64, is less accurate than what it would judge.
TESTABLE_CONDITION = 1e10
# The reported rows are ordinary floats, which cannot show the inflow of a state that is lighter still.
LEAST_LOG_MASS = -600


def condition_errors(case: StressCase) -> dict[str, float]:
    """The residuals of the conditions that prove the projection optimal. Comp-UOB's walk finds each row's optimum."""
    transitions = float_set(case.features, case.ellipsoids, case.set_name)
    upper_occupancy(case.policy, transitions)  # it tests its own multipliers, and raises if they fail
    answer = transitions.project(case.log_target)
    potentials = answer.potentials or []
    errors = dict.fromkeys(("flow, relative", "stationarity", "row optimality"), 0.0)
    if case.condition < TESTABLE_CONDITION:
        errors["membership"] = float(not transitions.contains(answer.kernel, 1e-8))
    arriving = np.ones(1)
    for h, (log_q, rows) in enumerate(zip(answer.log_q, answer.kernel, strict=True)):
        live, cost = log_q > -np.inf, rows @ potentials[h + 1]
        log_mass = np.logaddexp.reduce(log_q, axis=1)
        seen = (log_mass > LEAST_LOG_MASS) | (arriving > np.exp(LEAST_LOG_MASS))
        best = transitions.best_rows(h, -potentials[h + 1]) @ potentials[h + 1]
        for name, residuals in (
            ("flow, relative", log_mass[seen] - np.log(arriving[seen])),
            ("stationarity", (case.log_target[h] + potentials[h][:, None] - cost)[live] - log_q[live]),
            ("row optimality", (cost - best)[live]),
        ):
            errors[name] = float(abs(residuals).max(initial=errors[name]))
        arriving = inflow(np.exp(log_q), rows)
    return errors


def refined_errors(case: StressCase) -> dict[str, float]:
    """The largest errors in u and in ln q, against certified values."""
    program, transitions = (case.features, case.ellipsoids, case.set_name), case.transitions()
    no_loss = [np.zeros_like(layer) for layer in case.policy]
    u = certified_upper_occupancy(*program, case.policy, digits=14).u
    log_q = refined_mirror_step(*program, case.log_target, no_loss, 1.0, digits=14).log_q
    name = "ln q, no strict complementarity" if case.kind in WITHOUT_STRICT_COMPLEMENTARITY else "ln q"
    return {
        "u": largest_difference(upper_occupancy(case.policy, transitions), u),
        name: largest_difference(transitions.project(case.log_target).log_q, log_q),
    }
