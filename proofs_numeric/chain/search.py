"""A search for counterexamples: Hypothesis steers small runs towards equality in a link, and shrinks a violation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from platformdirs import user_cache_path

from checks import strategies
from proofs_numeric.chain.links import SOLVER_ACCURACY, Link
from proofs_numeric.chain.measurement import measure
from proofs_numeric.chain.run import Setting
from proofs_numeric.chain.simulations import describe
from proofs_numeric.verdicts import Comparison, combined
from reference.algorithm import PAPER, Parts, Radius
from reference.arrays import Matrix
from reference.instances.instance import Instance
from reference.parameters import Parameters
from reference.rowwise_sets import interval_set

MOST_EPISODES = 12


@dataclass(frozen=True)
class _Narrowed:
    """The links assume coverage, not a certain radius. A narrow one makes the ellipsoids bind within a short run."""

    radius: Radius
    divisor: int

    def __call__(self, gram: Matrix, *, ridge: float, norm_bound: float, delta: float, horizon: int) -> float:
        return self.radius(gram, ridge=ridge, norm_bound=norm_bound, delta=delta, horizon=horizon) / self.divisor


@dataclass(frozen=True)
class Candidate:
    """A run in full: `measure(setting, np.random.default_rng(seed))` repeats it."""

    setting: Setting
    seed: int
    description: str


@dataclass(frozen=True)
class Findings:
    """Each link's worst trial and, if a link failed, the simplest run found that breaks one."""

    comparisons: dict[str, Comparison]
    counterexample: Candidate | None = None


class _Violation(Exception):
    def __init__(self, findings: Findings) -> None:
        self.findings = findings


@st.composite
def candidates(draw: st.DrawFn, parts: Parts) -> Candidate:
    """Integers stay below 100: Hypothesis mixes in larger ones from whatever modules are loaded, seed or no seed."""
    mdp = draw(strategies.mdps(strategies.shapes(max_actions=2)))
    episodes, seed = draw(st.integers(1, MOST_EPISODES)), draw(st.integers(0, 99))
    cycle = draw(st.lists(strategies.losses(mdp.shape), min_size=1, max_size=2))
    instance = Instance(mdp, cycle if len(cycle) == 1 else [cycle[k % 2] for k in range(episodes)])
    eta, gamma, ridge = (2.0 ** draw(st.integers(*powers)) for powers in ((-5, 0), (-5, 0), (-8, 4)))
    divisor = draw(st.integers(1, 6))
    parts = replace(parts, radius=_Narrowed(parts.radius, divisor))
    boxed = parts.transition_set is PAPER.transition_set and draw(st.booleans())
    if boxed:
        parts = replace(parts, transition_set=interval_set)
    setting = Setting(instance, Parameters(eta, gamma, mdp.norm_bound, ridge), episodes, parts=parts)
    description = f"{describe(setting)}, radius β/{divisor}{', the interval set' if boxed else ''}, seed {seed}"
    return Candidate(setting, seed, description)


def search(links: Sequence[Link], examples: int, seed: int = 0, parts: Parts = PAPER, shrink: bool = True) -> Findings:
    """Try about `examples` runs. Each link's ratio of left side to right is a target that Hypothesis maximises."""
    worst = {link.name: combined([]) for link in links}

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, *([hypothesis.Phase.shrink] if shrink else [])],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(candidates(parts))
    def attempt(candidate: Candidate) -> None:
        run = measure(candidate.setting, np.random.default_rng(candidate.seed))
        for link in links:
            comparison = link.compare(run, f"{link.name} on {candidate.description}")
            if comparison.excess > SOLVER_ACCURACY:
                raise _Violation(Findings({link.name: comparison}, candidate))
            worst[link.name] = combined([worst[link.name], comparison])
            hypothesis.target(comparison.ratio or 0.0, label=link.name)

    try:
        with _files_in_cache():
            attempt()
    except _Violation as violation:  # the last one raised is the shrunk one
        return violation.findings
    return Findings(worst)


@contextmanager
def _files_in_cache() -> Iterator[None]:
    """Even without a database, Hypothesis would leave a folder in the user's working directory."""
    set_hypothesis_home_dir(user_cache_path("lsuob") / "hypothesis")
    try:
        yield
    finally:
        set_hypothesis_home_dir(None)
