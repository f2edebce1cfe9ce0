"""Exact regret along several runs of one learner, and its mean with a confidence interval."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from reference.arrays import Array

CONFIDENCE = 0.95
MOST_CHECKPOINTS = 100  # enough for a smooth plot


def checkpoints(episodes: int) -> list[int]:
    """Evenly spaced episodes at which to read the regret. The last is K."""
    count = min(episodes, MOST_CHECKPOINTS)
    return [episodes * step // count for step in range(1, count + 1)]


def mean_and_margin(samples: Array) -> tuple[Array, Array | None]:
    """The mean over the first axis, and the half-width of Student's interval for it. A single sample has none."""
    runs = len(samples)
    if runs == 1:
        return samples[0], None
    from scipy.special import stdtrit

    quantile = stdtrit(runs - 1, (1 + CONFIDENCE) / 2)
    return samples.mean(axis=0), np.asarray(quantile * samples.std(axis=0, ddof=1) / sqrt(runs))


@dataclass(frozen=True, eq=False)
class Curve:
    """`regrets[run, j]` is R(k) at k = `episodes[j]`, against the best policy in hindsight for those k episodes."""

    name: str
    episodes: list[int]
    regrets: Array

    def band(self) -> tuple[list[float], list[float]] | None:
        """The ends of the interval for the mean, at each checkpoint by itself."""
        mean, margin = mean_and_margin(self.regrets)
        return None if margin is None else ((mean - margin).tolist(), (mean + margin).tolist())

    def mean(self) -> list[float]:
        return list(self.regrets.mean(axis=0).tolist())
