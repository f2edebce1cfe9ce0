from dataclasses import replace

import numpy as np
import pytest

from checks.audit.verdict import audit_steps
from checks.protocol.trace import Step, TraceHeader
from checks.tolerances import UNKNOWN_TINY, choose_tolerances
from reference.algorithm import Parts
from reference.instances.adversaries import seeded_run, switching
from reference.instances.bowtie import bowtie
from reference.instances.built_in import tiny
from reference.linear_mixture import LinearMixtureMDP
from reference.occupancy import induced_policy_from_log
from reference.parameters import Parameters
from reference.regression import uncertainty
from reference.trajectory import Trajectory

STRICT = choose_tolerances(strict=True)


def header_of(mdp, eta=0.3, gamma=0.3, set_name="rectangular"):
    return TraceHeader(mdp.features, set_name, Parameters(eta, gamma, mdp.norm_bound))


def recorded(instance, learner, episodes=20, after_each=lambda: None):
    steps = []
    for episode in seeded_run(instance, learner, switching, episodes, 0):
        steps.append(Step.of(episode.trajectory, episode.update))
        after_each()
    return steps


def nudged(layers, h, index, by):
    layers = [np.array(layer) for layer in layers]
    layers[h][index] += by
    return layers


def with_ellipsoid(step, **changes):
    return replace(step, ellipsoids=[step.ellipsoids[0], replace(step.ellipsoids[1], **changes), step.ellipsoids[2]])


def rounded_to_zero(step):
    """As a conic solver reports it."""
    next_q = [np.where(layer < UNKNOWN_TINY, -1e-13, layer) for layer in step.next_q]
    return replace(step, next_q=next_q, next_log_q=None)


# Each is about twice its default tolerance, and alters layer 1.
ALTERATIONS = {
    "policy": lambda step: replace(step, policy=nudged(step.policy, 1, (0, 1), 2e-9)),
    "imaginary": lambda step: replace(step, imaginary=[step.imaginary[0], 1 - step.imaginary[1], 0]),
    "gram": lambda step: with_ellipsoid(step, gram=step.ellipsoids[1].gram * (1 + 2e-9)),
    "center": lambda step: with_ellipsoid(step, center=step.ellipsoids[1].center + 2e-9),
    "u": lambda step: replace(step, u=nudged(step.u, 1, (), 2e-6)),
    "radius": lambda step: with_ellipsoid(step, radius=step.ellipsoids[1].radius * (1 + 2e-9)),
    "next_q": lambda step: replace(step, next_q=nudged(step.next_q, 1, (1, 0), -1e-3)),
    "next_log_q": lambda step: replace(step, next_log_q=nudged(map(np.log, step.next_q), 1, (1, 0), 1e-6)),
}


@pytest.fixture(scope="module")
def run():
    header = header_of(tiny().mdp)
    return header, recorded(tiny(), header.learner())


@pytest.mark.parametrize("quantity", ALTERATIONS)
def test_one_altered_value_is_found_where_it_is(run, quantity):
    header, steps = run
    (failure,) = audit_steps(header, [*steps[:9], ALTERATIONS[quantity](steps[9]), *steps[10:]]).failures
    assert (failure.quantity, failure.place["episode"], failure.place["layer"]) == (quantity, 10, 1)


def test_errors_within_the_tolerance_do_not_compound():
    header = header_of(tiny().mdp)
    learner, steps = header.learner(), []
    for episode in seeded_run(tiny(), learner, switching, 40, 0):
        q = nudged(map(np.exp, episode.update.after.log_q), 0, (0, 1), 2e-4)  # 40 of these make 16 tolerances
        log_q = list(map(np.log, q))
        learner.knowledge = replace(learner.knowledge, log_q=log_q, policy=induced_policy_from_log(log_q))
        steps.append(replace(Step.of(episode.trajectory, episode.update), next_q=q))
    assert audit_steps(header, steps).verdict == "passed"
    assert audit_steps(header, steps, STRICT).verdict == "failed"


