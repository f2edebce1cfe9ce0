"""Several learners on one instance, each with the same seeds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from proofs_numeric.chain.run import Setting
from proofs_numeric.experiments.regret_curves import Curve, checkpoints, mean_and_margin
from proofs_numeric.parallel import Pool
from reference.arrays import Array
from reference.errors import EmptyConfidenceSet, LsuobError, SolverFailure
from reference.instances.adversaries import seeded_run
from reference.regret import RegretLedger
from reference.variants.baselines import PlayerFactory


@dataclass(frozen=True)
class Estimate:
    """A mean over the seeds, and the half-width of its confidence interval if there are several."""

    mean: float
    margin: float | None

    @classmethod
    def of(cls, samples: Array) -> "Estimate":
        mean, margin = mean_and_margin(samples)
        return cls(float(mean), None if margin is None else float(margin))

    def __str__(self) -> str:
        return f"{self.mean:,.1f}" + ("" if self.margin is None else f" ± {self.margin:,.1f}")


def compare_learners(
    setting: Setting,
    learners: Mapping[str, PlayerFactory],
    seeds: Sequence[int],
    pool: Pool,
    advance: Callable[[int], None] = lambda runs: None,
) -> list[Curve]:
    """Each learner's exact regret under each seed. `advance` is told of every run that ends."""
    runs = []
    for regrets in pool.map(partial(_regrets, setting), product(learners.items(), seeds)):
        runs.append(regrets)
        advance(1)
    by_learner = np.reshape(runs, (len(learners), len(seeds), -1))
    return [Curve(name, checkpoints(setting.episodes), rows) for name, rows in zip(learners, by_learner, strict=True)]


def final_regret(curve: Curve) -> Estimate:
    return Estimate.of(curve.regrets[:, -1])


def final_difference(curve: Curve, other: Curve) -> Estimate:
    """R(K) of `curve` less that of `other`, seed by seed, so that the luck they share cancels."""
    return Estimate.of(curve.regrets[:, -1] - other.regrets[:, -1])


def _regrets(setting: Setting, run: tuple[tuple[str, PlayerFactory], int]) -> list[float]:
    (name, learner), seed = run
    mdp, wanted = setting.instance.mdp, set(checkpoints(setting.episodes))
    player = learner(mdp, setting.parameters, setting.episodes, setting.parts)
    ledger, regrets = RegretLedger.empty(mdp.kernel), []
    try:
        for episode in seeded_run(setting.instance, player, setting.adversary, setting.episodes, seed):
            ledger = ledger.after(episode.policy, episode.loss)
            if episode.number in wanted:
                regrets.append(float(ledger.regret()))
    except (EmptyConfidenceSet, SolverFailure) as error:  # leaving the run out would flatter the learner
        raise LsuobError(f"{name} stopped under seed {seed}: {error}") from error
    return regrets
