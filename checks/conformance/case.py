"""A test case: one request, its right answer, and the reason that it exists. A vector is a case that is stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from checks.protocol.json_text import json_line, naming, read_json
from checks.protocol.ops import OPS
from reference.errors import InvalidInput
from reference.layered_mdp import Shape

Refusal: TypeAlias = Literal["invalid_input", "empty_confidence_set"]


@dataclass(frozen=True)
class Size:
    """The layers, A, d, and n: the number of episodes, samples or candidates. A recipe uses those that it needs."""

    layers: tuple[int, ...] = (1, 1)
    actions: int = 1
    dimension: int = 1
    count: int = 1

    @property
    def shape(self) -> Shape:
        return Shape(self.layers, self.actions)


class Case(msgspec.Struct, frozen=True, omit_defaults=True):
    """It has either an `output` or the kind of `error` that is due. `certified` bounds the output's own error."""

    id: str
    op: str
    reason: str
    strict: bool
    input: dict[str, Any]
    output: dict[str, Any] | None = None
    error: Refusal | None = None
    certified: float | None = None

    @property
    def set(self) -> str | None:
        name = self.input.get("set")
        return None if name is None else str(name)

    @property
    def length(self) -> int:
        """How much there is to read in it."""
        return len(json_line(self.input))


def read_case(path: Path) -> Case:
    """A case that `conform` saved, or one line of a file of vectors."""
    with naming(path):
        try:
            case = msgspec.convert(read_json(path), Case)
        except msgspec.ValidationError as error:
            raise InvalidInput(f"this is not a case: {error}") from None
        if case.op not in OPS:
            raise InvalidInput(f"op must be one of {', '.join(OPS)}, not {case.op!r}")
        if (case.output is None) == (case.error is None):
            raise InvalidInput("a case must have either an output or an error")
        if case.output is not None:  # or a slip in the file would be blamed on the implementation
            OPS[case.op].arguments(case.input)
            OPS[case.op].results(case.output)
    return case
