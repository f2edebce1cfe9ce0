"""The stored vectors, one file of JSON Lines for each op, and their JSON Schemas."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

import msgspec

from checks.conformance.case import Case, Refusal
from checks.protocol.fields import record_of
from checks.protocol.json_text import json_line
from checks.protocol.ops import ALL_OPS, ERROR_KINDS, OPS, Op
from checks.protocol.output_files import atomic_output

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def stored_vectors(op: str) -> list[Case]:
    lines = (files("checks.conformance") / "stored" / f"{op}.jsonl").read_bytes().splitlines()
    return [msgspec.json.decode(line, type=Case) for line in lines]


def vector_files(vectors: Sequence[Case]) -> dict[str, bytes]:
    return {f"{op}.jsonl": b"".join(json_line(case) for case in vectors if case.op == op) for op in OPS}


def schema_files() -> dict[str, bytes]:
    schemas = {f"{op.name}.schema.json": _vector_schema(op) for op in OPS.values()}
    schemas |= {"request.schema.json": _request_schema(), "reply.schema.json": _reply_schema()}
    return {
        name: json.dumps({"$schema": _DIALECT} | schema, indent=2, ensure_ascii=False).encode() + b"\n"
        for name, schema in schemas.items()
    }


def write_files(folder: Path, contents: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with atomic_output(folder / name) as file:
            file.write(content)


def _object(required: Sequence[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(required)}


def _input_schema(op: Op) -> dict[str, Any]:
    return {**record_of(op.inputs).schema, "additionalProperties": False}


def _vector_schema(op: Op) -> dict[str, Any]:
    vector = _object(
        ("id", "op", "reason", "strict", "input"),
        id={"type": "string"},
        op={"const": op.name},
        reason={"type": "string", "description": "Why the vector exists."},
        strict={"type": "boolean", "description": "Whether only --strict asks for it."},
        input=_input_schema(op),
        output=record_of(op.outputs).schema,
        error={"enum": list(get_args(Refusal)), "description": "The kind of error that is due."},
        certified={"type": "number", "description": "No entry of output is further than this from the true value."},
    )
    either = [{"required": ["output"]}, {"required": ["error"]}]
    return {"title": f"A test vector for {op.name}: {op.title}, {op.line}", **vector, "oneOf": either}


def _request_schema() -> dict[str, Any]:
    forms = [
        _object(("id", "op", "input"), op={"const": name}, input=_input_schema(op)) for name, op in ALL_OPS.items()
    ]
    return {"title": "A request", "oneOf": forms}


def _reply_schema() -> dict[str, Any]:
    output = {"anyOf": [record_of(op.outputs).schema for op in ALL_OPS.values()]}
    error = _object(("kind",), kind={"enum": list(ERROR_KINDS)}, message={"type": "string"})
    return {
        "title": "A reply",
        "oneOf": [_object(("id", "output"), output=output), _object(("id", "error"), error=error)],
    }
