"""How evidence becomes a verdict: proofs, relations that must hold in every trial, and failure rates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from proofs_numeric.outcome import Outcome, Verdict
from reference.violations import ROUNDING

CONFIDENCE = 0.999  # with which a failure rate is said to hold
FALSE_ALARM = 1e-9  # for one rate, so that a run of up to 1,000 of them wrongly refutes any with probability < 1e-6


@dataclass(frozen=True)
class Comparison:
    """The worst of some trials of one relation. It is small, so that a simulation can return it."""

    trials: int
    excess: float  # the most by which the relation fails, relative to max(1, |right|)
    ratio: float | None  # the largest left / right, where right is positive beyond rounding
    witness: str  # the trial with the largest excess


def at_most(left: ArrayLike, right: ArrayLike, where: str = "") -> Comparison:
    """Try left ≤ right, entry by entry. `where` names the instance or the episode, for a witness."""
    left, right = _trials(left, right)
    telling = right > ROUNDING
    ratio = float((left[telling] / right[telling]).max()) if telling.any() else None
    return _worst(left - right, left, right, ratio, where)


def equal(left: ArrayLike, right: ArrayLike, where: str = "") -> Comparison:
    """Try left = right, entry by entry."""
    left, right = _trials(left, right)
    return _worst(abs(left - right), left, right, None, where)


def combined(comparisons: Iterable[Comparison]) -> Comparison:
    """Many comparisons as one."""
    made = list(comparisons) or [Comparison(0, -np.inf, None, "")]
    worst = max(made, key=lambda comparison: comparison.excess)
    ratio = max((comparison.ratio for comparison in made if comparison.ratio is not None), default=None)
    return Comparison(sum(comparison.trials for comparison in made), worst.excess, ratio, worst.witness)


def in_every_trial(comparisons: Iterable[Comparison], detail: str, tolerance: float = ROUNDING) -> Outcome:
    """Refuted by one trial that fails by more than the tolerance, and inconclusive without any trial."""
    worst = combined(comparisons)
    if worst.trials == 0:
        return Outcome(Verdict.INCONCLUSIVE, f"No trial met the claim's conditions. {detail}", trials=0)
    if worst.excess > tolerance:
        return Outcome(Verdict.REFUTED, detail, worst.ratio, worst.trials, witness=worst.witness)
    return Outcome(Verdict.HOLDS, detail, worst.ratio, worst.trials)


def failure_rate(failures: int, trials: int, claimed: float, detail: str) -> Outcome:
    """Judge "fails with probability at most `claimed`" on independent trials, by Clopper–Pearson bounds.

    The trials may differ in their instance. A rate of 0.1 takes 66 trials that all pass, or 10 that all fail.
    """
    low = float(betaincinv(failures, trials - failures + 1, FALSE_ALARM)) if failures else 0.0
    high = float(betaincinv(failures + 1, trials - failures, CONFIDENCE)) if failures < trials else 1.0
    verdict = Verdict.REFUTED if low > claimed else Verdict.HOLDS if high <= claimed else Verdict.INCONCLUSIVE
    return Outcome(
        verdict,
        detail,
        tightness=failures / trials / claimed if trials else None,
        trials=trials,
        witness=f"{failures} failures in {trials} trials: the rate exceeds {low:.3g}" if low > claimed else None,
        figures={"failures": failures, "claimed rate": claimed, f"rate is below ({CONFIDENCE:.1%} confidence)": high},
    )


def proved_unless(counterexample: str | None, scope: str) -> Outcome:
    """The verdict of a decision procedure, which has found a counterexample or shown that there is none."""
    if counterexample is None:
        return Outcome(Verdict.PROVED, scope)
    return Outcome(Verdict.REFUTED, scope, witness=counterexample)


def _trials(left: ArrayLike, right: ArrayLike) -> tuple[np.ndarray, ...]:
    sides = np.broadcast_arrays(np.array(left, dtype=float, ndmin=1), np.array(right, dtype=float, ndmin=1))
    if not all(np.isfinite(side).all() for side in sides):  # or a broken control would pass for a refuted one
        raise FloatingPointError("a side of a comparison is not finite")
    return sides


def _worst(gaps: np.ndarray, left: np.ndarray, right: np.ndarray, ratio: float | None, where: str) -> Comparison:
    if gaps.size == 0:
        return combined([])
    excess = gaps / np.maximum(1, abs(right))
    index = np.unravel_index(excess.argmax(), excess.shape)
    entry = f"entry {', '.join(map(str, index))}" if gaps.size > 1 else ""
    sides = f"left side {left[index]:.10g}, right side {right[index]:.10g}"
    return Comparison(gaps.size, float(excess[index]), ratio, ", ".join(filter(None, (where, entry, sides))))
