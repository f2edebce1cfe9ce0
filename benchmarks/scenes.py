"""The problems that the benchmarks run on, and a way to time episodes exactly as `lsuob run` plays them."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from multiprocessing import get_context
from time import process_time
from typing import Any

import numpy as np

from checks.protocol.trace import TraceHeader
from lsuob.recording import Recording
from reference.algorithm import Knowledge, Learner
from reference.instances.adversaries import own, seeded_run
from reference.instances.built_in import BUILT_IN
from reference.instances.families import kernel_mixture, random_loss
from reference.instances.instance import Instance
from reference.interaction import Player
from reference.layered_mdp import Shape
from reference.parameters import theorem1_parameters
from reference.regression import Regression


@dataclass(frozen=True)
class Stage:
    """A place in a run. The projection gets harder once q has moved to the edge of what the set allows."""

    planned: int  # K, which sets η and γ
    samples: int  # of regression data to start from
    played: int  # episodes before the clock starts


STAGES = {
    "early": Stage(planned=10_000, samples=0, played=0),
    "middle": Stage(planned=10_000, samples=0, played=5_000),
    "late": Stage(planned=100_000, samples=100_000, played=5_000),
}


@dataclass(frozen=True)
class Size:
    """A mixture of `dimension` random kernels."""

    layers: tuple[int, ...]
    actions: int
    dimension: int


PROBLEMS: dict[str, Size | str] = {
    "small": Size((1, 2, 2, 1), 2, 2),
    "medium": Size((1, 4, 4, 4, 1), 3, 4),
    "large": Size((1, 10, 10, 10, 10, 10, 1), 5, 8),
    "frozenlake": "frozenlake",
}


@dataclass(frozen=True)
class Scene:
    problem: Size | str  # a string names a built-in instance
    set_name: str = "rectangular"
    stage: Stage = STAGES["early"]
    seed: int = 0

    @cached_property
    def instance(self) -> Instance:
        if isinstance(self.problem, str):
            return BUILT_IN[self.problem]()
        rng, shape = np.random.default_rng(self.seed), Shape(self.problem.layers, self.problem.actions)
        return Instance(kernel_mixture(shape, self.problem.dimension, rng), [random_loss(shape, rng)])

    @cached_property
    def header(self) -> TraceHeader:
        mdp = self.instance.mdp
        parameters = theorem1_parameters(mdp.shape, self.stage.planned, mdp.norm_bound)
        return TraceHeader(mdp.features, self.set_name, parameters)

    @cached_property
    def knowledge(self) -> Knowledge:
        """What the reference knows when the clock starts."""
        learner = self.header.learner()
        if self.stage.samples:
            learner.knowledge = replace(learner.knowledge, regressions=self._sampled_regressions())
        for _ in seeded_run(self.instance, learner, own, self.stage.played, self.seed):
            pass
        return learner.knowledge

    def learner(self) -> Learner:
        learner = self.header.learner()
        learner.knowledge = self.knowledge
        return learner

    def seconds_per_episode(self, player: Player[Any], episodes: int) -> float:
        """Processor time for the adversary, the sampling, the player and the exact regret."""
        recording = Recording(self.header, self.instance.mdp.kernel, self.stage.planned)
        start = process_time()
        recording.follow(seeded_run(self.instance, player, own, episodes, self.seed), trace=None, full_trace=False)
        if recording.error is not None:
            raise recording.error
        return (process_time() - start) / episodes

    def _sampled_regressions(self) -> list[Regression]:
        mdp, rng, regressions = self.instance.mdp, np.random.default_rng(self.seed), []
        for phi, transition in zip(mdp.features, mdp.kernel, strict=True):
            possible = transition > 0
            regressors = phi[possible]
            counts = rng.multinomial(self.stage.samples, possible[possible] / possible.sum())
            gram = self.header.parameters.ridge * np.eye(mdp.dimension) + (regressors.T * counts) @ regressors
            regressions.append(Regression(gram, regressors.T @ rng.binomial(counts, transition[possible].clip(0, 1))))
        return regressions


def in_a_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    # A fork server's children start small. A spawned child would inherit this process's peak memory.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes() -> float:
    """The most memory that this process has held. macOS counts it in bytes, and Linux in kibibytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
