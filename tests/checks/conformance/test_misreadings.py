import re
from functools import cache
from pathlib import Path

import pytest

from checks.conformance.judge import judge, replayed_steps
from checks.conformance.run import conform
from checks.conformance.selection import select
from checks.misreadings.catalogue import MISREADINGS
from checks.misreadings.naming import misreadings_of_run
from checks.protocol.json_text import json_line
from checks.protocol.ops import OPS
from checks.protocol.server import as_json
from checks.tolerances import DEFAULT, Tolerance, Tolerances, choose_tolerances
from tests.checks.conformance.in_process import InProcess

PAGE = Path(__file__).parents[3] / "docs" / "misreadings.md"
BY_NAME = {misreading.name: misreading for misreading in MISREADINGS}


@cache
def stored(op, strict):
    return {entry.id: entry for entry in select(strict=strict, ops=[op]) if entry.case}


def documented_cases(misreading):
    row = next(line for line in PAGE.read_text().splitlines() if line.startswith(f"| `{misreading.name}` |"))
    assert misreading.summary.replace("|", "\\|") in row
    return [f"{misreading.ops[0]}-{name}" for name in re.findall(r"`([\w-]+-\d{3})`", row)]


def tenfold(tolerances):
    kinds = (tolerances.closed_form, tolerances.signed_sum, tolerances.upper_bound, tolerances.mirror_step)
    return Tolerances(*(Tolerance(10 * kind.relative, 10 * kind.absolute) for kind in kinds), tolerances.strict)


@pytest.mark.parametrize("name", BY_NAME)
def test_a_misreading_is_caught_and_named_as_documented(name):
    misreading = BY_NAME[name]
    op, subject, tolerances = (
        misreading.ops[0],
        InProcess(misreading.version),
        choose_tolerances(strict=misreading.strict),
    )
    listed = [stored(op, misreading.strict)[case] for case in documented_cases(misreading)]
    assert listed
    for entry in listed:
        assert judge(entry.case, subject.ask(op, entry.case.input), tenfold(tolerances)).failures

    is_dear = op in ("upper_occupancy", "mirror_step", "replay")
    report = conform(subject, listed if is_dear else list(stored(op, misreading.strict).values()), tolerances)
    assert name in report.failures[0].misreadings
    assert len(report.failures[0].misreadings) <= (3 if is_dear else 1)


def test_the_catalogue_covers_every_op():
    assert len(BY_NAME) == len(MISREADINGS) >= 30
    assert {misreading.ops[0] for misreading in MISREADINGS} == set(OPS)


@pytest.mark.parametrize("name", ["early-set", "stale-set", "no-gamma", "no-union-bound", "true-next-state"])
def test_a_run_without_the_optional_fields_is_still_caught_and_named(name):
    (entry,) = select(pattern="replay-rectangular-moving-set-001", ops=["replay"])
    output = as_json(OPS["replay"].answer(entry.case.input, BY_NAME[name].version))
    for line in output["episodes"]:
        del line["policy"], line["ellipsoids"]
    assert judge(entry.case, {"output": output}, DEFAULT).failures
    assert list(misreadings_of_run(*replayed_steps(entry.case.input, output), DEFAULT)) == [name]


def test_an_unknown_fault_gets_no_name_and_a_small_case():
    def wrong_in_third_state(op, given, output):
        for layer in output["q"]:
            if len(layer) > 2:
                layer[2][0] += 1e-6

    entries = [stored("occupancy", False)["occupancy-generic-010"]]
    report = conform(InProcess(edit=wrong_in_third_state), entries, DEFAULT)
    (failure,) = report.failures
    assert (failure.misreadings, failure.place["state"], failure.place["action"]) == ({}, 2, 0)
    assert len(json_line(report.cases[failure.case].input)) < entries[0].case.length / 4
