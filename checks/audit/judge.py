"""The judge of one step. It starts from the implementation's own q̂_k, u and tie-breaks, so errors do not compound."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from sys import float_info

import numpy as np

from checks.audit.iterate import Iterate
from checks.entries import Entries, flattened, largest_difference
from checks.failures import CENTER, GRAM, NEXT_Q, PAIR_AXES, POLICY, RADIUS, UPPER_BOUND, Failure, Findings, Quantity
from checks.protocol.trace import Step, TraceHeader
from checks.tolerances import UNKNOWN_TINY, Tolerance, Tolerances
from reference.arrays import Array, LogOccupancy, Loss, Occupancy, Policy
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet
from reference.loss_estimator import estimate_loss
from reference.mirror_descent import mirror_step, unconstrained_step
from reference.occupancy import log_occupancy
from reference.regression import regress_on_imaginary_state
from reference.transition_set import TransitionSet
from reference.upper_occupancy import upper_occupancy_bound

CONFIDENCE_SET = Quantity("ellipsoids", "confidence set", "line 14")
NEXT_LOG_Q = replace(NEXT_Q, name="next_log_q")

_SAME_OBJECTIVE = 1e-6  # two minimisers of the non-convex Eq. (4) count as tied if their divergences are this close


@dataclass(frozen=True, eq=False)
class Judged:
    """A step that passed: what the mirror step was given, and what the reference made of it."""

    log_q: LogOccupancy
    u: Sequence[float]
    transitions: TransitionSet
    next_q: Occupancy


class Judge:
    """Follows a run. `findings` has the largest errors so far and, once `step` has returned None, the failure."""

    def __init__(self, header: TraceHeader, tolerances: Tolerances) -> None:
        self.header, self.findings, self.episode = header, Findings(), 0
        self._tolerances = tolerances.for_set(header.set)
        self._tiny = float_info.min if tolerances.strict else UNKNOWN_TINY
        self._learner = header.learner()
        start = self._learner.knowledge
        self._regressions, self._transitions = list(start.regressions), start.transitions
        self._iterate = Iterate.exact(start.log_q, self._tiny)

    def step(self, step: Step) -> Judged | None:
        """Judge the next episode, up to the first value that is wrong. Each is judged before those that use it."""
        self.episode += 1
        if not (self._policy_passes(step) and self._imaginary_passes(step)):
            return None
        ellipsoids = self._regress(step)
        if not self._ellipsoids_pass(step, ellipsoids) or (u := self._checked_bounds(step)) is None:
            return None
        log_q = self._iterate.log_q
        try:
            self._transitions = self._learner.parts.transition_set(self.header.features, ellipsoids)
            next_q = self._mirror_step(step, u)
        except EmptyConfidenceSet as empty:
            self.findings.failures.append(Failure.of(CONFIDENCE_SET, f"{empty}, yet the run goes on", self._place()))
            return None
        return None if next_q is None else Judged(log_q, u, self._transitions, next_q)

    def _place(self, **axes: int) -> dict[str, int]:
        return {"episode": self.episode, **axes}

    def _compare(
        self,
        quantity: Quantity,
        yours: Entries,
        expected: Entries,
        tolerance: Tolerance,
        axes: Sequence[str] = PAIR_AXES,
    ) -> bool:
        """All layers at once, which costs a third. Only a failure is looked for layer by layer."""
        tolerance, given, true = _normal(tolerance), flattened(yours), flattened(expected)
        error, errors = float(abs(given - true).max()), self.findings.errors
        errors[quantity.name] = max(errors.get(quantity.name, 0.0), error)
        if error <= tolerance.absolute or tolerance.accepts(given, true):
            return True
        layers = list(map(np.asarray, yours)), list(map(np.asarray, expected))
        return self.findings.compare_layers(quantity, *layers, tolerance, axes, self._place())

    def _policy_passes(self, step: Step) -> bool:
        """Line 16 of the episode before, which gave π_k."""
        if step.policy is None:
            return True
        expected = self._iterate.policy
        if not self._iterate.is_known:
            expected = list(map(_nearest_distributions, step.policy, *self._iterate.policy_range))
        return self._compare(POLICY, step.policy, expected, self._tolerances.closed_form)

    def _imaginary_passes(self, step: Step) -> bool:
        """Line 6."""
        tolerance = self._tolerances.closed_form
        return all(
            self.findings.compare_imaginary(
                step.imaginary[h],
                self.header.features[h][s, a],
                self._regressions[h].gram,
                tolerance,
                self._place(layer=h, state=s, action=a),
            )
            for h, (s, a) in enumerate(step.trajectory.pairs)
        )

    def _regress(self, step: Step) -> list[Ellipsoid]:
        """Lines 8 to 10 and Lemma 1, from the implementation's own imaginary states."""
        for h, pair in enumerate(step.trajectory.pairs):
            candidates, arrived = self.header.features[h][pair], step.trajectory.states[h + 1]
            self._regressions[h] = regress_on_imaginary_state(
                self._regressions[h], candidates, step.imaginary[h], arrived
            )
        return [self._learner.ellipsoid(r.estimate(), r.gram) for r in self._regressions]

    def _ellipsoids_pass(self, step: Step, expected: Sequence[Ellipsoid]) -> bool:
        """Lines 8, 10 and 14, if the trace has the ellipsoids."""
        if step.ellipsoids is None:
            return True
        for quantity, tolerance, axes in (
            (GRAM, self._tolerances.signed_sum, ("row", "column")),
            (CENTER, self._tolerances.signed_sum, ("coordinate",)),
            (RADIUS, self._tolerances.closed_form, ()),
        ):
            yours, true = ([getattr(c, quantity.name) for c in layers] for layers in (step.ellipsoids, expected))
            if not self._compare(quantity, yours, true, tolerance, axes):
                return False
        return True

    def _checked_bounds(self, step: Step) -> list[float] | None:
        """Line 12. Returns the u to go on with, which is the implementation's own wherever that is positive."""
        tolerance, iterate = self._tolerances.upper_bound, self._iterate
        policy = iterate.policy if step.policy is None else [np.maximum(layer, 0) for layer in step.policy]
        expected = self._bounds(policy, step)
        if step.policy is None and not iterate.is_known and not tolerance.accepts(step.u, expected):
            # u grows with each π(a|s), so the ends of their ranges enclose it.
            least, largest = (self._bounds(end, step) for end in iterate.policy_range)
            expected = np.clip(step.u, least, largest).tolist()
        if self._compare(UPPER_BOUND, step.u, expected, tolerance, ()):
            return [u if u > 0 else max(true, float_info.min) for u, true in zip(step.u, expected, strict=True)]
        failure = self.findings.failures.pop()
        pair = zip(PAIR_AXES, step.trajectory.pairs[failure.place["layer"]], strict=True)
        self.findings.failures.append(replace(failure, place={**failure.place, **dict(pair)}))
        return None

    def _bounds(self, policy: Policy, step: Step) -> list[float]:
        visited = enumerate(step.trajectory.pairs)
        return [float(upper_occupancy_bound(policy, h, s, a, self._transitions)) for h, (s, a) in visited]

    def _mirror_step(self, step: Step, u: Sequence[float]) -> Occupancy | None:
        """Lines 13 and 15. Returns the reference's q̂_{k+1}, and takes the implementation's as the next iterate."""
        estimate = estimate_loss(self._learner.shape, step.trajectory, u, self.header.parameters.gamma)
        log_q = self._right_answer_nearest_to(step.next_q, estimate)
        q = _exp(log_q)
        if not self._compare(NEXT_Q, step.next_q, q, self._tolerances.mirror_step):
            return None
        if step.next_log_q is None:
            self._iterate = Iterate.recorded(step.next_q, log_q, self._tiny)
        elif self._compare(NEXT_LOG_Q, _exp(step.next_log_q), step.next_q, self._tolerances.closed_form):
            self._iterate = Iterate.exact(step.next_log_q, self._tiny)
        else:
            return None
        return q

    def _right_answer_nearest_to(self, yours: Occupancy, estimate: Loss) -> LogOccupancy:
        """ln q̂_{k+1}. More than one is right if entries of q̂_k are unknown, or if Eq. (4) is not convex."""
        iterate, eta, tolerance = self._iterate, self.header.parameters.eta, _normal(self._tolerances.mirror_step)
        answers = [mirror_step(iterate.log_q, estimate, eta, self._transitions).log_q]
        convex = self.header.set != "shared"
        if (convex and iterate.is_known) or tolerance.accepts(flattened(yours), flattened(_exp(answers[0]))):
            return answers[0]
        if not iterate.is_known:
            answers.append(iterate.step_nearest_to(yours, estimate, eta, self._transitions))
        if not convex:
            target = unconstrained_step(iterate.log_q, estimate, eta)
            member = self._transitions.project(log_occupancy([layer.clip(min=self._tiny) for layer in yours])).log_q
            if _divergence(member, target) <= _divergence(answers[0], target) + _SAME_OBJECTIVE:
                answers.append(member)
        return min(answers, key=lambda answer: largest_difference(_exp(answer), yours))


def _exp(log_q: LogOccupancy) -> list[Array]:
    return [np.exp(np.minimum(layer, 1)) for layer in log_q]  # a wrong logarithm must not overflow


def _divergence(log_q: LogOccupancy, log_target: LogOccupancy) -> float:
    """D_F(q, q̃) of an occupancy measure, up to a constant, from logarithms."""
    log_p, target = flattened(log_q), flattened(log_target)
    held = log_p > -np.inf
    return float(np.exp(log_p[held]) @ (log_p[held] - target[held]))


@cache
def _normal(tolerance: Tolerance) -> Tolerance:
    """Below the least normal float, no relative accuracy can be asked for."""
    return tolerance.at_least(float_info.min)


def _nearest_distributions(yours: Array, least: Array, largest: Array) -> Array:
    """`yours`, if its rows are distributions within the bounds, and otherwise distributions that differ from it."""
    bounded = yours.clip(least, largest) + float_info.min
    return np.asarray(bounded / bounded.sum(axis=1, keepdims=True))
