"""Parsed JSON to numbers and arrays. Each error names the entry, as in `features[1][0][2]`."""

import json
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
import numpy as np

from reference.arrays import Array
from reference.errors import InvalidInput

# The axes of one layer.
FEATURE_AXES = ("s", "a", "s'", "i")
KERNEL_AXES = ("s", "a", "s'")
TABLE_AXES = ("s", "a")
VECTOR_AXES = ("i",)
MATRIX_AXES = ("i", "j")

_LONGEST_QUOTE = 40


def as_record(value: Any, name: str, required: Sequence[str] = ()) -> Mapping[str, Any]:
    """A JSON object that has the `required` keys, and perhaps others."""
    if not isinstance(value, dict):
        raise InvalidInput(f"{name} must be a JSON object, not {described(value)}")
    if missing := [key for key in required if key not in value]:
        raise InvalidInput(f"{name} lacks {', '.join(map(json.dumps, missing))}")
    return value


def as_list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InvalidInput(f"{name} must be a list, not {described(value)}")
    return value


def as_number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise InvalidInput(f"{name} must be a finite number, not {described(value)}")
    return float(value)


def as_integer(value: Any, name: str) -> int:
    """An integer, which may be written as 2.0: some languages have no other numbers."""
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise InvalidInput(f"{name} must be an integer, not {described(value)}")


def as_integers(value: Any, name: str) -> tuple[int, ...]:
    return tuple(as_integer(entry, f"{name}[{index}]") for index, entry in enumerate(as_list(value, name)))


def as_numbers(value: Any, name: str) -> tuple[float, ...]:
    return tuple(as_number(entry, f"{name}[{index}]") for index, entry in enumerate(as_list(value, name)))


def as_array(value: Any, name: str, axes: Sequence[str]) -> Array:
    """Nested lists of finite numbers, neither empty nor ragged, with one level for each of `axes`."""
    try:
        array = np.array(msgspec.convert(value, _nested_lists(len(axes))), dtype=float)
        if array.size and np.isfinite(array).all():
            return array
    except (msgspec.ValidationError, ValueError, OverflowError):
        pass
    _require_regular(value, name, axes, {})  # many times slower, but it says what is wrong
    return np.array(value, dtype=float)


def as_layered(value: Any, name: str, axes: Sequence[str]) -> list[Array]:
    """A list over the layers h of arrays with the given axes."""
    return [as_array(layer, f"{name}[{h}]", axes) for h, layer in enumerate(as_list(value, name))]


def described(value: Any) -> str:
    """A JSON value in a few words, for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, default=repr)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


@cache
def _nested_lists(depth: int) -> Any:
    return float if depth == 0 else list[_nested_lists(depth - 1)]  # type: ignore[misc]


def _require_regular(value: Any, name: str, axes: Sequence[str], first_seen: dict[int, tuple[str, int]]) -> None:
    """Raise at the first wrong entry. `first_seen` has, for each depth, the name and length of its first list."""
    if not axes:
        as_number(value, name)
        return
    if not isinstance(value, list) or not value:
        spelled = "".join(f"[{axis}]" for axis in axes)
        found = "an empty list" if value == [] else described(value)
        raise InvalidInput(f"{name} must be a list with the axes {spelled}, not {found}")
    first, length = first_seen.setdefault(len(axes), (name, len(value)))
    if len(value) != length:
        raise InvalidInput(f"the axis [{axes[0]}] is ragged: {name} has length {len(value)}, but {first} has {length}")
    for index, entry in enumerate(value):
        _require_regular(entry, f"{name}[{index}]", axes[1:], first_seen)
