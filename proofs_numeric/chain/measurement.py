"""Plays the reference's learner, and records what the analysis needs of each episode."""

from contextlib import suppress
from itertools import accumulate

import numpy as np

from checks.entries import flattened
from proofs_numeric.chain.run import Run, Setting
from reference.algorithm import Learner, Update
from reference.arrays import Array, Kernel, Loss, Policy
from reference.ellipsoid import information_gain
from reference.errors import EmptyConfidenceSet
from reference.instances.adversaries import seeded_run
from reference.interaction import Episode
from reference.mirror_descent import unconstrained_step
from reference.occupancy import occupancy_measure
from reference.regression import uncertainty
from reference.trajectory import Trajectory
from reference.transition_set import LARGEST, SMALLEST, TransitionSet

BY_PAIR = (
    *("policy", "q", "upper", "lower", "row_error", "iterate", "unprojected", "next_iterate"),
    *("loss", "estimate", "estimate_if_visited", "row_uncertainty"),
)
BY_LAYER = {"visited": int, "imaginary_uncertainty": float, "information_gain": float, "next_radius": float}


def measure(setting: Setting, rng: np.random.Generator) -> Run:
    """The run, for as long as θ* stays covered. An empty set is a failure of coverage too."""
    mdp = setting.instance.mdp
    columns = {name: np.empty((setting.episodes, setting.bounds.pairs)) for name in BY_PAIR}
    columns |= {name: np.empty((setting.episodes, mdp.shape.horizon), dtype) for name, dtype in BY_LAYER.items()}
    learner, recorded = Learner(mdp.features, setting.parameters, setting.parts), 0
    episodes = seeded_run(setting.instance, learner, setting.adversary, setting.episodes, int(rng.integers(2**63)))
    with suppress(EmptyConfidenceSet):
        for episode in episodes:
            if not all(c.contains(theta) for c, theta in zip(episode.update.ellipsoids, mdp.theta, strict=True)):
                break
            for name, row in (_occupancies(setting, episode) | _regressions(setting, episode)).items():
                columns[name][recorded] = row
            recorded += 1
    return Run(setting, **{name: column[:recorded] for name, column in columns.items()})


def _occupancies(setting: Setting, episode: Episode[Update]) -> dict[str, Array]:
    update, kernel = episode.update, setting.instance.mdp.kernel
    upper, lower, row_error = _worst_kernels(kernel, episode.policy, update.before.transitions)
    starts = accumulate((layer.size for layer in episode.policy), initial=0)
    actions = setting.bounds.shape.actions
    return {
        "policy": flattened(episode.policy),
        "q": flattened(occupancy_measure(kernel, episode.policy)),
        "upper": flattened(upper),
        "lower": flattened(lower),
        "row_error": flattened(row_error),
        "iterate": np.exp(flattened(update.before.log_q)),
        "unprojected": np.exp(
            flattened(unconstrained_step(update.before.log_q, update.loss_estimate, setting.parameters.eta))
        ),
        "next_iterate": np.exp(flattened(update.after.log_q)),
        "loss": flattened(episode.loss),
        "estimate": flattened(update.loss_estimate),
        "estimate_if_visited": flattened(_estimates_if_visited(setting, episode.loss, upper)),
        "visited": np.array([x + s * actions + a for x, (s, a) in zip(starts, episode.trajectory.pairs, strict=False)]),
    }


def _regressions(setting: Setting, episode: Episode[Update]) -> dict[str, Array]:
    update, ridge = episode.update, setting.parameters.ridge
    norms = [
        uncertainty(np.asarray(phi, dtype=float).reshape(-1, phi.shape[-1]), regression.gram).reshape(phi.shape[:3])
        for phi, regression in zip(setting.instance.mdp.features, update.before.regressions, strict=True)
    ]
    chosen = zip(norms, episode.trajectory.pairs, update.imaginary, strict=True)
    return {
        "row_uncertainty": flattened([layer.sum(axis=2) for layer in norms]),
        "imaginary_uncertainty": np.array([layer[s, a, imaginary] for layer, (s, a), imaginary in chosen]),
        "information_gain": np.array([information_gain(c.gram, ridge) for c in update.ellipsoids]),
        "next_radius": np.array([c.radius for c in update.ellipsoids]),
    }


def _worst_kernels(kernel: Kernel, policy: Policy, transitions: TransitionSet) -> tuple[list[Array], ...]:
    """The largest and the smallest occupancy of each pair, and how far the kernels that attain them are from P."""
    extremes = {sense: [pi.copy() for pi in policy] for sense in (LARGEST, SMALLEST)}
    attaining: list[list[Array]] = [[transition] for transition in kernel]
    for sense, occupancy in extremes.items():
        for h in range(1, len(policy)):
            for s in range(len(policy[h])):
                reach = transitions.extreme_reach(policy, h, s, sense)
                occupancy[h][s] *= reach.probability
                for found, transition in zip(attaining, reach.kernel, strict=False):
                    found.append(transition)
    row_error = [abs(np.array(found) - found[0]).sum(axis=-1).max(axis=0) / 2 for found in attaining]
    return extremes[LARGEST], extremes[SMALLEST], row_error


def _estimates_if_visited(setting: Setting, loss: Loss, upper: list[Array]) -> list[Array]:
    """Asks the learner's own estimator about trajectories that, between them, visit every pair."""
    shape = setting.bounds.shape
    tables = [np.empty(size) for size in shape.tables]
    for index, a in np.ndindex(max(shape.layers), shape.actions):
        states = tuple(index % size for size in shape.layers)
        places = list(enumerate(states[:-1]))
        trajectory = Trajectory(states, (a,) * shape.horizon, tuple(loss[h][s, a] for h, s in places))
        u = [upper[h][s, a] for h, s in places]
        with np.errstate(divide="ignore", invalid="ignore"):  # an estimator without γ divides by u = 0
            estimate = setting.parts.loss_estimator(shape, trajectory, u, setting.parameters.gamma)
        for h, s in places:
            tables[h][s, a] = estimate[h][s, a] if u[h] > 0 else 0  # on E1, a pair with u = 0 is never visited
    return tables
