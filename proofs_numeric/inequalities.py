"""Proves inequalities over the reals: algebraic ones with z3, and those with exp or ln by sympy's calculus."""

from collections.abc import Sequence

import sympy

from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.real_arithmetic import Formula, counterexample
from proofs_numeric.verdicts import proved_unless
from reference.arrays import Number

MOST_DERIVATIVES = 3
WITNESS_GRID = 16  # a false inequality is looked for at this many points


def z3_proof(premises: Sequence[Formula], conclusion: Formula, scope: str) -> Outcome:
    """Proved if no real values meet the premises and break the conclusion."""
    return proved_unless(counterexample(premises, conclusion), scope)


def calculus_proof(f: Number, x: Number, scope: str, end: int | None = None) -> Outcome:
    """Whether f(x) ≥ 0 from 0 to `end`, or for all x ≥ 0. The symbol `x` must be declared non-negative."""
    if _rises_from_zero(f, x, MOST_DERIVATIVES) or (end is not None and _arches(f, x, end)):
        return proved_unless(None, scope)
    for step in range(WITNESS_GRID + 1):
        point = sympy.Rational(step, WITNESS_GRID) * (end or 1)
        if (value := f.subs(x, point)).is_negative:
            return proved_unless(f"at {x} = {point} the inequality fails by {-float(value):.3g}", scope)
    return Outcome(
        Verdict.INCONCLUSIVE, "The signs of the derivatives settle nothing, and no counterexample turned up."
    )


def _rises_from_zero(f: Number, x: Number, derivatives: int) -> bool:
    """f ≥ 0 if its factors show it, or if f(0) ≥ 0 and f' ≥ 0."""
    if sympy.factor(f).is_nonnegative:
        return True
    return derivatives > 0 and _nonnegative_at(f, x, 0) and _rises_from_zero(f.diff(x), x, derivatives - 1)


def _arches(f: Number, x: Number, end: int) -> bool:
    """A concave f is at least the smaller of its values at the ends."""
    return _nonnegative_at(f, x, 0) and _nonnegative_at(f, x, end) and _rises_from_zero(-f.diff(x, 2), x, 0)


def _nonnegative_at(f: Number, x: Number, point: int) -> bool:
    return bool(sympy.simplify(f.subs(x, point)).is_nonnegative)
