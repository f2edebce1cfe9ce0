import json

import numpy as np
import pytest

from checks.audit.verdict import audit_steps
from checks.protocol.json_text import json_line
from checks.protocol.trace import TraceHeader, as_step
from checks.tolerances import MIRROR_STEP, UPPER_BOUND
from examples.cvxpy_implementation import SETS, Learner
from reference.instances.adversaries import own, seeded_run
from reference.instances.built_in import tiny
from reference.interaction import sample_trajectory
from reference.parameters import Parameters

INSTANCE = tiny()
MDP = INSTANCE.mdp


def header_of(set_name, rate):
    return TraceHeader(MDP.features, set_name, Parameters(rate, rate, MDP.norm_bound))


@pytest.mark.parametrize("set_name", SETS)
@pytest.mark.parametrize(("rate", "verdict"), [(0.3, "passed"), (1e-4, "inconclusive")])
def test_the_audit_accepts_its_run_unless_solver_noise_drowns_the_steps(set_name, rate, verdict):
    header, rng, steps = header_of(set_name, rate), np.random.default_rng(0), []
    learner = Learner(**header.fields())
    for _ in range(25):
        trajectory = sample_trajectory(MDP.kernel, learner.policy, INSTANCE.losses[0], rng)
        steps.append(as_step(json.loads(json_line(learner.observe(**vars(trajectory)))), MDP.shape, MDP.dimension))
    assert audit_steps(header, steps).verdict == verdict


@pytest.mark.parametrize("set_name", SETS)
def test_it_resumes_from_a_late_episode_of_the_reference(set_name):
    header = header_of(set_name, 0.03)
    *_, last = seeded_run(INSTANCE, header.learner(), own, 600, 0)
    before, learner = last.update.before, Learner(**header.fields())
    regressions = before.regressions
    learner.resume([r.gram for r in regressions], [r.moment for r in regressions], list(map(np.exp, before.log_q)))
    line = learner.observe(**vars(last.trajectory))
    assert line["u"] == pytest.approx(last.update.upper_bounds, abs=UPPER_BOUND)
    for q, log_q in zip(line["next_q"], last.update.after.log_q, strict=True):
        assert q == pytest.approx(np.exp(log_q), abs=MIRROR_STEP)
