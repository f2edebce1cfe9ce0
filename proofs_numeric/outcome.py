"""What a check found: a verdict, and the evidence for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal


class Verdict(StrEnum):
    PROVED = "proved"  # settled by sympy, z3, or exact or ball arithmetic, within a stated scope
    HOLDS = "holds"  # no violation in the trials: evidence, not proof
    VACUOUS = "vacuous"  # true here only because the bound exceeds the trivial one
    INCONCLUSIVE = "inconclusive"  # too few trials to tell
    REFUTED = "refuted"


@dataclass(frozen=True)
class Series:
    """One curve of a plot, in a few hundred points at most. Bounds are dashed, and `band` is (low, high)."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "dashed", "points"] = "line"
    band: tuple[Sequence[float], Sequence[float]] | None = None


@dataclass(frozen=True)
class Plot:
    """The data of a figure, which the report draws. All labels are plain text."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    caption: str = ""


@dataclass(frozen=True)
class Outcome:
    """A verdict with its evidence. All text is plain, and `dataclasses.replace` adds to what a helper returned."""

    verdict: Verdict
    detail: str  # one sentence: a proof's scope, what was sampled, or the K from which a vacuous bound bites
    tightness: float | None = None  # the worst ratio of the left side to the right
    trials: int | None = None
    runs: int | None = None  # for a claim that assumes coverage: the runs that were made,
    covered: int | None = None  # those in which θ* stayed covered,
    binding: int | None = None  # and those in which the ellipsoid cut off some distribution
    witness: str | None = None  # where a refuted claim fails
    figures: Mapping[str, float | str] = field(default_factory=dict)
    plots: Sequence[Plot] = ()
