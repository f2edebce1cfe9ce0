"""Is this reply to this case right? Every right answer passes, not just the reference's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from checks.audit.judge import Judge
from checks.conformance.case import Case
from checks.failures import CENTER, GRAM, IMAGINARY, PAIR_AXES, Failure, Findings, Quantity
from checks.protocol.answers import Record
from checks.protocol.json_arrays import as_list, as_record, described
from checks.protocol.json_text import naming
from checks.protocol.json_values import as_trajectory
from checks.protocol.ops import OPS
from checks.protocol.trace import Step, TraceHeader, as_header, as_step
from checks.tolerances import Tolerance, Tolerances
from reference.arrays import Array
from reference.errors import InvalidInput, SolverFailure
from reference.linear_mixture import shape_of_features

_AXES = {"kernel": (*PAIR_AXES, "next state"), "gram": ("row", "column"), "center": ("coordinate",)}
_SIGNED_SUMS = ("kernel", "gram", "center", "regret")
_LONGEST_MESSAGE = 300


def quantity_of(op: str, field: str | None = None) -> Quantity:
    """What an output field holds; by default the op's last."""
    field = field or list(OPS[op].outputs)[-1]
    return {"gram": GRAM, "center": CENTER}.get(field, Quantity(field, OPS[op].title, OPS[op].line))


def judge(case: Case, reply: Record, tolerances: Tolerances) -> Findings:
    """`reply` holds an `output` or an `error`, as parsed JSON."""
    findings = Findings()
    if problem := _wrong_outcome(case, reply):
        findings.failures.append(Failure.of(quantity_of(case.op), problem))
    elif case.output is not None:
        try:
            findings = _judge_output(case, reply["output"], tolerances.for_set(case.set or ""))
        except InvalidInput as error:
            problem = f"{error}{_likely_cause(str(error), reply['output'], case.output)}"
            findings.failures.append(Failure.of(quantity_of(case.op), problem))
    return Findings([_with_case(failure, case) for failure in findings.failures], findings.errors)


def replayed_steps(given: Record, output: Any) -> tuple[TraceHeader, list[Step]]:
    """A reply to `replay` as a trace, which must be of the trajectories that were sent."""
    header = as_header(given)
    shape, dimension = shape_of_features(header.features), header.features[0].shape[-1]
    lines = as_list(as_record(output, "output", ("episodes",))["episodes"], "output.episodes")
    if len(lines) != len(given["episodes"]):
        raise InvalidInput(f"output.episodes has {len(lines)} entries for {len(given['episodes'])} trajectories")
    steps = []
    for k, (line, sent) in enumerate(zip(lines, given["episodes"], strict=True)):
        with naming(f"output.episodes[{k}]"):
            steps.append(as_step(line, shape, dimension))
            yours, true = steps[-1].trajectory, as_trajectory(sent, shape)
            if yours.pairs != true.pairs or not np.allclose(yours.losses, true.losses):
                raise InvalidInput("states, actions and losses must be those of the request")
    return header, steps


def tolerance_of(op: str, field: str, tolerances: Tolerances) -> Tolerance:
    closed_form = tolerances.signed_sum if field in _SIGNED_SUMS else tolerances.closed_form
    return {"upper_occupancy": tolerances.upper_bound, "mirror_step": tolerances.mirror_step}.get(op, closed_form)


def _wrong_outcome(case: Case, reply: Record) -> str | None:
    error = reply.get("error")
    if error is None:
        return case.error and f"the right answer is the error {case.error}, but yours is an output. {case.reason}"
    if not isinstance(error, dict) or "kind" not in error:
        return f'an error must be an object with a "kind", not {described(error)}'
    if error["kind"] == case.error and case.error:
        return None
    due = f"the error {case.error}" if case.error else "an output"
    declared = ". Declare in hello only what is implemented" if error["kind"] == "unsupported" else ""
    message = str(error.get("message", ""))[:_LONGEST_MESSAGE]
    return f"the right answer is {due}, but yours is the error {described(error['kind'])}: {message}{declared}"


def _judge_output(case: Case, output: Any, tolerances: Tolerances) -> Findings:
    if case.op == "replay":
        return _judge_replay(*replayed_steps(case.input, output), tolerances)
    op, findings = OPS[case.op], Findings()
    yours, expected = op.results(output), op.results(case.output)
    for field in op.outputs:
        _require_same_shape(f"output.{field}", yours[field], expected[field])
    if case.op == "imaginary_next_state":
        findings.compare_imaginary(yours["state"], **op.arguments(case.input), tolerance=tolerances.closed_form)
        return Findings([replace(failure, quantity="state") for failure in findings.failures])
    if case.op == "induced_policy":
        layers = zip(op.arguments(case.input)["q"], yours["policy"], expected["policy"], strict=True)
        expected["policy"] = [np.where(q.any(axis=1, keepdims=True), pi, _as_distributions(x)) for q, x, pi in layers]
    for field in op.outputs:
        compared = quantity_of(op.name, field), yours[field], expected[field], tolerance_of(op.name, field, tolerances)
        if isinstance(expected[field], list):
            findings.compare_layers(*compared, _AXES.get(field, PAIR_AXES))
        else:
            findings.compare(*compared, _AXES.get(field, ()))
    return findings


def _judge_replay(header: TraceHeader, steps: Sequence[Step], tolerances: Tolerances) -> Findings:
    if steps and all(min(step.imaginary) > 0 for step in steps):  # the last layer has only the state 0
        problem = "no imaginary state is 0, not even the terminal one: yours count from 1, but indices start at 0"
        return Findings([Failure.of(IMAGINARY, problem, {"episode": 1})])
    follower = Judge(header, tolerances)
    try:
        all(follower.step(step) for step in steps)
    except SolverFailure as error:
        raise InvalidInput(f"no step can be taken from your state in episode {follower.episode}: {error}") from None
    return follower.findings


def _as_distributions(rows: Array) -> Array:
    """Rows that are distributions stay as they are, and the others change."""
    weights = rows.clip(min=0) + (rows.max(axis=1, keepdims=True) <= 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _require_same_shape(name: str, yours: Any, expected: Any) -> None:
    if isinstance(expected, list):
        if len(yours) != len(expected):
            raise InvalidInput(f"{name} has {len(yours)} layers, but H is {len(expected)}")
        for h, layers in enumerate(zip(yours, expected, strict=True)):
            _require_same_shape(f"{name}[{h}]", *layers)
    elif np.shape(yours) != np.shape(expected):
        raise InvalidInput(f"{name} has the shape {np.shape(yours)}, where {np.shape(expected)} is due")


def _likely_cause(problem: str, yours: Any, expected: Record) -> str:
    if problem.endswith("not null"):
        return ". Many JSON writers put null for NaN and for ±∞"
    if "must be a list" in problem:
        return ". Was an axis of length 1 collapsed? MATLAB's jsonencode does that, and so does auto_unbox in R"
    if "has the shape" in problem and _count(yours) == _count(expected):
        return ". The count of numbers is right, so the axes are in another order"
    if "must be an integer from 0" in problem:
        return ". Indices count from 0, not from 1"
    return ""


def _count(value: Any) -> int:
    entries = list(value.values()) if isinstance(value, dict) else value
    return sum(map(_count, entries)) if isinstance(entries, list) else 1


def _with_case(failure: Failure, case: Case) -> Failure:
    vouched = case.certified and failure.allowed is not None
    certified = f" (the reference is certified to {case.certified:.2g})" if vouched else ""
    return replace(failure, case=case.id, problem=failure.problem + certified)
