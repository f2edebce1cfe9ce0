"""Instance files and loss files, as JSON or as `.npz`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from checks.protocol.instance_draft import InstanceDraft
from checks.protocol.json_arrays import (
    FEATURE_AXES,
    TABLE_AXES,
    VECTOR_AXES,
    as_layered,
    as_list,
    as_number,
    as_record,
    described,
)
from checks.protocol.json_text import json_line, naming, read_json
from checks.protocol.json_values import FORMAT_VERSION, require_format, require_version
from checks.protocol.limits import MOST_JSON_BYTES, MOST_LOSS_TABLES
from checks.protocol.npz_arrays import is_npz, layer_names, numbers_of, read_npz
from checks.protocol.output_files import atomic_output
from reference.arrays import Array, Loss
from reference.errors import InvalidInput
from reference.instances.instance import Instance
from reference.limits import require_at_most

INSTANCE_FORMAT = "lsuob-instance"
LOSSES_FORMAT = "lsuob-losses"


def read_instance(path: Path | str) -> Instance:
    """The instance in a file, with its rounding undone."""
    draft = read_draft(Path(path))
    with naming(path):
        return draft.instance()


def read_draft(path: Path) -> InstanceDraft:
    """The instance in a file, whether it meets Definition 1 or not."""
    with naming(path):
        return _npz_draft(path) if is_npz(path) else _json_draft(path)


def with_losses(instance: Instance, path: Path) -> Instance:
    """The instance, with the losses of a loss file in place of its own."""
    with naming(path):
        if is_npz(path):
            losses = _npz_losses(_read_arrays(path, r"losses_\d+"))
        else:
            losses = _json_losses(_read_record(path, LOSSES_FORMAT, "losses")["losses"])
        if not losses:
            raise InvalidInput("the file holds no losses")
        return replace(InstanceDraft.of(instance), losses=losses).instance()


def write_instance(instance: Instance, path: Path | str) -> None:
    """Save an instance: as `.npz` if the name ends so, and otherwise as JSON."""
    path, draft = Path(path), InstanceDraft.of(instance)  # what is too large to read again is refused here
    with atomic_output(path) as file:
        if is_npz(path):
            np.savez_compressed(file, **_npz_fields(draft))
        else:
            text = json_line(_json_fields(draft))
            require_at_most("as JSON rather than .npz, the instance", len(text), MOST_JSON_BYTES, "bytes")
            file.write(text)


def _read_record(path: Path, format_name: str, *required: str) -> Mapping[str, Any]:
    record = as_record(read_json(path), "the file")
    require_format(record, format_name)
    return as_record(record, "the file", required)


def _json_draft(path: Path) -> InstanceDraft:
    record = _read_record(path, INSTANCE_FORMAT, "features", "theta")
    return InstanceDraft(
        as_layered(record["features"], "features", FEATURE_AXES),
        as_layered(record["theta"], "theta", VECTOR_AXES),
        as_number(record["B"], "B") if "B" in record else None,
        _json_losses(record.get("losses", [])),
        _names(record["state_names"]) if "state_names" in record else None,
    )


def _json_losses(value: Any) -> list[Loss]:
    return [as_layered(loss, f"losses[{k}]", TABLE_AXES) for k, loss in enumerate(as_list(value, "losses"))]


def _names(value: Any) -> list[list[str]]:
    layers = [as_list(layer, f"state_names[{h}]") for h, layer in enumerate(as_list(value, "state_names"))]
    for h, layer in enumerate(layers):
        for s, name in enumerate(layer):
            if type(name) not in (str, int):
                raise InvalidInput(f"state_names[{h}][{s}] must be a string, not {described(name)}")
    return [[str(name).encode(errors="replace").decode() for name in layer] for layer in layers]


def _json_fields(draft: InstanceDraft) -> dict[str, Any]:
    optional = {"losses": draft.losses, "state_names": draft.state_names}
    return {
        "format": INSTANCE_FORMAT,
        "version": FORMAT_VERSION,
        "features": [phi.astype(float) for phi in draft.features],
        "theta": np.array(draft.theta, dtype=float),
        "B": float(draft.norm_bound),
    } | {name: value for name, value in optional.items() if value}


def _read_arrays(path: Path, wanted: str) -> dict[str, Array]:
    arrays = read_npz(path, f"version|{wanted}")
    if "version" in arrays:
        require_version(float(numbers_of(arrays, "version", "")))
    return arrays


def _npz_draft(path: Path) -> InstanceDraft:
    arrays = _read_arrays(path, r"(features|losses|state_names)_\d+|theta|B")
    names = [arrays[name].tolist() for name in layer_names(arrays, "state_names")]
    return InstanceDraft(
        [numbers_of(arrays, name, "[s][a][s'][i]") for name in layer_names(arrays, "features") or ["features_0"]],
        list(numbers_of(arrays, "theta", "[h][i]")),
        float(numbers_of(arrays, "B", "")) if "B" in arrays else None,
        _npz_losses(arrays),
        _names(names) if names else None,
    )


def _npz_losses(arrays: Mapping[str, Array]) -> Sequence[Loss]:
    layers = [numbers_of(arrays, name, "[k][s][a]") for name in layer_names(arrays, "losses")]
    require_at_most("losses", sum(map(len, layers)), MOST_LOSS_TABLES, "layers of episodes (K·H)")
    for h, layer in enumerate(layers):
        if len(layer) != len(layers[0]):
            raise InvalidInput(f"losses_{h} has {len(layer)} episodes, but losses_0 has {len(layers[0])}")
    return list(zip(*layers, strict=True))


def _npz_fields(draft: InstanceDraft) -> dict[str, Any]:
    arrays = {"version": FORMAT_VERSION, "theta": np.array(draft.theta, dtype=float), "B": float(draft.norm_bound)}
    for prefix, layers, dtype in (
        ("features", draft.features, float),
        ("losses", zip(*draft.losses, strict=True), float),
        ("state_names", draft.state_names or (), str),
    ):
        arrays |= {f"{prefix}_{h}": np.asarray(layer, dtype=dtype) for h, layer in enumerate(layers)}
    return arrays
