"""The checker for the mirror step: a feasible point, a dual bound, and what the gap between them implies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self, TypeAlias

import numpy as np
from flint import arb, fmpq

from checks.certificates.exact import CertificateError, column_of
from checks.certificates.programs import finite_entries
from checks.certificates.rows import LayerRows, Row
from reference.arrays import Layered
from reference.witness_types import LayerWitness, Pair, ProjectionWitness

LogTarget: TypeAlias = Sequence[dict[Pair, fmpq]]  # ln q̃, for the pairs where q̃ is not 0
Masses: TypeAlias = Sequence[dict[Pair, arb]]  # q, for the pairs where it is not 0


@dataclass(frozen=True, eq=False)
class StepCertificate:
    """How far the claimed ln q, rounded here to `log_q`, is from the true minimiser q*.

    `distance` bounds Σ|q − q*|, and `log_error` bounds |ln q − ln q*| wherever q > 0. `enclosures` holds ln q*:
    −∞ where q* is proved to be 0, and the whole line where q = 0 but only q* ≤ `gap` is proved.
    """

    log_q: Layered
    q: Layered
    gap: arb
    distance: arb
    log_error: arb
    enclosures: Layered

    def require(self, tolerance: float | arb) -> Self:
        """Reject the witness unless Σ|q − q*| is below `tolerance`."""
        if not self.distance < tolerance:
            raise CertificateError(f"the witness puts q only within {float(self.distance):.3g} of the minimiser")
        return self


def certify_projection(rows: Sequence[LayerRows], target: LogTarget, witness: ProjectionWitness) -> StepCertificate:
    """By convexity, a feasible q has D_F(q, q*) ≤ D_F(q, q̃) − D_F(q*, q̃), which is at most the duality gap."""
    claimed = [finite_entries(layer) for layer in witness.log_q]
    usable = usable_rows(rows, target, lambda h, pair, row: row.narrowed(witness.rows[h][pair].exclusions))
    feasible = _occupancy(rows, usable, claimed, witness.rows)
    gap = abs(_objective(feasible, target) - _dual_bound(usable, target, witness)).upper()

    distance = (2 * len(rows) * gap).sqrt()  # Pinsker's inequality in each layer, then Cauchy–Schwarz
    log_errors = []
    q = [np.zeros(layer.shape) for layer in witness.log_q]
    enclosures = [np.full(layer.shape, arb.neg_inf()) for layer in witness.log_q]
    for h, layer in enumerate(usable):
        for pair in layer:
            enclosures[h][pair] = arb(0, arb.pos_inf())
        for pair, log_mass in claimed[h].items():
            mass, claimed_mass = feasible[h][pair], arb(log_mass).exp()
            # With r = ln(q*/q), this one term of D_F is q(eʳ − 1 − r) ≥ q r²/(2 + |r|), and it is at most the gap.
            enclosures[h][pair] = mass.log() + arb(0, (gap / mass + (2 * gap / mass).sqrt()).upper())
            log_errors.append(abs(enclosures[h][pair] - log_mass))
            distance += abs(claimed_mass - mass)
            q[h][pair] = float(claimed_mass)
    log_q = [layer.astype(float) for layer in witness.log_q]
    return StepCertificate(log_q, q, gap, distance.upper(), reduce(arb.max, log_errors).upper(), enclosures)


def usable_rows(
    rows: Sequence[LayerRows], target: LogTarget, narrowed: Callable[[int, Pair, Row], Row]
) -> list[LayerRows]:
    """The rows, cut down to where a q with D_F(q, q̃) < ∞ may have mass. If no row is left, there is no such q."""
    usable: list[LayerRows] = []
    dead_ends: set[int] = set()
    for h in reversed(range(len(rows))):
        kept = {pair: narrowed(h, pair, rows[h][pair].avoiding(dead_ends)) for pair in target[h]}
        usable.insert(0, {pair: row for pair, row in kept.items() if row.support})
        dead_ends = {s for s, _ in rows[h]} - {s for s, _ in usable[0]}
    reached = {0}
    for h, layer in enumerate(usable):
        usable[h] = {(s, a): row for (s, a), row in layer.items() if s in reached}
        reached = {j for row in usable[h].values() for j in row.support}
    return usable


def _occupancy(
    rows: Sequence[LayerRows], usable: Sequence[LayerRows], claimed: LogTarget, witnesses: Sequence[LayerWitness]
) -> Masses:
    """q^{P,π} for the witnesses' kernel and the policy that the claim induces. It is feasible by construction."""
    masses = []
    arriving = {0: arb(1)}
    for h, layer in enumerate(rows):
        weights = {pair: arb(log_mass).exp() for pair, log_mass in claimed[h].items()}
        if {s for s, _ in weights} != set(arriving) or not set(weights) <= set(usable[h]):
            raise CertificateError(f"layer {h}: q must be positive on the states reached, and 0 where it has to be")
        totals = {s: sum(weight for pair, weight in weights.items() if pair[0] == s) for s in arriving}
        masses.append({(s, a): arriving[s] * weight / totals[s] for (s, a), weight in weights.items()})
        arriving = {}
        for pair, row in layer.items():
            for j, probability in enumerate(row.member(witnesses[h][pair]).entries()):
                if pair in weights and probability > 0:
                    arriving[j] = arriving.get(j, 0) + masses[h][pair] * probability
    return masses


def _objective(masses: Masses, target: LogTarget) -> arb:
    """D_F(q, q̃) − Σq̃."""
    terms = (mass * (mass.log() - target[h][pair] - 1) for h, q in enumerate(masses) for pair, mass in q.items())
    return sum(terms, arb(0))


def _dual_bound(usable: Sequence[LayerRows], target: LogTarget, witness: ProjectionWitness) -> arb:
    """Weak duality: D_F(q, q̃) − Σq̃ ≥ v(s_0) − v(s_H) − Σ q̃(s,a) exp(v(s) + max_p p·(−v)), whatever v is."""
    potentials = [column_of(layer) for layer in witness.potentials]
    bound = arb(potentials[0][0, 0] - potentials[-1][0, 0])
    for h, layer in enumerate(usable):
        for (s, a), row in layer.items():
            ceiling = row.ceiling(-potentials[h + 1], witness.rows[h][s, a].multipliers)
            bound -= arb(target[h][s, a] + potentials[h][s, 0] + ceiling).exp()
    return bound
