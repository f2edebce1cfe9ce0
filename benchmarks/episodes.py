"""A whole episode of the reference beside the same algorithm on CVXPY: time, accuracy and peak memory."""

import argparse
import warnings
from itertools import product
from statistics import median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.scenes import PROBLEMS, STAGES, Scene, in_a_fresh_process, peak_megabytes
from checks.certificates.refined import refined_mirror_step
from checks.entries import largest_difference
from lsuob.output import print_table, progress
from reference.arrays import Policy
from reference.instances.adversaries import own, seeded_run
from reference.trajectory import Trajectory

SOLVERS = ("CLARABEL", "SCS")  # those of CVXPY's own that have the exponential cone
WARM_UP = 3  # episodes: CVXPY compiles its programs in the first two
ROUNDS, SECONDS_A_ROUND = 5, 0.25


class CvxpyPlayer:
    """The example's learner, started where the scene starts the reference."""

    def __init__(self, scene: Scene, solver: str) -> None:
        from examples.cvxpy_implementation import Learner  # here, so that the reference's memory does not count it

        self.learner = Learner(**scene.header.fields(), solver=solver)
        if scene.stage.played:
            regressions, q = scene.knowledge.regressions, [np.exp(layer) for layer in scene.knowledge.log_q]
            self.learner.resume([r.gram for r in regressions], [r.moment for r in regressions], q)

    @property
    def policy(self) -> Policy:
        return self.learner.policy

    def observe(self, trajectory: Trajectory) -> Any:
        return self.learner.observe(trajectory.states, trajectory.actions, trajectory.losses)


def warmed_up(scene: Scene, solver: str | None) -> Any:
    """The reference if `solver` is None, or else the example."""
    warnings.filterwarnings("ignore", "Solution may be inaccurate")  # how inaccurate is measured below
    player = scene.learner() if solver is None else CvxpyPlayer(scene, solver)
    scene.seconds_per_episode(player, WARM_UP)
    return player


def race(scene: Scene) -> dict[str | None, float]:
    """Median seconds an episode. The players take turns, so that a slow spell of the machine hits them all."""
    players = {solver: warmed_up(scene, solver) for solver in (None, *SOLVERS)}
    episodes = {name: 1 + int(SECONDS_A_ROUND / scene.seconds_per_episode(p, 1)) for name, p in players.items()}
    rounds = [
        {name: scene.seconds_per_episode(p, episodes[name]) for name, p in players.items()} for _ in range(ROUNDS)
    ]
    return {name: median(times[name] for times in rounds) for name in players}


def errors(scene: Scene, solver: str) -> tuple[float, float]:
    """The largest error in ln q of the reference and of CVXPY, on one mirror step that the polisher refines."""
    *_, last = seeded_run(scene.instance, scene.learner(), own, WARM_UP, scene.seed)
    update, eta, features = last.update, scene.header.parameters.eta, scene.header.features
    exact = refined_mirror_step(
        features, update.ellipsoids, scene.set_name, update.before.log_q, update.loss_estimate, eta, digits=14
    ).log_q
    transitions = CvxpyPlayer(scene, solver).learner.transitions
    transitions.set_ellipsoids([vars(ellipsoid) for ellipsoid in update.ellipsoids])
    q = transitions.mirror_step([np.exp(layer) for layer in update.before.log_q], update.loss_estimate, eta)

    theirs = [
        np.where(true > -np.inf, np.log(layer.clip(np.finfo(float).tiny)), true)
        for layer, true in zip(q, exact, strict=True)
    ]
    return largest_difference(update.after.log_q, exact), largest_difference(theirs, exact)


def memory(scene: Scene, solver: str | None) -> float:
    warmed_up(scene, solver)
    return peak_megabytes()


def measure(scene: Scene, speed_only: bool) -> list[str]:
    times = race(scene)
    fastest = min(SOLVERS, key=times.__getitem__)
    ours, theirs = times[None], times[fastest]
    row = [f"{1e3 * ours:.2f}", f"{1e3 * theirs:.1f}", fastest.title(), f"{theirs / ours:.1f}×"]
    if speed_only:
        return row
    megabytes = [in_a_fresh_process(memory, scene, solver) for solver in (None, fastest)]
    return [*row, "{:.0e} / {:.0e}".format(*errors(scene, fastest)), "{:.0f} / {:.0f}".format(*megabytes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--sets", nargs="+", default=["rectangular", "interval"])
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--speed-only", action="store_true")
    options = parser.parse_args()

    cells, rows = list(product(options.sets, options.problems, options.stages)), []
    with threadpool_limits(1), progress("scenes", len(cells)) as advance:
        for set_name, name, stage in cells:
            scene = Scene(PROBLEMS[name], set_name, STAGES[stage], options.seed)
            rows.append([name, set_name, stage, *measure(scene, options.speed_only)])
            advance(1)
    header = ["problem", "set", "stage", "ours, ms", "CVXPY, ms", "solver", "ratio", "error in ln q", "peak MB"]
    print_table(header[: len(rows[0])], rows, numeric=("ours, ms", "CVXPY, ms", "ratio"))


if __name__ == "__main__":
    main()
