"""Claims that take no time, for the tests of the runner and the report."""

from functools import partial

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.outcome import Outcome, Verdict


def says(verdict, **evidence):
    return lambda context: Outcome(verdict, "as told", **evidence)


toy = partial(
    Claim,
    id="toy.claim",
    title="A toy",
    paper="Lemma 0",
    statement="$1 = 1$",
    origin=Origin.PRINTED,
    method=Method.EXACT,
    expected=Verdict.HOLDS,
    check=says(Verdict.HOLDS),
    controls=[Control("a wrong toy", says(Verdict.REFUTED, witness="here"))],
)