def test_another_tie_break_passes():
    def last_maximiser(candidates, gram):
        return len(candidates) - 1 - int(uncertainty(candidates, gram)[::-1].argmax())

    header = header_of(bowtie().mdp)
    steps = recorded(bowtie(), header.learner(Parts(imaginary_state=last_maximiser)))
    assert steps[0].imaginary[0] == 1
    assert audit_steps(header, steps, STRICT).verdict == "passed"


@pytest.mark.parametrize("with_policy", [True, False])
def test_a_zero_stands_for_any_tiny_number(with_policy):
    """This learner keeps q above 1e-10 and reports 0. At η = 50 those entries come back, far sooner than they would."""
    header = header_of(tiny().mdp, eta=50, gamma=0.1)
    learner = header.learner()

    def raise_to_floor():
        log_q = [np.maximum(layer, np.log(1e-10)) for layer in learner.knowledge.log_q]
        learner.knowledge = replace(learner.knowledge, log_q=log_q, policy=induced_policy_from_log(log_q))

    steps = [rounded_to_zero(step) for step in recorded(tiny(), learner, 40, raise_to_floor)]
    steps = steps if with_policy else [replace(step, policy=None) for step in steps]
    assert audit_steps(header, steps).verdict == "passed"
    assert audit_steps(header, steps, STRICT).verdict == "failed"

    largest = np.unravel_index(steps[-1].next_q[1].argmax(), (2, 2))
    altered = replace(steps[-1], next_q=nudged(steps[-1].next_q, 1, largest, 2e-3))
    assert audit_steps(header, [*steps[:-1], altered]).verdict == "failed"


@pytest.mark.parametrize(("rate", "verdict"), [(1e-3, "inconclusive"), (1e-2, "inconclusive"), (0.1, "failed")])
def test_dropping_gamma_never_passes(rate, verdict):
    steps = recorded(tiny(), header_of(tiny().mdp, eta=rate, gamma=0).learner())
    assert audit_steps(header_of(tiny().mdp, eta=rate, gamma=rate), steps).verdict == verdict


def test_a_learner_that_hardly_steps_does_not_pass_without_gamma():
    steps = recorded(tiny(), header_of(tiny().mdp, eta=1e-9, gamma=0).learner())
    assert audit_steps(header_of(tiny().mdp, eta=1e-4, gamma=0), steps).verdict == "inconclusive"


def test_going_on_with_an_empty_set_fails():
    """Only θ = 1 gives a distribution here, and the ellipsoid loses it after 76 arrivals at the first state."""
    mdp = LinearMixtureMDP([np.full((1, 1, 2, 1), 0.5), np.ones((2, 1, 1, 1))], [np.ones(1)] * 2, 1.0)
    trajectory, q = Trajectory((0, 0, 0), (0, 0), (0.0, 0.0)), [np.ones((1, 1)), np.full((2, 1), 0.5)]
    steps = [Step(trajectory, (0, 0), (1.0, 1.0 if k == 0 else 0.5), q) for k in range(80)]
    (failure,) = audit_steps(header_of(mdp), steps).failures
    assert (failure.line, failure.place["episode"]) == ("line 14", 76)


def test_either_minimiser_of_the_non_convex_step_passes_and_their_midpoint_fails():
    """On the bowtie, swapping the two first actions maps one global minimiser to the other."""
    header = header_of(bowtie().mdp, eta=0.5, gamma=0.5, set_name="shared")
    trajectory = Trajectory((0, 0, 0), (0, 0), (0.0, 1.0))
    step = Step.of(trajectory, header.learner().observe(trajectory))
    first, second = step.next_q
    assert abs(first[0, 0] - first[0, 1]) > 0.01
    assert audit_steps(header, [replace(step, next_q=[first[:, ::-1], second])]).verdict == "passed"
    assert audit_steps(header, [replace(step, next_q=[np.full((1, 2), 0.5), second])]).verdict == "failed"
