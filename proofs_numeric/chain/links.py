"""The inequalities of the two proofs, each as its two sides along a run. All are meant on the event E1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from proofs_numeric.chain import events
from proofs_numeric.chain.bounds import Terms, summed_widths
from proofs_numeric.chain.events import EVENTS, Event
from proofs_numeric.chain.run import Run
from proofs_numeric.verdicts import Comparison, at_most, combined
from reference.arrays import Array

Sides: TypeAlias = tuple[ArrayLike, ArrayLike]

SOLVER_ACCURACY = 1e-7  # the mirror step is good to 1e-8 in each ln q, and a side adds up a few of those


@dataclass(frozen=True)
class Link:
    """left ≤ right, in every run in which the events `given` occur. A side's axes are those of `Run`'s arrays."""

    name: str
    sides: Callable[[Run], Sides]
    given: Sequence[Event] = ()
    about_widths: bool = False  # such a link is trivial while every e_k is 1

    def compare(self, run: Run, where: str = "") -> Comparison:
        assumed = (not self.given or run.covered) and all(event(run).stayed_below for event in self.given)
        return at_most(*self.sides(run), where) if assumed and len(run.q) else combined([])


def logarithmic_steps(episodes: int) -> Array:
    """Up to 100 values of k, evenly spread on a logarithmic axis from 1 to K."""
    return np.unique(np.geomspace(1, episodes, 100).round().astype(int))


def trivial_bound(run: Run) -> Sides:
    return run.difference, run.bounds.inner_states


def row_error(run: Run) -> Sides:
    return run.row_error * (run.width < 1), run.width  # 1 ≤ 1 is trivial, and would hide the slack of the rest


def expected_width(run: Run) -> Sides:
    return run.difference, run.expected_width


def supermartingale(event: Event) -> Callable[[Run], Sides]:
    """E[exp Z_k | past] ≤ 1."""
    return wraps(event)(lambda run: (event(run).growth, 1))


def potential(run: Run) -> Sides:
    return np.log1p(run.imaginary_uncertainty**2).cumsum(axis=0), run.information_gain


def information_gain(run: Run) -> Sides:
    return run.information_gain, run.bounds.information_gain(run.episodes[:, None])


def width_sum(run: Run) -> Sides:
    """From episode 2 on. A radius that is not Lemma 1's may fall, so b takes the largest so far."""
    widths, radii = run.at_visited(run.width), np.roll(run.next_radius, 1, axis=0)
    widths[0] = radii[0] = 0
    scale = np.array(run.bounds.shape.layers[1:]) * np.maximum.accumulate(radii, axis=0)
    return widths.cumsum(axis=0), summed_widths(run.episodes[:, None], scale, run.information_gain)


def occupancy_difference(run: Run) -> Sides:
    steps = logarithmic_steps(len(run.q))
    return run.difference.cumsum()[steps - 1], [run.bounds.occupancy_difference(k) for k in steps]


def initial_divergence(run: Run) -> Sides:
    return run.divergence_from_best(run.iterate[:1]), run.bounds.initial_divergence


def projection(run: Run) -> Sides:
    return run.divergence_from_best(run.next_iterate), run.divergence_from_best(run.unprojected)


def descent(run: Run) -> Sides:
    eta = run.setting.parameters.eta
    progress = -np.diff(run.divergence_from_best(np.vstack([run.iterate[:1], run.next_iterate])))
    return eta * run.terms.reg - progress, eta**2 / 2 * run.second_moment


def second_moment(run: Run) -> Sides:
    return run.second_moment, run.estimate.sum(axis=1)


def estimated_loss(run: Run) -> Sides:
    return run.estimate.sum(axis=1).cumsum(), run.bounds.estimated_loss(run.episodes)


def error(run: Run) -> Sides:
    return run.terms.error, run.difference / 2


def mean_bias(run: Run) -> Sides:
    bias = run.iterate * (run.loss - run.q * run.estimate_if_visited)
    return bias, run.upper - run.q + run.setting.parameters.gamma


def estimate_range(run: Run) -> Sides:
    return run.iterate * run.estimate_if_visited, 1


def reg(run: Run) -> Sides:
    return run.terms.reg.sum(), _term_bounds(run).reg


def bias1(run: Run) -> Sides:
    return run.terms.bias1.sum(), _term_bounds(run).bias1


def bias2(run: Run) -> Sides:
    return run.terms.bias2.sum(), _term_bounds(run).bias2


def regret(run: Run) -> Sides:
    return run.regret.sum(), run.bounds.regret(len(run.q))


def _term_bounds(run: Run) -> Terms[float]:
    """With the run's own Σ D_k, since Λ is so loose that it would hide any fault in the other steps."""
    return run.bounds.terms(len(run.q), run.difference.sum())


LINKS = {
    link.name: link
    for link in (
        Link("lemma2.trivial_bound", trivial_bound),
        Link("lemma2.row_error", row_error, about_widths=True),
        Link("lemma2.expected_width", expected_width, about_widths=True),
        Link("lemma2.e2_step", supermartingale(events.widths_concentrate), about_widths=True),
        Link("lemma2.potential", potential),
        Link("lemma2.information_gain", information_gain),
        Link("lemma2.width_sum", width_sum, about_widths=True),
        Link("lemma2.result", occupancy_difference, given=[events.widths_concentrate]),
        Link("theorem1.e3_step", supermartingale(events.estimates_concentrate)),
        Link("theorem1.e4_step", supermartingale(events.each_estimate_concentrates)),
        Link("theorem1.e5_step", supermartingale(events.weighted_estimates_concentrate)),
        Link("theorem1.reg_start", initial_divergence),
        Link("theorem1.reg_projection", projection),
        Link("theorem1.reg_descent", descent),
        Link("theorem1.reg_second_moment", second_moment),
        Link("theorem1.reg_estimated_loss", estimated_loss, given=[events.estimates_concentrate]),
        Link("theorem1.reg_total", reg, given=[events.estimates_concentrate]),
        Link("theorem1.error", error),
        Link("theorem1.bias1_mean", mean_bias),
        Link("theorem1.bias1_range", estimate_range),
        Link("theorem1.bias1_total", bias1, given=[events.weighted_estimates_concentrate]),
        Link("theorem1.bias2", bias2, given=[events.each_estimate_concentrates]),
        Link("theorem1.result", regret, given=EVENTS),
    )
}
