"""Whether an audit could have noticed anything: with a small η, a whole step is smaller than the tolerance."""

from contextlib import suppress
from math import exp, expm1

import numpy as np

from checks.audit.judge import Judged
from checks.entries import flattened
from checks.protocol.trace import Step, TraceHeader
from checks.tolerances import CLOSED_FORM
from reference.errors import SolverFailure
from reference.linear_mixture import shape_of_features
from reference.loss_estimator import estimate_loss
from reference.mirror_descent import mirror_step

_MARGIN = 2  # an implementation's noise may cancel part of a fault, so the fault must stand clear of it
_NEW_RECORD = 1.1  # how much more promising than any before an episode must be, to be worth a second projection


class Resolution:
    """The size of the run's steps, and how far dropping γ from line 13 would have moved one of them.

    That is the slightest of the common faults: it changes a step of order η by a term of order ηγ.
    """

    def __init__(self, header: TraceHeader) -> None:
        self._parameters, self._shape = header.parameters, shape_of_features(header.features)
        self._steps, self._total_step, self._best_promise = 0, 0.0, 0.0
        self.gamma_effect: float | None = None  # None while γ has made no difference

    @property
    def typical_step(self) -> float:
        """The mean over the episodes of max |q̂_{k+1} − q̂_k|."""
        return self._total_step / max(self._steps, 1)

    def hidden_by(self, error: float) -> str | None:
        """A fault that the largest error in q̂ could hide. An error of float64 rounding's size is no error."""
        if error <= CLOSED_FORM:
            return None
        if self.gamma_effect is not None and _MARGIN * error >= self.gamma_effect:
            return f"dropping γ from line 13 would move it by only {self.gamma_effect:.2g}"
        if self._parameters.gamma == 0 and _MARGIN * error >= self.typical_step:
            return f"a typical step moves it by only {self.typical_step:.2g}"
        return None

    def observe(self, step: Step, judged: Judged) -> None:
        self._steps += 1
        self._total_step += float(abs(flattened(judged.next_q) - np.exp(flattened(judged.log_q))).max())
        promise = self._promise(step, judged)
        if promise > _NEW_RECORD * self._best_promise:
            self._best_promise = promise
            with suppress(SolverFailure):  # without γ, ℓ̂ has no bound. Another episode will serve
                self.gamma_effect = max(self.gamma_effect or 0.0, self._effect(step, judged))

    def _promise(self, step: Step, judged: Judged) -> float:
        """A cheap stand-in for the effect: what it would be if each layer were only scaled back to mass 1."""
        eta, gamma, trajectory = self._parameters.eta, self._parameters.gamma, step.trajectory
        promise = 0.0
        for log_q, pair, loss, u in zip(judged.log_q, trajectory.pairs, trajectory.losses, judged.u, strict=True):
            mass, penalty = exp(log_q[pair]), eta * loss / (u + gamma)
            if (others := 1 - mass) > 0:
                left = mass * exp(-penalty)
                lost = -left * expm1(-penalty * gamma / u)  # without γ, this much less is left
                promise += others / (others + left) * lost / (others + (left - lost))
        return promise

    def _effect(self, step: Step, judged: Judged) -> float:
        estimate = estimate_loss(self._shape, step.trajectory, judged.u, 0.0)
        without = mirror_step(judged.log_q, estimate, self._parameters.eta, judged.transitions).log_q
        return float(abs(np.exp(flattened(without)) - flattened(judged.next_q)).max())
