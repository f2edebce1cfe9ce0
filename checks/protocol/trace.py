"""The records of a trace: a header, and one step for each episode. The `replay` op uses the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, log
from sys import float_info
from typing import Any

import numpy as np

from checks.protocol.json_arrays import as_integers, as_list, as_number, as_numbers, as_record, described
from checks.protocol.json_values import as_ellipsoids, as_features, as_tables, as_trajectory
from reference.algorithm import PAPER, Learner, Parts, Update
from reference.arrays import Array, Features, LogOccupancy, Occupancy, Policy
from reference.ellipsoid import Ellipsoid
from reference.errors import InvalidInput
from reference.layered_mdp import Shape
from reference.parameters import Parameters
from reference.readings import READINGS
from reference.trajectory import Trajectory

_LOG_UNDERFLOW = log(float_info.min)  # below this, a float64 loses digits and then becomes 0


@dataclass(frozen=True, eq=False)
class TraceHeader:
    """All that the learner is given before the first episode."""

    features: Features
    set: str
    parameters: Parameters

    def learner(self, parts: Parts = PAPER) -> Learner:
        """Algorithm 1 with this reading of Eq. (3), before its first episode."""
        return Learner(self.features, self.parameters, replace(parts, transition_set=READINGS[self.set]))

    def fields(self) -> dict[str, Any]:
        given = self.parameters
        numbers = {"B": given.norm_bound, "ridge": given.ridge, "delta": given.delta, "eta": given.eta}
        return {"features": self.features, "set": self.set, **numbers, "gamma": given.gamma}


@dataclass(frozen=True, eq=False)
class Step:
    """Episode k, and what an implementation computed in it."""

    trajectory: Trajectory
    imaginary: Sequence[int]
    u: Sequence[float]
    next_q: Occupancy
    policy: Policy | None = None
    ellipsoids: Sequence[Ellipsoid] | None = None
    next_log_q: LogOccupancy | None = None

    @classmethod
    def of(cls, trajectory: Trajectory, update: Update, *, full: bool = True) -> "Step":
        """The reference's own step. It has π_k and C_{k+1} if `full`, and ln q̂_{k+1} if q̂_{k+1} underflows."""
        log_q = update.after.log_q
        underflows = any(-inf < entry < _LOG_UNDERFLOW for layer in log_q for entry in layer.ravel().tolist())
        return cls(
            trajectory,
            update.imaginary,
            update.upper_bounds,
            [np.exp(layer) for layer in log_q],
            update.before.policy if full else None,
            update.ellipsoids if full else None,
            log_q if underflows else None,
        )

    def fields(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if value is not None and name != "trajectory"}
        return vars(self.trajectory) | own


def as_header(value: Any) -> TraceHeader:
    """A header from its fields, `features` onwards."""
    numbers = ("eta", "gamma", "B", "ridge", "delta")
    record = as_record(value, "the header", ("features", "set", *numbers))
    parameters = Parameters(*(as_number(record[name], name) for name in numbers))
    return TraceHeader(as_features(record["features"]), as_set_name(record["set"]), parameters)


def as_set_name(value: Any) -> str:
    if not isinstance(value, str) or value not in READINGS:
        raise InvalidInput(f"set must be one of {', '.join(READINGS)}, not {described(value)}")
    return value


def as_step(value: Any, shape: Shape, dimension: int) -> Step:
    """A step whose arrays have the right shapes. Whether their values are right is for the judge to say."""
    record = as_record(value, "the episode", ("imaginary", "u", "next_q"))
    trajectory = as_trajectory(record, shape)
    imaginary, u = as_integers(record["imaginary"], "imaginary"), as_numbers(record["u"], "u")
    _require_one_per_layer("imaginary", imaginary, shape)
    _require_one_per_layer("u", u, shape)
    policy, ellipsoids, log_q = record.get("policy"), record.get("ellipsoids"), record.get("next_log_q")
    return Step(
        trajectory,
        imaginary,
        u,
        as_tables(record["next_q"], "next_q", shape),
        None if policy is None else as_tables(policy, "policy", shape),
        None if ellipsoids is None else _as_shaped_ellipsoids(ellipsoids, shape, dimension),
        None if log_q is None else _as_logarithms(log_q, "next_log_q", shape),
    )


def _require_one_per_layer(name: str, entries: Sequence[object], shape: Shape) -> None:
    if len(entries) != shape.horizon:
        raise InvalidInput(f"{name} must have H = {shape.horizon} entries, not {len(entries)}")


def _as_shaped_ellipsoids(value: Any, shape: Shape, dimension: int) -> list[Ellipsoid]:
    ellipsoids = as_ellipsoids(value)
    _require_one_per_layer("ellipsoids", ellipsoids, shape)
    for h, ellipsoid in enumerate(ellipsoids):
        if ellipsoid.center.shape != (dimension,) or ellipsoid.gram.shape != (dimension, dimension):
            raise InvalidInput(f"ellipsoids[{h}] must have a center of d = {dimension} numbers and a gram of d × d")
    return ellipsoids


def _as_logarithms(value: Any, name: str, shape: Shape) -> list[Array]:
    """Tables in which null stands for ln 0, as JSON has no −∞."""
    lowest = -float_info.max
    filled = [
        [[lowest if entry is None else entry for entry in as_list(row, name)] for row in as_list(layer, name)]
        for layer in as_list(value, name)
    ]
    return [np.where(layer == lowest, -inf, layer) for layer in as_tables(filled, name, shape)]
