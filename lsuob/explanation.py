"""`run --explain`: every value of one episode, under the line of Algorithm 1 that computes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from checks.protocol.trace import TraceHeader
from lsuob.output import say
from reference.algorithm import Update
from reference.interaction import Episode
from reference.mirror_descent import unconstrained_step
from reference.regression import uncertainty


@dataclass(frozen=True)
class Value:
    """One quantity, with an entry for each layer."""

    line: int
    name: str
    meaning: str
    layers: Sequence[ArrayLike]


@dataclass(frozen=True)
class Explanation:
    episode: int
    values: Sequence[Value]


def explanation(episode: Episode[Update], header: TraceHeader, names: Sequence[Sequence[str]] | None) -> Explanation:
    values = [*_playing(episode, header, names), *_regressing(episode, header), *_stepping(episode.update, header)]
    return Explanation(episode.number, values)


def print_explanation(explained: Explanation) -> None:
    say(f"Episode k = {explained.episode}. Tables have a row for each state and a column for each action.\n")
    for value in explained.values:
        say(f"line {value.line}: {value.meaning}")
        for h, layer in enumerate(value.layers):
            label = f"  h = {h}: "
            array = np.asarray(layer)
            say(label + np.array2string(array, 120, precision=8, separator=", ", prefix=label, threshold=array.size))
    say()


def _playing(episode: Episode[Update], header: TraceHeader, names: Sequence[Sequence[str]] | None) -> Iterator[Value]:
    trajectory, before = episode.trajectory, episode.update.before
    norms = [
        uncertainty(phi[pair], regression.gram)
        for phi, pair, regression in zip(header.features, trajectory.pairs, before.regressions, strict=True)
    ]
    yield Value(3, "q", "q̂_k, which the episode starts from", [np.exp(layer) for layer in before.log_q])
    yield Value(3, "loss", "ℓ_k, which the adversary chose and the learner never sees whole", episode.loss)
    yield Value(5, "policy", "π_k", episode.policy)
    yield Value(5, "actions", "the action a_h", trajectory.actions)
    yield Value(6, "uncertainty", "‖φ(s'|s_h, a_h)‖ in M_{k-1,h}⁻¹, for each s'", norms)
    yield Value(6, "imaginary", "the imaginary next state, which has the largest", episode.update.imaginary)
    yield Value(7, "states", "the state s_h that was visited", trajectory.states)
    if names is not None:
        yield Value(7, "state_names", "its name", [names[h][s] for h, s in enumerate(trajectory.states)])
    yield Value(7, "losses", "the loss ℓ_k(s_h, a_h)", trajectory.losses)


def _regressing(episode: Episode[Update], header: TraceHeader) -> Iterator[Value]:
    update, pairs = episode.update, episode.trajectory.pairs
    regressors = [phi[pair][s] for phi, pair, s in zip(header.features, pairs, update.imaginary, strict=True)]
    yield Value(8, "regressor", "φ(s'|s_h, a_h) at the imaginary next state", regressors)
    yield Value(8, "gram", "M_{k,h}", [regression.gram for regression in update.after.regressions])
    yield Value(9, "moment", "b_{k,h}", [regression.moment for regression in update.after.regressions])
    yield Value(10, "center", "θ_{k,h}", [ellipsoid.center for ellipsoid in update.ellipsoids])


def _stepping(update: Update, header: TraceHeader) -> Iterator[Value]:
    target = unconstrained_step(update.before.log_q, update.loss_estimate, header.parameters.eta)
    yield Value(12, "u", "u_k(s_h, a_h), over 𝒫_k", update.upper_bounds)
    yield Value(13, "loss_estimate", "ℓ̂_k", update.loss_estimate)
    yield Value(14, "radius", "β_{k+1,h}, which with M and θ gives 𝒫_{k+1}", [c.radius for c in update.ellipsoids])
    yield Value(15, "unconstrained_q", "q̃ = q̂_k exp(−ηℓ̂_k)", [np.exp(layer) for layer in target])
    yield Value(15, "kernel", "a P ∈ 𝒫_{k+1} that the projection lies on, as [s][a][s']", update.projection.kernel)
    yield Value(15, "next_q", "q̂_{k+1}", [np.exp(layer) for layer in update.after.log_q])
    yield Value(16, "next_policy", "π_{k+1}", update.after.policy)
