"""How boldly the projection moves. A pace decides whether and when an answer is found, never what the answer is."""

from typing import NamedTuple

from reference.solvers.compilation import in_place

# Below the square of the projection's accuracy, since a constraint that is only just active has slack ≈ multiplier ≈
# √smoothing. The smoothing goes lower only while that changes the answer.
LOW_SMOOTHING = 1e-22


class Pace(NamedTuple):
    first_smoothing: float  # as a share of the first imbalance
    shrink: float  # what a full step leaves of the smoothing
    margin: float  # what it leaves of a slack or a multiplier, at least
    least_margin: float  # the same, near the end
    stride: float  # the change of a log-mass over which the linearisation is always trusted
    in_step: bool  # whether all rows take the shortest row's step, as in the textbook method
    patience: int  # how many iterations may pass without progress


# Each is tried if those before it fail. The first suits a target near the set, as in a run. The last is for a state
# that is fed so faintly that smoothing starves it, or that its mass takes thousands of iterations to fall into place.
PACES = (
    Pace(first_smoothing=3e-4, shrink=1e-5, margin=0.1, least_margin=2e-5, stride=5.0, in_step=False, patience=20),
    Pace(first_smoothing=0.03, shrink=0.02, margin=0.01, least_margin=5e-5, stride=5.0, in_step=False, patience=30),
    Pace(first_smoothing=1.0, shrink=0.1, margin=0.05, least_margin=0.05, stride=3.0, in_step=False, patience=200),
    Pace(first_smoothing=0.3, shrink=0.2, margin=0.1, least_margin=0.1, stride=2.0, in_step=True, patience=1000),
    Pace(first_smoothing=1e-20, shrink=0.1, margin=0.05, least_margin=0.05, stride=3.0, in_step=False, patience=5000),
)


@in_place
def next_margin(pace: Pace, undecided: float) -> float:
    """Steps may go nearer to the bounds as it becomes clear which constraints are active."""
    return min(pace.margin, max(pace.least_margin, 10 * undecided))


@in_place
def next_smoothing(pace: Pace, smoothing: float, margin: float, length: float, gap: float, imbalance: float) -> float:
    """It never grows, and it waits for the flows: running ahead of them would pin rows to the wrong faces."""
    wanted = max(min(pace.shrink, 2 * margin), (1 - length) ** 2) * gap
    restraint = pace.shrink * min(imbalance / 2, (imbalance / pace.shrink) ** 2)  # the square lets go of mere rounding
    return min(smoothing, max(wanted, restraint, LOW_SMOOTHING))
