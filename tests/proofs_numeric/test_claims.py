"""Every claim and every control of the registry, in the quick profile. `-k FAMILY` selects a family."""

import pytest

from proofs_numeric.context import Context
from proofs_numeric.outcome import Verdict
from proofs_numeric.registry import registered

CLAIMS = registered()
CONTEXT = Context()  # one for all tests, so that each simulation runs once
CONTROLS = [(name, checked) for claim in CLAIMS for name, checked in claim.checks().items() if checked is not claim]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_verdict_is_the_expected_one(claim):
    outcome = claim.check(CONTEXT.named(claim.id))
    assert outcome.verdict is claim.expected, outcome
    assert outcome.verdict is not Verdict.REFUTED or outcome.witness


@pytest.mark.parametrize(("name", "control"), CONTROLS, ids=[name.replace(" ", "-") for name, _ in CONTROLS])
def test_control_is_refuted(name, control):
    outcome = control.check(CONTEXT.named(name))
    assert outcome.verdict is Verdict.REFUTED, f"{control.description} got through: {outcome}"
