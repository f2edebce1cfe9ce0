"""Every right answer passes and wrong ones get their cause. The cases are stored vectors, and the replies are edits."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from checks.conformance.judge import judge
from checks.conformance.run import conform, judged
from checks.conformance.selection import select
from checks.misreadings.misreading import Version
from checks.protocol.formulas import REFERENCE
from checks.tolerances import DEFAULT, choose_tolerances
from reference.errors import InvalidInput
from reference.regression import uncertainty
from tests.checks.conformance.in_process import InProcess

STRICT = choose_tolerances(strict=True)


def vector(name):
    (entry,) = select(strict=True, ops=[name.split("-")[0]], pattern=name)
    return entry.case, deepcopy(entry.case.output)


def problem(case, output, tolerances=DEFAULT):
    failure = judged(case, {"output": output}, tolerances).failure
    return failure and failure.problem


@pytest.mark.parametrize(
    ("kind", "maximisers"), [("tie-003", 3), ("near-tie-003", 7), ("all-zero-001", 5), ("last-004", 1)]
)
def test_every_maximiser_passes_and_nothing_else(kind, maximisers):
    case, _ = vector(f"imaginary_next_state-{kind}")
    states = range(-1, len(case.input["candidates"]) + 1)
    assert sum(problem(case, {"state": state}, STRICT) is None for state in states) == maximisers


def test_a_replay_may_break_ties_the_other_way():
    def last_maximiser(candidates, gram):
        return len(candidates) - 1 - int(uncertainty(candidates, gram)[::-1].argmax())

    case, first = vector("replay-rectangular-ties-000")
    last = InProcess(Version(imaginary_next_state=last_maximiser)).ask(case.op, case.input)["output"]
    assert last["episodes"][0]["imaginary"] != first["episodes"][0]["imaginary"]
    assert problem(case, last) is None


@pytest.mark.parametrize(
    ("row", "is_right"), [([1, 0], True), ([0.3, 0.7], True), ([0, 0], False), ([1.5, -0.5], False)]
)
def test_any_distribution_is_right_where_a_state_has_no_mass(row, is_right):
    case, output = vector("induced_policy-zeros-000")
    output["policy"][1][np.sum(case.input["q"][1], axis=1).argmin()] = row
    assert (problem(case, output, STRICT) is None) == is_right


def test_a_solvers_dust_stands_for_zero_even_when_strict():
    case, output = vector("mirror_step-rectangular-unreachable-000")
    assert output["q"][1][-1] == [0, 0]
    output["q"][1][-1] = [-1e-13, 1e-13]
    assert problem(case, output, STRICT) is None


def test_strict_holds_a_tiny_entry_to_its_own_size():
    case, output = vector("mirror_step-interval-minute-001")
    floored = {"q": [np.maximum(layer, 1e-15).tolist() for layer in output["q"]]}
    assert problem(case, floored) is None
    assert "certified" in problem(case, floored, STRICT)


@pytest.mark.parametrize(
    ("name", "field", "bound"),
    [
        ("occupancy-generic-006", "q", 1e-9),
        ("upper_occupancy-interval-both-000", "u", 1e-6),
        ("mirror_step-rectangular-both-000", "q", 5e-4),
        ("mirror_step-shared-bowtie-000", "q", 1e-4),
    ],
    ids=["closed-form", "bound", "step", "shared"],
)
def test_the_default_tolerances_are_those_documented(name, field, bound):
    case, output = vector(name)
    output[field][1][1][0] += 0.9 * bound
    assert problem(case, output) is None
    output[field][1][1][0] += 0.2 * bound
    (failure,) = judge(case, {"output": output}, DEFAULT).failures
    assert failure.place == {"layer": 1, "state": 1, "action": 0}
    assert problem(case, output, STRICT)
    assert problem(case, output, choose_tolerances(tolerance=2 * bound)) is None


def test_single_precision_passes_only_with_its_option():
    case, output = vector("regression-generic-009")
    rounded = {name: np.float32(value).tolist() for name, value in output.items()}
    assert problem(case, rounded)
    assert problem(case, rounded, choose_tolerances(float32=True)) is None
    with pytest.raises(InvalidInput, match="tolerance"):
        choose_tolerances(tolerance=float("nan"))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda q: [np.squeeze(layer).tolist() for layer in q], "collapsed"),
        (lambda q: [np.transpose(layer).tolist() for layer in q], "axes are in another order"),
        (lambda q: q[:-1], "has 3 layers, but H is 4"),
        (lambda q: [[[None] * 4], *q[1:]], "null for NaN"),
        (lambda q: [[[float("nan")] * 4], *q[1:]], "output.q[0][0][0] must be a finite number, not NaN"),
        (lambda q: "done", "must be a list"),
    ],
)
def test_a_malformed_output_gets_its_cause(edit, cause):
    case, output = vector("occupancy-generic-008")
    assert cause in problem(case, {"q": edit(output["q"])})


def test_a_replay_that_counts_from_one_is_told_so():
    case, output = vector("replay-interval-generic-000")
    for line in output["episodes"]:
        line["imaginary"] = [state + 1 for state in line["imaginary"]]
    assert "count from 1" in problem(case, output)


def test_a_replay_must_answer_for_the_trajectories_that_were_sent():
    case, output = vector("replay-interval-generic-000")
    assert "5 entries for 6 trajectories" in problem(case, {"episodes": output["episodes"][:-1]})
    output["episodes"][-1]["actions"][0] ^= 1
    assert "those of the request" in problem(case, output)


def test_only_the_kind_of_an_error_counts():
    case, _ = vector("mirror_step-interval-empty-last-000")
    assert not judge(case, {"error": {"kind": "empty_confidence_set"}}, STRICT).failures
    for reply in ({"error": {"kind": "failed", "message": "x"}}, {"error": "empty"}, {"output": {"q": []}}):
        assert judge(case, reply, STRICT).failures


def test_what_is_carried_between_requests_is_pointed_out():
    class Caching(InProcess):
        def close(self):
            answers.clear()

    answers = {}
    subject = Caching(edit=lambda op, given, output: answers.setdefault(str(given["features"]), output))
    (failure,) = conform(subject, select(ops=["mirror_step"], pattern="*interval-same-features*"), DEFAULT).failures
    assert "carried over between requests" in failure.problem


def test_fail_fast_leaves_the_rest_not_tested():
    subject = InProcess(replace(REFERENCE, learning_rate=lambda *_: 0.5))
    report = conform(subject, select(ops=["learning_rate", "loss_estimate"]), DEFAULT, fail_fast=True)
    assert [(tally.status, tally.run) for tally in report.tallies] == [("failed", 1), ("not tested", 0)]
