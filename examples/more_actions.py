"""Table 1's message, tested: with d fixed, does LSUOB-REPS gain on UOB-REPS as the number of actions grows?"""

from pathlib import Path

import numpy as np
import typer

from proofs_numeric.chain.run import Setting
from proofs_numeric.experiments.comparison import compare_learners
from proofs_numeric.experiments.power_law import Sweep
from proofs_numeric.experiments.regret_plots import plot_format, rendered
from proofs_numeric.outcome import Plot
from proofs_numeric.parallel import Pool, workers
from reference.arrays import Array
from reference.instances.families import kernel_mixture
from reference.instances.instance import Instance
from reference.layered_mdp import Shape
from reference.parameters import theorem1_parameters
from reference.variants.baselines import LEARNERS

ACTIONS = (2, 8, 32)
NAMES = ("lsuob-reps", "sharper-radius", "uob-reps", "o-reps", "uniform")


def steering_task(actions: int, seed: int) -> Instance:
    """A random mixture with d = 2 in which a layer's second state costs 1, so all depends on the transitions."""
    shape = Shape((1, 2, 2, 1), actions)
    loss = [np.zeros(table) + np.arange(table[0])[:, None] for table in shape.tables]
    return Instance(kernel_mixture(shape, 2, np.random.default_rng([actions, seed])), [loss])


def final_regrets(actions: int, seed: int, episodes: int, pool: Pool) -> Array:
    instance = steering_task(actions, seed)
    setting = Setting(instance, theorem1_parameters(instance.mdp.shape, episodes, instance.mdp.norm_bound), episodes)
    curves = compare_learners(setting, {name: LEARNERS[name] for name in NAMES}, [seed], pool)
    return np.array([curve.regrets[0, -1] for curve in curves])


def main(episodes: int = 3000, seeds: int = 5, jobs: int | None = None, plot: Path | None = None) -> None:
    """Each seed draws its own MDP, on which all learners play."""
    file_format = plot_format(plot) if plot else ""
    with workers(jobs) as pool:
        regrets = np.array([[final_regrets(size, seed, episodes, pool) for size in ACTIONS] for seed in range(seeds)])
    by_name = dict(zip(NAMES, np.moveaxis(regrets, 2, 0), strict=True))
    sweeps = [Sweep(name, ACTIONS, values) for name, values in by_name.items()]
    differences = [
        Sweep(f"{name} minus {NAMES[0]}", ACTIONS, by_name[name] - by_name[NAMES[0]]) for name in NAMES[1:-1]
    ]
    print("A", *ACTIONS, sep=" | ")
    for sweep in sweeps + differences:
        print(sweep.name, *sweep.means(), sep=" | ")
    if plot:
        title, series = "More actions, with d = 2", [sweep.series() for sweep in sweeps]
        plot.write_bytes(rendered(Plot(title, "A", f"regret at K = {episodes:,}", series, log_x=True), file_format))


if __name__ == "__main__":
    typer.run(main)
