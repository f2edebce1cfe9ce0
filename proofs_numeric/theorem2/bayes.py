"""The least regret that any learner can average on one bandit of the family, by exact dynamic programming."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import lcm

from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.theorem2.inequalities import ARM_REGRET, SIGN_REGRET
from proofs_numeric.verdicts import proved_unless
from reference.instances.hard_family import HardFamily

Weights = tuple[int, ...]


def bayes_regret(
    chances: Sequence[Sequence[Fraction]], episodes: int, canonical: Callable[[Iterable[int]], Weights] = tuple
) -> Fraction:
    """The least expected regret of a Bernoulli bandit that pays with `chances[arm][world]`, all worlds equally likely.

    A state is the likelihood of the history in each world, scaled to an integer. `canonical` merges symmetric states.
    """
    scale = lcm(*(chance.denominator for arm in chances for chance in arm))
    wins = [[int(chance * scale) for chance in arm] for arm in chances]
    best = [max(world) for world in zip(*wins, strict=True)]

    @cache
    def to_go(weights: Weights, left: int) -> int:
        """The regret of the episodes that are left, times the weights' sum and scale^left."""
        return min(after_pulling(arm, weights, left) for arm in wins) if left else 0

    def after_pulling(arm: Sequence[int], weights: Weights, left: int) -> int:
        now: int = sum(w * (top - win) for w, top, win in zip(weights, best, arm, strict=True)) * scale ** (left - 1)
        won = canonical(w * win for w, win in zip(weights, arm, strict=True))
        lost = canonical(w * (scale - win) for w, win in zip(weights, arm, strict=True))
        return now + to_go(won, left - 1) + to_go(lost, left - 1)

    return Fraction(to_go((1,) * len(best), episodes), len(best) * scale**episodes)


def check_linear_bandit(context: Context, shrink: int = 1) -> Outcome:
    """`shrink` divides the gap. Each K is a square, so that Δ is rational."""
    quick = [(1, 4), (1, 16), (1, 64), (2, 9)]
    constants = {}
    for signs, episodes in context.pick(quick, [*quick, (1, 144), (2, 16), (2, 25)]):
        family = HardFamily(8, 2, 2**signs, signs + 1, episodes)
        gap, agreements = _rational(family.sign_gap) / shrink, family.action_signs @ family.action_signs.T
        least = bayes_regret([[Fraction(1, 2) + gap * x for x in arm] for arm in agreements.tolist()], episodes)
        constants[f"d = {signs + 1}, K = {episodes}"] = least**2 / (signs**2 * episodes)
    return _verdict(constants, Fraction(SIGN_REGRET), "(d − 1)√K")


def check_armed_bandit(context: Context, shrink: int = 1) -> Outcome:
    """`shrink` divides the gap. Each K/(nA) is a square, so that ε is rational."""
    quick = [(2, 2, 4), (2, 2, 9), (2, 3, 6), (3, 3, 9)]
    constants = {}
    for width, actions, episodes in context.pick(quick, [*quick, (2, 2, 16), (3, 4, 12)]):
        family = HardFamily(8, width, actions, 2, episodes)
        gap, arms = _rational(family.arm_gap) / shrink, range(family.arms)
        chances = [[Fraction(1, 2) + gap * (arm == hidden) for hidden in arms] for arm in arms]
        least = bayes_regret(chances, episodes, lambda weights: tuple(sorted(weights)))
        constants[f"nA = {family.arms}, K = {episodes}"] = least**2 / (family.arms * episodes)
    return _verdict(constants, Fraction(ARM_REGRET), "√(nAK)")


def _rational(gap: float) -> Fraction:
    """The fraction that a gap of these small families was rounded from."""
    return Fraction(gap).limit_denominator(1000)


def _verdict(squared_constants: dict[str, Fraction], claimed: Fraction, unit: str) -> Outcome:
    """Compare squares, which keeps the roots out of it."""
    constants = {case: float(square) ** 0.5 for case, square in squared_constants.items()}
    worst = min(squared_constants, key=squared_constants.__getitem__)
    holds = squared_constants[worst] >= claimed**2
    outcome = proved_unless(
        None if holds else f"{worst}: the best learner's regret is {constants[worst]:.4f} {unit}",
        f"For every learner, at {'; '.join(constants)}. The figures are the best learner's regret over {unit}.",
    )
    return replace(outcome, tightness=float(claimed) / constants[worst], figures=constants)
