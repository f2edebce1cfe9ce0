import json
from pathlib import Path

import pytest


@pytest.fixture
def record(call):
    call("convert", "tiny", "tiny.json")
    return json.loads(Path("tiny.json").read_text())


def saved(record):
    Path("mine.json").write_text(json.dumps(record))
    return "mine.json"


def test_a_valid_instance_is_described(call):
    ending = call("check", "tiny", "--json")
    assert ending.status == 0
    assert {"valid": True, "layers": [1, 2, 2, 1], "A": 2, "d": 2, "violations": []}.items() <= ending.json.items()


def test_every_violation_is_listed_with_its_place_and_size(call, record):
    record["features"][0][0][1][0][0] -= 0.01  # θ_0 = (1, 1), so this row sums to 0.99
    record["features"][2][1][0][0] = [2, -1]  # still a probability of 1, but of length √5
    record["losses"][0][1][0][1] = 1.5
    record["B"] = 1.2  # between ‖θ_1‖ = 1.118 and ‖θ_0‖ = ‖θ_2‖ = √2
    ending = call("check", saved(record), "--json")
    assert ending.status == 1
    assert {found["place"]: found["size"] for found in ending.json["violations"]} == pytest.approx(
        {
            "layer 0": 2**0.5 - 1.2,
            "layer 2": 2**0.5 - 1.2,
            "layer 2, state 1, action 0, next state 0": 5**0.5 - 1,
            "layer 0, state 0, action 1": 0.01,
            "losses[0], layer 1, state 0, action 1": 0.5,
        }
    )
    text = call("check", "mine.json").out
    assert "5 violations" in text
    assert "Divide the features by 2.23606798" in text
    assert "B ≥ 1.41421356" in text


def test_other_commands_refuse_an_invalid_instance(call, record):
    ending = call("run", saved(record | {"B": 1}), "--episodes", 1)
    assert (ending.status, ending.out) == (2, "")
    assert "B is too small" in ending.err


def test_a_repair_is_reported(call, record):
    assert not call("check", saved(record), "--json").json["rounding_repaired"]
    assert call("check", saved(record | {"B": 1.4142135}), "--json").json["rounding_repaired"]


def test_convert_does_not_overwrite_its_input(call, record):
    Path("link.json").symlink_to("tiny.json")
    assert call("convert", "tiny.json", "link.json").status == 2
