"""Which known misreadings give the numbers of a run that has failed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from checks.failures import Findings
from checks.misreadings.catalogue import MISREADINGS
from checks.misreadings.misreading import Version
from checks.protocol.trace import Step, TraceHeader
from checks.tolerances import UNKNOWN_TINY, Tolerance, Tolerances
from reference.arrays import Layered, Matrix
from reference.errors import LsuobError
from reference.occupancy import log_occupancy

MOST_STEPS = 500  # a misreading that has not shown by then is too slight to be one of these

# A wrong learner may run into anything: an empty set, an index out of range, a negative root.
DERAILED = (LsuobError, ArithmeticError, IndexError, ValueError)


def misreadings_of_run(header: TraceHeader, steps: Sequence[Step], tolerances: Tolerances) -> dict[str, str]:
    """Name ↦ summary, for each misreading that agrees with all of `steps`. They must include one that is wrong."""
    return {
        misreading.name: misreading.summary
        for misreading in MISREADINGS
        if "replay" in misreading.ops and explains_run(misreading.version, header, steps, tolerances)
    }


def explains_run(version: Version, header: TraceHeader, steps: Sequence[Step], tolerances: Tolerances) -> bool:
    """As in an audit, each step starts from the run's own q̂_k and takes its side in a tie."""
    tolerances = tolerances.for_set(header.set)
    choices = (state for step in steps for state in step.imaginary)
    follower = replace(version, imaginary_next_state=_following(version, choices, tolerances.closed_form))
    try:
        learner = follower.learner(header.features, header.parameters, header.set)
        for step in steps:
            update = learner.observe(step.trajectory)
            own = Step.of(step.trajectory, update)
            if not _agree(step, own, tolerances):
                return False
            q = [np.where(yours >= UNKNOWN_TINY, yours, x) for yours, x in zip(step.next_q, own.next_q, strict=True)]
            policy = version.line16_policy(update, version.induced_policy(q))
            learner.knowledge = replace(learner.knowledge, log_q=log_occupancy(q), policy=policy)
    except DERAILED:
        return False
    return True


def _following(version: Version, choices: Iterator[int], tolerance: Tolerance) -> Callable[[Matrix, Matrix], int]:
    def choose(candidates: Matrix, gram: Matrix) -> int:
        yours, own = next(choices), version.imaginary_next_state(candidates, gram)
        tied = all(Findings().compare_imaginary(state, candidates, gram, tolerance) for state in (yours, own))
        return yours if tied else own

    return choose


def _agree(yours: Step, own: Step, tolerances: Tolerances) -> bool:
    def close(given: Layered | None, expected: Layered | None, tolerance: Tolerance) -> bool:
        return all(tolerance.accepts(x, y) for x, y in zip(given or (), expected or (), strict=False))

    def ellipsoids(step: Step) -> Layered:
        return [np.asarray(part) for c in step.ellipsoids or () for part in (c.center, c.gram, c.radius)]

    return (
        list(yours.imaginary) == list(own.imaginary)
        and tolerances.upper_bound.accepts(yours.u, own.u)
        and close(yours.next_q, own.next_q, tolerances.mirror_step)
        and close(yours.policy, own.policy, tolerances.mirror_step)
        and close(ellipsoids(yours), ellipsoids(own), tolerances.signed_sum)
    )
