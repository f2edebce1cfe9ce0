"""What a run of the claims found, and whether that is as it should be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from proofs_numeric.claim import Claim, Control
from proofs_numeric.context import Profile
from proofs_numeric.outcome import Outcome, Verdict


@dataclass(frozen=True)
class Attempt:
    """The outcome of one check. A check that raised is inconclusive, and `error` says what it raised."""

    outcome: Outcome
    error: str | None = None


@dataclass(frozen=True)
class Result:
    claim: Claim
    outcome: Outcome
    error: str | None
    controls: Sequence[tuple[Control, Attempt]]
    customised: bool  # whether the check ran on the user's instance or parts

    @property
    def verdict(self) -> Verdict:
        return self.outcome.verdict

    @property
    def controls_refuted(self) -> int:
        return sum(attempt.outcome.verdict is Verdict.REFUTED for _, attempt in self.controls)

    @property
    def problems(self) -> list[str]:
        """Why this claim fails the run. A vacuous or inconclusive verdict is shown, but is no failure."""
        found = []
        if self.error is not None:
            found.append(f"the check raised {self.error}")
        elif self.verdict is Verdict.REFUTED and self.claim.expected is not Verdict.REFUTED:
            found.append(f"refuted: {self.outcome.witness}")
        elif self.verdict is not Verdict.REFUTED and self.claim.expected is Verdict.REFUTED:
            found.append(f"its witness no longer refutes it: {self.outcome.detail}")
        for control, attempt in self.controls:
            if attempt.outcome.verdict is not Verdict.REFUTED:
                what = "got through" if attempt.error is None else f"raised {attempt.error}"
                found.append(f"the control “{control.description}” {what}")
        return found


@dataclass(frozen=True)
class Verification:
    """The finished claims, in the order in which they were given, and those that an interruption left open."""

    seed: int
    profile: Profile
    results: Sequence[Result]
    unfinished: Sequence[Claim] = ()
    stopped_by: BaseException | None = None
    own_parts: bool = False

    @property
    def partial(self) -> bool:
        return bool(self.unfinished)

    @property
    def passed(self) -> bool:
        return not self.partial and not any(result.problems for result in self.results)

    def __getitem__(self, claim_id: str) -> Result:
        return {result.claim.id: result for result in self.results}[claim_id]

    def summary(self) -> str:
        counts = Counter(result.verdict for result in self.results)
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]) or "none"
        expected = sum(r.verdict is Verdict.REFUTED and r.claim.expected is Verdict.REFUTED for r in self.results)
        caught = sum(result.controls_refuted for result in self.results)
        controls = sum(len(result.controls) for result in self.results)
        failed = sum(bool(result.problems) for result in self.results)
        sentences = [
            f"Verdicts: {verdicts}{f' ({expected} as expected)' if expected else ''}.",
            f"Controls refuted: {caught} of {controls}.",
            f"PARTIAL: {len(self.unfinished)} more did not finish." if self.partial else "",
            f"Cause: {self.stopped_by}" if isinstance(self.stopped_by, Exception) else "",
            f"FAILED: {failed} of {len(self.results)} claims." if failed else "",
        ]
        return " ".join(filter(None, sentences))

    def __str__(self) -> str:
        width = max((len(result.claim.id) for result in self.results), default=0)
        lines = [f"{r.claim.id:{width}}  {'; '.join(r.problems) or r.verdict}" for r in self.results]
        return "\n".join([*lines, self.summary()])
