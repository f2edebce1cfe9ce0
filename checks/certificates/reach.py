"""The checker for Comp-UOB: the backward recursion, run on a bound from above and a bound from below."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, nextafter
from typing import Self, TypeAlias

import numpy as np
from flint import arb, fmpq, fmpq_mat

from checks.certificates.exact import CertificateError, above, below, column_of, dot, rationals
from checks.certificates.rows import LayerRows
from reference.arrays import Array, Layered, Policy
from reference.transition_set import LARGEST, Sense
from reference.witness_types import LayerWitness

ReachWitnesses: TypeAlias = Callable[[int, int], Sequence[LayerWitness]]  # (h, s) ↦ the layers 0..h-1


@dataclass(frozen=True, eq=False)
class UpperOccupancyCertificate:
    """Each u(s,a) lies in its ball of `enclosures`, none is wider than `width`, and `u` is off by at most `error`."""

    u: Layered
    error: float
    width: float
    enclosures: Layered

    def require(self, tolerance: float | arb) -> Self:
        """Reject the witnesses unless every enclosure is narrower than `tolerance`."""
        if not all(2 * ball.rad() < tolerance for layer in self.enclosures for ball in layer.flat):
            raise CertificateError(f"the witnesses enclose u only to a width of {self.width:.3g}")
        return self


def enclose_reach(
    rows: Sequence[LayerRows],
    policy: Policy,
    layer: int,
    state: int,
    witnesses: Sequence[LayerWitness],
    sense: Sense = LARGEST,
) -> arb:
    """A ball around the largest, or the smallest, probability of visiting a state.

    The recursion is monotone in f, so the witnesses' members bound it from below and their multipliers from above.
    """
    low = high = column_of(sense * np.eye(len(policy[layer]))[state])
    for h in reversed(range(layer)):
        attained, ceilings = np.empty((2, *policy[h].shape), dtype=object)
        for pair, row in rows[h].items():
            witness = witnesses[h][pair]
            attained[pair] = dot(row.member(witness), low)
            ceilings[pair] = row.narrowed(witness.exclusions).ceiling(high, witness.multipliers)
        low, high = _averaged(policy[h], attained, below), _averaged(policy[h], ceilings, above)
    return sense * arb(low[0, 0]).union(arb(high[0, 0]))


def enclose_upper_occupancy(
    rows: Sequence[LayerRows], policy: Policy, witnesses: ReachWitnesses
) -> UpperOccupancyCertificate:
    """u(s,a) = π(a|s) max_P q^{P,π}(s), for every pair. `policy` must not be negative."""
    enclosures = [
        rationals(pi) * np.array([[enclose_reach(rows, policy, h, s, witnesses(h, s))] for s in range(len(pi))])
        for h, pi in enumerate(policy)
    ]
    balls = [ball for layer in enclosures for ball in layer.flat]
    return UpperOccupancyCertificate(
        u=[layer.astype(float) for layer in enclosures],
        error=nextafter(max(float(abs(ball - float(ball)).upper()) for ball in balls), inf),
        width=nextafter(max(2 * float(ball.rad()) for ball in balls), inf),
        enclosures=enclosures,
    )


def _averaged(policy: Array, action_values: Array, rounded: Callable[[fmpq], fmpq]) -> fmpq_mat:
    return fmpq_mat([[rounded(value)] for value in (rationals(policy) * action_values).sum(axis=1)])
