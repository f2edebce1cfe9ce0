import pickle

import numpy as np
import pytest

from reference.errors import EmptyConfidenceSet
from reference.violations import Violation, require_valid, violations_of
from tests.reference.refusals import refused


def test_an_excess_equal_to_the_tolerance_passes():
    assert violations_of("rule", 2, np.array([0.5, 0.75]), 0.5) == [Violation("rule", "layer 2, state 1", 0.75)]


@pytest.mark.parametrize(("count", "ending"), [(5, ""), (7, "; and 2 more")])
def test_a_refusal_spells_out_five_violations_and_counts_the_rest(count, ending):
    with refused("invalid thing: " + "; ".join(f"{n}: rule (off by 0.333)" for n in range(5)) + ending):
        require_valid("thing", [Violation("rule", str(n), 1 / 3) for n in range(count)])


@pytest.mark.parametrize(("place", "words"), [((1,), "layer 1"), ((1, 0, 2), "layer 1, state 0, action 2")])
def test_an_empty_set_keeps_its_place_when_sent_between_processes(place, words):
    error = pickle.loads(pickle.dumps(EmptyConfidenceSet(*place)))
    assert str(error) == f"the confidence set holds no distribution at {words}"
    assert error.args == (*place, None, None)[:3]
