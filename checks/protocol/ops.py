"""The one table of ops, which `serve`, `conform` and `vectors` share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from checks.protocol import answers
from checks.protocol.answers import Record
from checks.protocol.fields import (
    ELLIPSOIDS,
    FEATURES,
    INTEGER,
    INTEGERS,
    KERNEL,
    MATRIX,
    NUMBER,
    NUMBERS,
    SET,
    SETS,
    TABLES,
    TEXT,
    TRACE_LINE,
    TRAJECTORY,
    VECTOR,
    Field,
    list_of,
    record_of,
)
from checks.protocol.formulas import REFERENCE, Formulas
from checks.protocol.json_arrays import as_record, described
from reference.errors import InvalidInput

PROTOCOL_VERSION = 1
ERROR_KINDS = ("invalid_input", "empty_confidence_set", "unsupported", "failed")


@dataclass(frozen=True)
class Op:
    """`line` is its place in the paper, and `function` takes `Formulas` and then the inputs by name."""

    name: str
    title: str
    line: str
    function: Callable[..., Record]
    inputs: Mapping[str, Field]
    outputs: Mapping[str, Field]

    def arguments(self, given: Any) -> dict[str, Any]:
        """A request's `input`, with numpy arrays for its nested lists."""
        record = as_record(given, "input", list(self.inputs))
        if unknown := [key for key in record if key not in self.inputs]:
            raise InvalidInput(f"{self.name} takes no {described(unknown[0])}, only: {', '.join(self.inputs)}")
        return {name: field.read(record[name], name) for name, field in self.inputs.items()}

    def results(self, output: Any) -> dict[str, Any]:
        """A reply's `output`, likewise. It may hold further fields."""
        return dict(record_of(self.outputs).read(output, "output"))

    def answer(self, given: Any, formulas: Formulas = REFERENCE) -> Record:
        return self.function(formulas, **self.arguments(given))


def _op(
    function: Callable[..., Record], title: str, line: str, inputs: Mapping[str, Field], **outputs: Field
) -> tuple[str, Op]:
    return function.__name__, Op(function.__name__, title, line, function, inputs, outputs)


_CONFIDENCE_SET = {"features": FEATURES, "ellipsoids": ELLIPSOIDS, "set": SET}
_SHAPE = {"layers": INTEGERS, "A": INTEGER}
_PARAMETERS = dict.fromkeys(("B", "ridge", "delta", "eta", "gamma"), NUMBER)

# fmt: off
OPS: dict[str, Op] = dict([
    _op(answers.transition, "transition function", "Definition 1",
        {"features": FEATURES, "theta": list_of(VECTOR)}, kernel=KERNEL),
    _op(answers.occupancy, "occupancy measure", "Section 3.1",
        {"kernel": KERNEL, "policy": TABLES}, q=TABLES),
    _op(answers.induced_policy, "induced policy", "line 16",
        {"q": TABLES}, policy=TABLES),
    _op(answers.expected_loss, "expected loss", "Section 3",
        {"kernel": KERNEL, "policy": TABLES, "loss": TABLES}, value=NUMBER),
    _op(answers.regret, "regret", "Eq. (1)",
        {"kernel": KERNEL, "policies": list_of(TABLES), "losses": list_of(TABLES)}, regret=NUMBER),
    _op(answers.imaginary_next_state, "imaginary next state", "line 6",
        {"candidates": MATRIX, "gram": MATRIX}, state=INTEGER),
    _op(answers.regression, "ridge regression", "lines 8 to 10",
        {"regressors": MATRIX, "targets": VECTOR, "ridge": NUMBER}, gram=MATRIX, center=VECTOR),
    _op(answers.radius, "confidence radius of Lemma 1", "line 14",
        {"gram": MATRIX, "ridge": NUMBER, "B": NUMBER, "delta": NUMBER, "H": INTEGER}, radius=NUMBER),
    _op(answers.learning_rate, "learning rate", "Theorem 1",
        {**_SHAPE, "K": INTEGER, "delta": NUMBER}, eta=NUMBER),
    _op(answers.upper_occupancy, "upper occupancy bound", "line 12",
        {**_CONFIDENCE_SET, "policy": TABLES}, u=TABLES),
    _op(answers.loss_estimate, "loss estimate", "line 13",
        {**_SHAPE, **TRAJECTORY, "u": NUMBERS, "gamma": NUMBER}, loss_estimate=TABLES),
    _op(answers.mirror_step, "mirror step", "line 15",
        {**_CONFIDENCE_SET, "q": TABLES, "loss_estimate": TABLES, "eta": NUMBER}, q=TABLES),
    _op(answers.replay, "whole episodes", "Algorithm 1",
        {"features": FEATURES, "set": SET, **_PARAMETERS, "episodes": list_of(record_of(TRAJECTORY))},
        episodes=list_of(TRACE_LINE)),
])
# fmt: on


def _hello(_: Formulas) -> Record:
    return {"protocol": PROTOCOL_VERSION, "name": "lsuob reference", "ops": list(OPS), "sets": list(SETS)}


_DECLARATION = {"protocol": INTEGER, "name": TEXT, "ops": list_of(TEXT), "sets": list_of(TEXT)}
HELLO = Op("hello", "handshake", "protocol", _hello, {}, _DECLARATION)
ALL_OPS = {HELLO.name: HELLO, **OPS}
