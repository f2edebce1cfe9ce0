"""The instance on which Lemma 1 is easiest to break: one step, in which each action tosses a fair coin of its own."""

from dataclasses import replace
from math import sqrt

import numpy as np

from proofs_numeric.claim import Check
from reference.instances.instance import Instance
from reference.linear_mixture import LinearMixtureMDP


def fair_coins(count: int = 1, scale: float = 1) -> LinearMixtureMDP:
    """Layers (1,2,1), d = A = `count` and B = `scale`·√d. Action a reveals coordinate a of θ* and nothing else."""
    toss = np.repeat(np.eye(count)[None, :, None, :], 2, axis=2) / (2 * scale)
    finish = np.full((2, count, 1, count), 1 / (count * scale))
    return LinearMixtureMDP([toss, finish], [np.full(count, float(scale))] * 2, scale * sqrt(count))


def on_coins(check: Check, count: int = 1) -> Check:
    """The same check, on fair coins in place of random MDPs."""
    return lambda context: check(replace(context, instance=Instance(fair_coins(count))))
