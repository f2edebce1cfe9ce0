"""The distributions in a box, in rationals. Irrational bounds are rounded inwards to the working precision."""

import numpy as np
from flint import fmpq

from checks.certificates.exact import array_of, rationals, root_below
from checks.certificates.polisher.charts import Chart, Face
from checks.certificates.rows import BoxRow
from reference.arrays import Vector
from reference.solvers.boxes import best_rows
from reference.solvers.multipliers import box_exclusions, box_multipliers
from reference.witness_types import RowWitness


class PresolvedBox:
    def __init__(self, row: BoxRow) -> None:
        widths = np.array([root_below(square) for square in row.squared_widths])
        center = array_of(row.center)[:, 0]
        lower, upper = center - widths, center + widths
        allowed = np.isin(np.arange(len(widths)), row.support)
        self.row = row
        self.exclusions: list[Vector] = []
        for y in box_exclusions(lower, upper, allowed):
            if (narrowed := self.row.narrowed([y])).support != self.row.support:
                self.row = narrowed
                self.exclusions.append(y)
        self.lower, self.upper = lower * (lower > 0), upper * allowed

    def chart(self) -> Chart:
        """The coordinates move mass from the last free entry to each of the others."""
        room, missing = self.upper - self.lower, 1 - self.lower.sum()
        share = missing / room.sum() if missing else fmpq(0)
        free = np.flatnonzero(room > 0).tolist() if 0 < share < 1 else []
        units = np.eye(len(room), dtype=int)
        basis = rationals(units[:, free[:-1]] - units[:, free[-1:]])
        faces = [face for j in free for face in (Face(j, 1, self.lower[j]), Face(j, -1, self.upper[j]))]
        return Chart(self.lower + share * room, basis, rationals(np.zeros(basis.shape[1])), faces)

    def theta(self, distribution: Vector) -> None:
        return None

    def maximise(self, values: Vector, tolerance: fmpq) -> RowWitness:
        multipliers = box_multipliers(self.lower, self.upper, values)
        return RowWitness(best_rows(self.lower, self.upper, values), None, multipliers, self.exclusions)
