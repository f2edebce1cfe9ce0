"""The runner's rules, on toy claims."""

from dataclasses import replace

import pytest

from proofs_numeric.claim import Control
from proofs_numeric.context import Context, Simulation
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.registry import selected
from proofs_numeric.runner import verify
from reference.algorithm import PAPER
from reference.errors import InvalidInput
from reference.instances.built_in import tiny
from reference.variants.radius import sharper_radius
from tests.proofs_numeric.toy_claims import says, toy


def raises(error):
    def check(*arguments):
        raise error

    return check


@pytest.mark.parametrize("verdict", Verdict)
@pytest.mark.parametrize("expected", [Verdict.HOLDS, Verdict.REFUTED])
def test_a_run_passes_when_exactly_the_right_claims_are_refuted(verdict, expected):
    verification = verify([toy(check=says(verdict), expected=expected)], jobs=1)
    assert verification.passed == ((verdict is Verdict.REFUTED) == (expected is Verdict.REFUTED))


@pytest.mark.parametrize("check", [says(Verdict.HOLDS), says(Verdict.INCONCLUSIVE), raises(ValueError())])
def test_a_control_that_is_not_refuted_fails_the_run(check):
    verification = verify([toy(controls=[Control("sly", check)])], jobs=1)
    assert not verification.passed
    assert "sly" in verification["toy.claim"].problems[0]


def test_a_broken_check_fails_the_run_and_spares_the_others():
    broken = Simulation("broken", raises(KeyError("in a run")))
    claims = [
        toy(id="toy.raises", check=raises(ValueError("in a check"))),
        toy(id="toy.reads", uses=[broken]),
        toy(id="toy.forgets", check=lambda context: True),
        toy(),
    ]
    first, second, third, last = (result.problems for result in verify(claims, jobs=1).results)
    assert "in a check" in first[0]
    assert "in a run" in second[0]
    assert "Outcome" in third[0]
    assert last == []


def test_a_simulation_runs_once_and_gives_what_a_lone_check_would_get():
    made = []

    def run(context, index):
        made.append(index)
        return context.rng.random()

    def check(context):
        return Outcome(Verdict.HOLDS, str(context.runs(simulation)))

    simulation = Simulation("draws", run, quick=3, full=5)
    claims = [toy(id=f"toy.{name}", check=check, uses=[simulation]) for name in "ab"]
    first, second = verify(claims, seed=7, jobs=1).results
    assert made == [0, 1, 2]
    assert first.outcome == second.outcome == check(Context(seed=7)) != check(Context(seed=8))
    assert len(set(Context(profile="full").runs(simulation))) == 5


@pytest.mark.parametrize("shared", [False, True])
def test_only_a_customisable_claim_sees_what_the_user_gave(shared):
    def seen(context, index=0):
        return f"{context.instance is not None} {context.parts is not PAPER}"

    def check(context):
        return Outcome(Verdict.HOLDS, context.runs(uses[0])[0] if shared else seen(context))

    uses = [Simulation("seen", seen)] if shared else []
    claim = toy(check=check, uses=uses, controls=[Control("blind", check, uses)])
    claims = [replace(claim, customisable=True), replace(claim, id="toy.fixed")]
    own, fixed = verify(claims, instance=tiny(), parts=replace(PAPER, radius=sharper_radius), jobs=1).results
    assert (own.outcome.detail, own.customised) == ("True True", True)
    assert (fixed.outcome.detail, fixed.customised) == ("False False", False)
    assert own.controls[0][1].outcome.detail == "False False"


def test_an_interruption_keeps_what_was_finished():
    claims = [toy(), toy(id="toy.slow", check=raises(KeyboardInterrupt())), toy(id="toy.never")]
    verification = verify(claims, jobs=1)
    assert [result.claim.id for result in verification.results] == ["toy.claim"]
    assert [claim.id for claim in verification.unfinished] == ["toy.slow", "toy.never"]
    assert not verification.passed
    assert "PARTIAL" in str(verification)


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ([toy(), toy()], "have the id"),
        ([toy(controls=[])], "why_no_control"),
        ([toy(id="toy.a", rests_on=["toy.b"]), toy(id="toy.b", rests_on=["toy.a"])], "circle"),
        ([], "no claim"),
    ],
)
def test_ill_formed_claims_are_refused(claims, cause):
    with pytest.raises(InvalidInput, match=cause):
        verify(claims, jobs=1)


@pytest.mark.parametrize("option", [{"seed": -1}, {"profile": "long"}, {"jobs": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(InvalidInput, match=next(iter(option))):
        verify([toy()], **option)


def test_a_whole_id_selects_that_claim_alone():
    short, long = toy(id="toy.bound"), toy(id="toy.bound_again")
    assert selected([short, long], "toy.bound") == [short]
    assert selected([short, long], "BOUND") == [short, long]
