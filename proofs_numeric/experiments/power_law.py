"""How a measured quantity grows: its exponent, fitted seed by seed, with a confidence interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from proofs_numeric.experiments.comparison import Estimate
from proofs_numeric.experiments.regret_curves import Curve
from proofs_numeric.outcome import Series
from reference.arrays import Array


@dataclass(frozen=True, eq=False)
class Sweep:
    """`values[seed, j]` was measured at `sizes[j]`."""

    name: str
    sizes: Sequence[float]
    values: Array

    def means(self) -> list[Estimate]:
        return [Estimate.of(column) for column in self.values.T]

    def exponent(self) -> Estimate | None:
        """The least-squares slope of ln value against ln size. There is none unless all values are positive."""
        if (self.values <= 0).any():
            return None
        return Estimate.of(np.polyfit(np.log(self.sizes), np.log(self.values).T, 1)[0])

    def series(self, unit: float = 1) -> Series:
        """The means with their band, against the size in multiples of `unit`."""
        curve = Curve(self.name, [], self.values)
        return Series(self.name, [size / unit for size in self.sizes], curve.mean(), band=curve.band())
