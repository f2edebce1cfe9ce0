"""The data of the report's plots of one long run."""

from typing import Literal

import numpy as np

from proofs_numeric.chain.links import logarithmic_steps
from proofs_numeric.chain.run import Run
from proofs_numeric.outcome import Plot, Series
from reference.arrays import Array

TERM_NAMES = ("REG", "ERROR", "BIAS1", "BIAS2")


def difference_plots(run: Run, caption: str) -> list[Plot]:
    """u − q over time, and Lemma 2's sum against its bounds. With H = 1 all of them are 0, and nothing is drawn."""
    if run.bounds.inner_states == 0:
        return []
    steps = logarithmic_steps(len(run.q))
    each_episode = [
        _series("Σ (u − q)", steps, (run.upper - run.q).sum(axis=1)[steps - 1]),
        _series("D, against the worst kernels", steps, run.difference[steps - 1]),
        _series("its bound E[Y | past]", steps, run.expected_width[steps - 1], "dashed"),
    ]
    summed = [
        _series("Σ D", steps, run.difference.cumsum()[steps - 1]),
        _series("the bound Λ", steps, np.array([run.bounds.occupancy_difference(k) for k in steps]), "dashed"),
        _series("the trivial bound k(S − 2)", steps, steps * run.bounds.inner_states, "dashed"),
    ]
    return [
        _logarithmic("u − q over time", "in episode k, over all pairs", each_episode, caption),
        _logarithmic("Lemma 2's sum and its bounds", "over episodes 1 to k", summed, caption),
    ]


def regret_plots(run: Run, caption: str) -> list[Plot]:
    """The regret and each of its four terms against their bounds. q* is the best for the whole run."""
    steps = logarithmic_steps(len(run.q))
    total = [
        _series("regret", steps, run.regret.cumsum()[steps - 1]),
        _series("Theorem 1's bound", steps, np.array([run.bounds.regret(k) for k in steps]), "dashed"),
        _series("the trivial bound Hk", steps, steps * run.bounds.shape.horizon, "dashed"),
    ]
    plots = [_logarithmic("The regret and its bounds", "over episodes 1 to k", total, caption)]

    steps = np.unique(np.linspace(1, len(run.q), len(steps)).astype(int))  # a term may be negative, so no logarithms
    differences = run.difference.cumsum()
    bounds = np.array([run.bounds.terms(k, differences[k - 1]) for k in steps])
    for name, term, bound in zip(TERM_NAMES, run.terms, bounds.T, strict=True):
        series = [_series(name, steps, term.cumsum()[steps - 1]), _series("its bound", steps, bound, "dashed")]
        note = f"{caption} The run's own Σ D stands in for Λ." if name in ("ERROR", "BIAS1") else caption
        plots.append(Plot(f"{name} and its bound", "episode k", "over episodes 1 to k", series, caption=note))
    return plots


def _series(label: str, steps: Array, values: Array, style: Literal["line", "dashed"] = "line") -> Series:
    return Series(label, steps.tolist(), values.tolist(), style)


def _logarithmic(title: str, y_label: str, series: list[Series], caption: str) -> Plot:
    return Plot(title, "episode k", y_label, series, log_x=True, log_y=True, caption=caption)
