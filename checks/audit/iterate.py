"""An implementation's own q̂_k, as far as its trace tells. Of a tiny entry, it tells only that it is tiny."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from checks.entries import flattened
from reference.arrays import Array, Layered, LogOccupancy, Loss, Occupancy, Policy, Vector
from reference.mirror_descent import mirror_step
from reference.occupancy import induced_policy_from_log
from reference.transition_set import TransitionSet

_MOST_PROJECTIONS = 300  # for one fit. Fits that succeed take a few dozen
_CLOSE_FIT = 1e-9  # in q: far below any tolerance that leaves entries unknown


@dataclass(frozen=True, eq=False)
class Iterate:
    """ln q̂_k. The entries marked `unknown` are guesses, and may be anything below ln `tiny`."""

    log_q: LogOccupancy
    unknown: Layered
    tiny: float

    @classmethod
    def exact(cls, log_q: LogOccupancy, tiny: float) -> "Iterate":
        return cls(log_q, [layer == -np.inf for layer in log_q], tiny)

    @classmethod
    def recorded(cls, q: Occupancy, expected_log_q: LogOccupancy, tiny: float) -> "Iterate":
        """A positive entry is taken at its word. For any other, the best guess is the reference's own value."""
        log_q = [
            np.log(layer, where=layer > 0, out=np.minimum(expected, log(tiny)))
            for layer, expected in zip(q, expected_log_q, strict=True)
        ]
        return cls(log_q, [layer < tiny for layer in q], tiny)

    @cached_property
    def is_known(self) -> bool:
        return not flattened(self.unknown).any()

    @cached_property
    def policy(self) -> Policy:
        return induced_policy_from_log(self.log_q)

    @cached_property
    def policy_range(self) -> tuple[Policy, Policy]:
        """The least and the largest π(a|s), entry by entry, over all values of the unknown entries."""
        least, largest = [], []
        for layer, unknown, policy in zip(self.log_q, self.unknown, self.policy, strict=True):
            low, slack = np.where(unknown, 0, np.exp(layer)), self.tiny * unknown
            mass, open_state = low.sum(axis=1, keepdims=True), unknown.any(axis=1, keepdims=True)
            least.append(np.where(open_state, _share(low, mass + slack.sum(axis=1, keepdims=True)), policy))
            largest.append(np.where(open_state, _share(low + slack, mass + slack), policy))
        return least, largest

    def step_nearest_to(self, q: Occupancy, estimate: Loss, eta: float, transitions: TransitionSet) -> LogOccupancy:
        """The mirror step from those values of the unknown entries that best explain the result `q`.

        With x for the unknown entries of ln q̃, the projection is the gradient of the convex function
        Ψ(x) = max_{p ∈ Δ(𝒫)} ⟨p, ln q̃ − ln p⟩. So the x that minimises Ψ(x) − ⟨q, x⟩ gives q there, if any does.
        """
        from scipy.optimize import Bounds, minimize

        log_q, wanted = flattened(self.log_q), flattened(q).clip(min=0)
        free = flattened(self.unknown) & (log_q > -np.inf)
        penalty = eta * flattened(estimate)

        def step(guess: Vector) -> LogOccupancy:
            log_q[free] = guess
            return mirror_step(self._layered(log_q), estimate, eta, transitions).log_q

        def misfit(guess: Vector) -> tuple[float, Vector]:
            log_p = flattened(step(guess))
            p, held = np.exp(log_p), log_p > -np.inf
            value = p[held] @ ((log_q - penalty)[held] - log_p[held])
            return value - wanted[free] @ guess, (p - wanted)[free]

        if not free.any():
            return step(log_q[free])
        bounds = Bounds(-np.inf, log(self.tiny))
        fit = minimize(
            misfit,
            log_q[free],
            jac=True,
            bounds=bounds,
            options={"maxfun": _MOST_PROJECTIONS, "gtol": _CLOSE_FIT, "ftol": 0.0},
            method="L-BFGS-B",
        )
        return step(fit.x)

    def _layered(self, entries: Vector) -> list[Array]:
        parts = np.split(entries, np.cumsum([layer.size for layer in self.log_q])[:-1])
        return [part.reshape(layer.shape) for part, layer in zip(parts, self.log_q, strict=True)]


def _share(part: Array, whole: Array) -> Array:
    return np.asarray(np.divide(part, whole, where=whole > 0, out=np.zeros_like(part)))
