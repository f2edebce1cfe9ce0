"""How the regret of Algorithm 1 grows in K, and how it depends on η."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import exp

import numpy as np
from scipy.optimize import minimize_scalar

from proofs_numeric.chain.bounds import Bounds
from proofs_numeric.chain.run import Setting
from proofs_numeric.experiments.comparison import compare_learners
from proofs_numeric.experiments.power_law import Sweep
from proofs_numeric.parallel import Pool
from reference.arrays import Array
from reference.instances.adversaries import ADVERSARIES, fixed
from reference.instances.instance import Instance
from reference.parameters import Parameters, theorem1_parameters
from reference.variants.baselines import LEARNERS

MULTIPLES = (1 / 4, 1 / 2, 1, 2, 4, 8, 16)


def regret_growth(
    instance: Instance, adversary: str, lengths: Sequence[int], seeds: Sequence[int], pool: Pool
) -> Sweep:
    """R(K) for each K. Each has runs of its own, since Theorem 1's η depends on K."""
    settings = (Setting(instance, _tuned(instance, k), k, ADVERSARIES[adversary]) for k in lengths)
    return Sweep(adversary, lengths, _final_regrets(settings, seeds, pool))


def rate_sweep(instance: Instance, episodes: int, seeds: Sequence[int], pool: Pool) -> list[Sweep]:
    """With η = γ at multiples of Theorem 1's value: R(K) under fixed losses, and its bound without 1.5Λ."""
    bounds = [_scaled(instance, episodes, multiple) for multiple in MULTIPLES]
    settings = (Setting(instance, scaled.parameters, episodes, fixed) for scaled in bounds)
    return [
        Sweep("regret", MULTIPLES, _final_regrets(settings, seeds, pool)),
        Sweep("bound without 1.5Λ", MULTIPLES, np.array([[sum(scaled.terms(episodes, 0)) for scaled in bounds]])),
    ]


def best_multiple(instance: Instance, episodes: int) -> float:
    """The multiple of Theorem 1's η = γ that minimises the explicit bound. Λ does not depend on them."""
    best = minimize_scalar(lambda power: sum(_scaled(instance, episodes, exp(power)).terms(episodes, 0)))
    return exp(best.x)


def _tuned(instance: Instance, episodes: int) -> Parameters:
    return theorem1_parameters(instance.mdp.shape, episodes, instance.mdp.norm_bound)


def _scaled(instance: Instance, episodes: int, multiple: float) -> Bounds:
    given = _tuned(instance, episodes)
    parameters = replace(given, eta=multiple * given.eta, gamma=multiple * given.gamma)
    return Bounds(instance.mdp.shape, instance.mdp.dimension, parameters)


def _final_regrets(settings: Iterable[Setting], seeds: Sequence[int], pool: Pool) -> Array:
    learner = {"lsuob-reps": LEARNERS["lsuob-reps"]}
    return np.column_stack([compare_learners(setting, learner, seeds, pool)[0].regrets[:, -1] for setting in settings])
