"""Assemble the polisher's answers into the witnesses that the checker reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import TypeAlias, cast

import numpy as np
from flint import fmpq

from checks.certificates.exact import below, rationals
from checks.certificates.polisher.barrier import Barrier, flat
from checks.certificates.polisher.boxes import PresolvedBox
from checks.certificates.polisher.charts import Presolved
from checks.certificates.polisher.ellipsoids import PresolvedEllipsoid
from checks.certificates.polisher.flows import Place
from checks.certificates.polisher.projection import polish
from checks.certificates.projection import LogTarget, usable_rows
from checks.certificates.rows import BoxRow, EllipsoidRow, LayerRows, Row
from reference.arrays import Array, Policy, Vector
from reference.errors import EmptyConfidenceSet, InvalidInput
from reference.transition_set import Projection
from reference.upper_occupancy import comp_uob
from reference.witness_types import LayerWitness, Pair, ProjectionWitness, RowWitness

PresolvedLayer: TypeAlias = Mapping[Pair, Presolved]


def presolve_all(rows: Sequence[LayerRows]) -> list[PresolvedLayer]:
    """Raises `EmptyConfidenceSet` at the first row that the checker finds proved empty."""
    layers: list[PresolvedLayer] = [{pair: _presolve(row) for pair, row in layer.items()} for layer in rows]
    for h, layer in enumerate(layers):
        for pair, presolved in layer.items():
            if not rows[h][pair].narrowed(presolved.exclusions).support:
                raise EmptyConfidenceSet(h, *pair)
    return layers


def reach_witnesses(
    layers: Sequence[PresolvedLayer], policy: Policy, tolerance: fmpq, layer: int, state: int
) -> list[LayerWitness]:
    """Comp-UOB, with each row solved to within `tolerance`."""
    witnesses: list[LayerWitness] = []

    def best_rows(h: int, reach: Vector) -> Array:
        values = _shortened(reach)
        witnesses.insert(0, {pair: row.maximise(values, tolerance) for pair, row in layers[h].items()})
        best = [_shortened(witness.distribution) for witness in witnesses[0].values()]
        return np.reshape(best, (*policy[h].shape, -1))

    comp_uob([rationals(pi) for pi in policy], layer, state, best_rows)
    return witnesses


def projection_witness(
    rows: Sequence[LayerRows], target: LogTarget, start: Projection, depth: int, goal: int
) -> ProjectionWitness:
    """Polish `start` until the duality gap is about 2^−`goal`."""
    whole = presolve_all(rows)
    layers = [dict(layer) for layer in whole]

    def narrowed(h: int, pair: Pair, row: Row) -> Row:
        if row.support != rows[h][pair].support:
            layers[h][pair] = _presolve(row)
        return row.narrowed(layers[h][pair].exclusions)

    usable = usable_rows(rows, target, narrowed)
    if not usable[0]:
        raise InvalidInput("it is proved that every member of the confidence set puts mass on a pair where q is 0")
    live: dict[Place, fmpq] = {(h, *pair): target[h][pair] for h, layer in enumerate(usable) for pair in layer}
    barriers = {(h, s, a): Barrier(layers[h][s, a].chart()) for h, s, a in live}
    flows = polish(barriers, live, start, depth, goal)

    potentials = [_shortened(layer) for layer in flows.potentials]
    log_q = [np.full(layer.shape, -inf, dtype=object) for layer in start.log_q]
    witnesses = [
        {pair: _idle_witness(row, layers[h][pair].exclusions) for pair, row in layer.items() if pair not in usable[h]}
        for h, layer in enumerate(whole)
    ]
    for (h, s, a), point in flows.points.items():
        row, x = layers[h][s, a], np.array([entry.fmpq() for entry in flat(point.x)], dtype=object)
        distribution = point.barrier.chart.distribution(x)
        multipliers = row.maximise(-potentials[h + 1], fmpq(2) ** -goal).multipliers
        witnesses[h][s, a] = RowWitness(distribution, row.theta(distribution), multipliers, row.exclusions)
        log_q[h][s, a] = below(flows.mass((h, s, a)).log())
    return ProjectionWitness(log_q, potentials, witnesses)


def _presolve(row: Row) -> Presolved:
    if isinstance(row, BoxRow):
        return PresolvedBox(row)
    return PresolvedEllipsoid(cast(EllipsoidRow, row))


def _idle_witness(presolved: Presolved, exclusions: Sequence[Vector]) -> RowWitness:
    """For a row without mass, any member will do."""
    values = rationals(np.zeros(presolved.row.center.nrows()))
    return replace(presolved.maximise(values, fmpq(1)), exclusions=exclusions)


def _shortened(numbers: Vector) -> Vector:
    """Rounded to the working precision, since exact rationals grow with every operation."""
    return np.array([below(number) for number in numbers])
