"""Newton's method on the projection's potentials v, with every row eliminated.

The policy is the one that v implies, and q is its occupancy measure. What is left to solve is that
q(s,a) = q̃(s,a) exp(v(s) − p·v) at each state. It is written in logarithms, so a tiny state counts like any other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq

from checks.certificates.polisher.barrier import Linearised, Point, column, flat, step_length
from checks.certificates.polisher.path import Advance
from reference.arrays import Vector

Place: TypeAlias = tuple[int, int, int]  # (h, s, a)
State: TypeAlias = tuple[int, int]  # (h, s)

# While no state's mass is off by more than this in its logarithm, the flows are close to linear.
BALANCED = 0.25
MOST_HALVINGS = 40


@dataclass(frozen=True, eq=False)
class Flows:
    """An iterate. `target` is ln q̃, and lists the rows that have mass, layer by layer."""

    target: Mapping[Place, fmpq]
    points: Mapping[Place, Point]
    potentials: Sequence[Vector]

    @cached_property
    def weights(self) -> dict[Place, arb]:
        """q̃(s,a) exp(v(s) − p·v)."""
        v = self.potentials
        return {
            (h, s, a): (v[h][s] + target - self.points[h, s, a].distribution @ v[h + 1]).exp().mid()
            for (h, s, a), target in self.target.items()
        }

    @cached_property
    def surplus(self) -> dict[State, arb]:
        """The mass that arrives at each state, over the sum of its weights."""
        totals: dict[State, arb] = {}
        for (h, s, _), weight in self.weights.items():
            totals[h, s] = weight + totals.get((h, s), 0)
        arriving = [np.full(len(layer), arb(h == 0)) for h, layer in enumerate(self.potentials)]
        surplus = {}
        for (h, s, a), weight in self.weights.items():
            surplus[h, s] = (arriving[h][s] / totals[h, s]).mid()
            arriving[h + 1] += self.points[h, s, a].distribution * (weight * surplus[h, s])
        return surplus

    @cached_property
    def residuals(self) -> dict[State, arb]:
        return {state: ratio.log().mid() for state, ratio in self.surplus.items()}

    @cached_property
    def imbalance(self) -> arb:
        return max(map(abs, self.residuals.values()))

    def mass(self, place: Place) -> arb:
        return (self.weights[place] * self.surplus[place[:2]]).mid()

    def advance(self, products: Mapping[Place, Vector]) -> Advance["Flows"]:
        """One damped step. `products` lists the rows that can move, with their aims for slack × multiplier."""
        rows = {
            place: Linearised(self.points[place], self.potentials[place[0] + 1], products[place]) for place in products
        }
        change = self._change_of_potentials(rows)
        steps = {place: row.step(change[place[0] + 1]) for place, row in rows.items()}
        length = step_length(max((step.urgency for step in steps.values()), default=arb(0)))
        for _ in range(MOST_HALVINGS):
            points = {**self.points, **{place: step.taken(length) for place, step in steps.items()}}
            potentials = [flat(column(v + length * dv)) for v, dv in zip(self.potentials, change, strict=True)]
            after = Flows(self.target, points, potentials)
            if after.imbalance < 1 or after.imbalance < self.imbalance:
                break
            length /= 2
        central = length == 1 and after.imbalance < BALANCED and all(points[r].is_central(products[r]) for r in rows)
        return Advance(after, float(length), central)

    def _change_of_potentials(self, rows: Mapping[Place, Linearised]) -> list[Vector]:
        """Solve δ(out − in) = 0 at each state, where δ ln q(s,a) = δv(s) − δ(p·v) − residual(s)."""
        first = np.cumsum([0, *map(len, self.potentials)])
        system = np.full((first[-1], first[-1] + 1), arb(0))
        for h, s, a in self.target:
            states = [first[h] + s, *range(first[h + 1], first[h + 2])]
            system[np.ix_(states, [*states, -1])] += self._row_terms((h, s, a), rows.get((h, s, a)))
        live = [first[h] + s for h, s in self.residuals]
        scaled = system[np.ix_(live, [*live, -1])] / np.array([[system[i, i].mid()] for i in live])
        change = np.full(first[-1], arb(0))
        change[live] = flat(arb_mat(scaled[:, :-1].tolist()).solve(column(-scaled[:, -1]), algorithm="approx"))
        return np.split(change, first[1:-1])

    def _row_terms(self, place: Place, row: Linearised | None) -> Vector:
        """One row's share of δ(out − in) at its state and successors: the coefficients of δv there, and a constant."""
        mass, costs = self.mass(place), self.potentials[place[0] + 1]
        incidence = np.array([arb(1), *-self.points[place].distribution])
        log_change = np.array([*incidence, -self.residuals[place[:2]]])
        if row is None:
            return np.outer(incidence * mass, log_change)
        basis = row.point.barrier.basis
        response = flat(basis * row.response).reshape(len(costs), -1)
        retreat = np.column_stack([response, flat(basis * -row.drift)])  # −δp
        log_change[1:] += costs @ retreat
        terms = np.outer(incidence * mass, log_change)
        terms[1:, 1:] += retreat * mass
        return terms
