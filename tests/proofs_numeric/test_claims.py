"""Every claim and every control of the registry, in the quick profile. `-k FAMILY` selects a family."""

import pytest

from proofs_numeric.context import Context
from proofs_numeric.outcome import Verdict
from proofs_numeric.registry import registered

CLAIMS = registered()
CONTEXT = Context()  # one for all tests, so that each simulation runs once


@pytest.mark.parametrize("claim", [pytest.param(claim, id=claim.id) for claim in CLAIMS])
def test_verdict_is_the_expected_one(claim):
    outcome = claim.check(CONTEXT.named(claim.id))
    assert outcome.verdict is claim.expected, outcome
    assert outcome.verdict is not Verdict.REFUTED or outcome.witness


@pytest.mark.parametrize(
    ("name", "control"),
    [
        pytest.param(f"{claim.id} control {index}", control, id=f"{claim.id}-{index}")
        for claim in CLAIMS
        for index, control in enumerate(claim.controls)
    ],
)
def test_control_is_refuted(name, control):
    outcome = control.check(CONTEXT.named(name))
    assert outcome.verdict is Verdict.REFUTED, f"{control.description} got through: {outcome}"
