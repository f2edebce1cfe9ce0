"""A claim is data: what is stated and where, what it rests on, how it is checked, and how the check can fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

from proofs_numeric.context import Context, Simulation
from proofs_numeric.outcome import Outcome, Verdict

Check: TypeAlias = Callable[[Context], Outcome]


class Origin(StrEnum):
    PRINTED = "printed"  # the main text states it
    RECONSTRUCTED = "reconstructed"  # a step or a constant that the main text leaves out
    REPAIR = "our repair"  # it departs from the main text


class Method(StrEnum):
    SYMBOLIC = "symbolic"  # sympy or z3
    EXACT = "exact"  # rational or ball arithmetic, enumeration, dynamic programming
    RANDOMIZED = "randomized"  # a relation that must hold in every trial
    STATISTICAL = "statistical"  # a probability, estimated from independent trials


@dataclass(frozen=True)
class Control:
    """A wrong variant, which the claim's own check must refute. It never sees the user's instance or parts."""

    description: str
    check: Check
    uses: Sequence[Simulation[Any]] = ()


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement of the paper, or one link in its proof."""

    id: str  # "family.name", as in "lemma2.trivial_bound"
    title: str  # a few plain words
    paper: str  # its place, as in "Lemma 2" or "Eq. (4)"
    statement: str  # prose, with LaTeX between $...$ or $$...$$
    origin: Origin
    method: Method
    expected: Verdict  # in the quick profile; a vacuous claim may hold in the full one
    check: Check
    controls: Sequence[Control] = ()
    why_no_control: str = ""
    rests_on: Sequence[str] = ()
    set: str | None = None  # the reading or readings of Eq. (3) that it is about, if that matters
    uses: Sequence[Simulation[Any]] = ()  # the simulations that `check` reads, so that the runner makes each once
    customisable: bool = False  # whether `check` gets the user's instance and parts, or the defaults
    fixed_instance: bool = False  # whether it takes her parts only, because it is about an instance made for it

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    def checks(self) -> dict[str, "Claim | Control"]:
        """The claim and then its controls, under the names that seed their random streams."""
        return {self.id: self} | {f"{self.id} control {index}": control for index, control in enumerate(self.controls)}
