"""The confidence set of UOB-REPS (Jin et al., 2020), which counts transitions and ignores the features."""

from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np

from reference.arrays import Layered
from reference.layered_mdp import Shape
from reference.rowwise_sets import BoxSet
from reference.trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Counts:
    """N(s,a,s') as [h][s, a, s']: how often each transition was seen."""

    shape: Shape
    transitions: Layered

    @classmethod
    def without_data(cls, shape: Shape) -> "Counts":
        sizes = [(states, shape.actions, successors) for states, successors in pairwise(shape.layers)]
        return cls(shape, [np.zeros(size, dtype=int) for size in sizes])

    def after(self, trajectory: Trajectory) -> "Counts":
        """The counts one episode later."""
        transitions = [layer.copy() for layer in self.transitions]
        for h, (s, a) in enumerate(trajectory.pairs):
            transitions[h][s, a, trajectory.states[h + 1]] += 1
        return Counts(self.shape, transitions)

    def doubled_since(self, earlier: "Counts") -> bool:
        """Whether N(s,a) ≥ max(1, 2 N_earlier(s,a)) for some pair, which is when UOB-REPS renews its set."""
        return any(
            (now.sum(axis=2) >= np.maximum(1, 2 * then.sum(axis=2))).any()
            for now, then in zip(self.transitions, earlier.transitions, strict=True)
        )


def bernstein_box(counts: Counts, episodes: int, delta: float) -> BoxSet:
    """|P − p̄| ≤ 2√(p̄L/m) + 14L/(3m), with p̄ the observed frequency, L = ln(KSA/δ) and m = max(1, N(s,a) − 1)."""
    log_term = log(episodes * counts.shape.states * counts.shape.actions / delta)
    lower, upper = [], []
    for seen in counts.transitions:
        visits = seen.sum(axis=2, keepdims=True)
        frequency = seen / np.maximum(1, visits)
        rate = log_term / np.maximum(1, visits - 1)
        half_width = 2 * np.sqrt(frequency * rate) + 14 * rate / 3
        lower.append(frequency - half_width)
        upper.append(frequency + half_width)
    return BoxSet(lower, upper)
