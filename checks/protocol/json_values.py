"""Parsed JSON to the reference's own values, checked, as files and the protocol spell them.

The way back is `json_line`: arrays, ellipsoids and trajectories are written under the names read here.
"""

from collections.abc import Mapping
from typing import Any

from checks.protocol.json_arrays import (
    FEATURE_AXES,
    MATRIX_AXES,
    TABLE_AXES,
    VECTOR_AXES,
    as_array,
    as_integers,
    as_layered,
    as_list,
    as_number,
    as_numbers,
    as_record,
    described,
)
from checks.protocol.limits import require_moderate
from reference.arrays import Array
from reference.ellipsoid import Ellipsoid
from reference.errors import InvalidInput
from reference.layered_mdp import Shape, require_tables
from reference.limits import require_affordable
from reference.linear_mixture import shape_of_features
from reference.trajectory import Trajectory, require_trajectory

FORMAT_VERSION = 1


def require_format(record: Mapping[str, Any], expected: str) -> None:
    """Raise `InvalidInput` unless a file's `format` is the expected one, in a `version` that this release reads."""
    as_record(record, "the file", ("format", "version"))
    if record["format"] != expected:
        raise InvalidInput(f'format must be "{expected}", not {described(record["format"])}')
    require_version(as_number(record["version"], "version"))


def require_version(version: float) -> None:
    if version != FORMAT_VERSION:
        advice = ": it needs a later release of lsuob" if version > FORMAT_VERSION else ""
        raise InvalidInput(f"the file has version {version:g}, but this release reads version {FORMAT_VERSION}{advice}")


def as_features(value: Any) -> list[Array]:
    """Features whose layers fit each other and the limits."""
    features = as_layered(value, "features", FEATURE_AXES)
    require_affordable([phi.shape for phi in features])
    require_moderate("features", features)
    shape_of_features(features)
    return features


def as_tables(value: Any, name: str, shape: Shape) -> list[Array]:
    """One number for each state-action pair, as in a policy, a loss or an occupancy measure."""
    tables = as_layered(value, name, TABLE_AXES)
    require_tables(name, tables, shape)
    return tables


def as_ellipsoids(value: Any) -> list[Ellipsoid]:
    """Ellipsoids as they are written. `require_ellipsoids` says whether they are ellipsoids in ℝ^d."""
    return [_as_ellipsoid(entry, f"ellipsoids[{h}]") for h, entry in enumerate(as_list(value, "ellipsoids"))]


def as_trajectory(record: Any, shape: Shape) -> Trajectory:
    """The `states`, `actions` and `losses` of an object."""
    record = as_record(record, "the episode", ("states", "actions", "losses"))
    trajectory = Trajectory(
        as_integers(record["states"], "states"),
        as_integers(record["actions"], "actions"),
        as_numbers(record["losses"], "losses"),
    )
    require_trajectory(trajectory, shape)
    return trajectory


def _as_ellipsoid(value: Any, name: str) -> Ellipsoid:
    record = as_record(value, name, ("center", "gram", "radius"))
    return Ellipsoid(
        as_array(record["center"], f"{name}.center", VECTOR_AXES),
        as_array(record["gram"], f"{name}.gram", MATRIX_AXES),
        as_number(record["radius"], f"{name}.radius"),
    )
