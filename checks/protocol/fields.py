"""The kinds of value in a request or a reply. Each is read from JSON in one way, and has a JSON Schema."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from checks.protocol.json_arrays import (
    FEATURE_AXES,
    KERNEL_AXES,
    MATRIX_AXES,
    TABLE_AXES,
    VECTOR_AXES,
    as_array,
    as_integer,
    as_list,
    as_number,
    as_record,
    described,
)
from reference.errors import InvalidInput

SETS = ("rectangular", "interval", "shared")
_LARGEST_INTEGER = 2**63 - 1


@dataclass(frozen=True)
class Field:
    """`read(value, name)` gives numbers, numpy arrays, and lists and dicts of those, or raises `InvalidInput`."""

    read: Callable[[Any, str], Any]
    schema: Mapping[str, Any]


def list_of(entry: Field) -> Field:
    def read(value: Any, name: str) -> list[Any]:
        return [entry.read(item, f"{name}[{index}]") for index, item in enumerate(as_list(value, name))]

    return Field(read, {"type": "array", "items": entry.schema})


def record_of(required: Mapping[str, Field], optional: Mapping[str, Field] | None = None) -> Field:
    """An object. Keys that are not listed are passed over, and so is null for an optional one."""
    fields = {**required, **(optional or {})}

    def read(value: Any, name: str) -> dict[str, Any]:
        record = as_record(value, name, list(required))
        present = [key for key in fields if key in required or record.get(key) is not None]
        return {key: fields[key].read(record[key], f"{name}.{key}") for key in present}

    properties = {key: field.schema for key, field in fields.items()}
    return Field(read, {"type": "object", "properties": properties, "required": list(required)})


def array_of(axes: Sequence[str]) -> Field:
    schema: dict[str, Any] = {"type": "number"}
    for axis in reversed(axes):
        schema = {"type": "array", "description": f"axis [{axis}]", "minItems": 1, "items": schema}
    return Field(partial(as_array, axes=axes), schema)


def _as_text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be a string, not {described(value)}")
    return value


def _as_count(value: Any, name: str) -> int:
    if abs(count := as_integer(value, name)) > _LARGEST_INTEGER:
        raise InvalidInput(f"{name} must fit a 64-bit integer, but is {described(value)}")
    return count


def _as_set(value: Any, name: str) -> str:
    if value not in SETS:
        raise InvalidInput(f"{name} must be one of {', '.join(SETS)}, not {described(value)}")
    return str(value)


NUMBER = Field(as_number, {"type": "number"})
INTEGER = Field(_as_count, {"type": "integer"})
TEXT = Field(_as_text, {"type": "string"})
SET = Field(_as_set, {"enum": list(SETS)})
NUMBERS = list_of(NUMBER)
INTEGERS = list_of(INTEGER)
VECTOR = array_of(VECTOR_AXES)
MATRIX = array_of(MATRIX_AXES)
FEATURES = list_of(array_of(FEATURE_AXES))
KERNEL = list_of(array_of(KERNEL_AXES))
TABLES = list_of(array_of(TABLE_AXES))
ELLIPSOIDS = list_of(record_of({"center": VECTOR, "gram": MATRIX, "radius": NUMBER}))
TRAJECTORY = {"states": INTEGERS, "actions": INTEGERS, "losses": NUMBERS}
TRACE_LINE = record_of(
    {**TRAJECTORY, "imaginary": INTEGERS, "u": NUMBERS, "next_q": TABLES}, {"policy": TABLES, "ellipsoids": ELLIPSOIDS}
)
