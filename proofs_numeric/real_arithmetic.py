"""Implications between polynomial inequalities over the reals, decided by z3."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import z3

Formula: TypeAlias = Any  # z3 has no type hints


def counterexample(assumptions: Iterable[Formula], conclusion: Formula) -> str | None:
    """Values that meet the assumptions and break the conclusion, or None if z3 proves that there are none."""
    fresh = z3.Context()  # in the shared one, the values that z3 finds depend on what it was asked before
    solver = z3.Solver(ctx=fresh)
    solver.add(z3.And(*assumptions, z3.Not(conclusion)).translate(fresh))
    answer = solver.check()
    if answer == z3.unknown:
        raise RuntimeError(f"z3 could not decide: {solver.reason_unknown()}")
    if answer == z3.unsat:
        return None
    model = solver.model()
    return ", ".join(sorted(f"{name} = {model[name]}" for name in model if name.arity() == 0))
