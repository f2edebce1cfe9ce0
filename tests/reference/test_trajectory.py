from dataclasses import replace

import numpy as np
import pytest

from reference.layered_mdp import Shape
from reference.trajectory import Trajectory, require_trajectory
from tests.reference.refusals import refused

SHAPE = Shape((1, 3, 1), 2)
VALID = Trajectory((0, 2, 0), (np.int64(1), 0), (0.0, 1.0))


def test_a_valid_trajectory():
    require_trajectory(VALID, SHAPE)
    assert VALID.pairs == [(0, 1), (2, 0)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"states": (0, 2)}, "states must have 3 entries for H = 2, not 2"),
        ({"states": (0, 3, 0)}, "states[1] must be an integer from 0 to 2, not 3"),
        ({"states": (0, 1.0, 0)}, "states[1] must be an integer from 0 to 2, not 1.0"),
        ({"actions": (0,)}, "actions must have 2 entries for H = 2, not 1"),
        ({"actions": (0, -1)}, "actions[1] must be an integer from 0 to 1, not -1"),
        ({"losses": (0.5,)}, "losses must have H = 2 entries, not 1"),
        ({"losses": (0.5, 1.5)}, "losses[1] must lie in [0, 1], not 1.5"),
        ({"losses": (-0.5, 1)}, "losses[0] must lie in [0, 1], not -0.5"),
        ({"losses": (np.nan, 1)}, "losses[0] must lie in [0, 1], not nan"),
    ],
)
def test_an_invalid_entry_is_named(change, message):
    with refused(message):
        require_trajectory(replace(VALID, **change), SHAPE)
