import subprocess
import sys
from fractions import Fraction

import gymnasium
import numpy as np
import pytest

from reference.instances.built_in import frozenlake, riverswim, tiny
from reference.layered_mdp import Shape
from reference.linear_mixture import definition1_violations
from tests.reference.enumeration import fractions


def test_tiny_is_valid_without_any_tolerance():
    mdp = tiny().mdp
    assert (mdp.shape, mdp.dimension, mdp.norm_bound) == (Shape((1, 2, 2, 1), 2), 2, 2**0.5)
    features, theta = ([fractions(layer) for layer in layers] for layers in (mdp.features, mdp.theta))
    assert definition1_violations(features, theta, Fraction(mdp.norm_bound), tolerance=0) == []


def test_the_lake_equals_gymnasiums_table():
    lake, table = frozenlake(), gymnasium.make("FrozenLake-v1").unwrapped.P
    assert lake.mdp.dimension == 3
    assert lake.state_names[0] == ["0"]
    for h, kernel in enumerate(lake.mdp.kernel[:-1]):
        here, there = ([int(name) for name in names] for names in lake.state_names[h : h + 2])
        expected = np.zeros_like(kernel)
        for s, a in np.ndindex(kernel.shape[:2]):
            for probability, successor, *_ in table[here[s]][a]:
                expected[s, a, there.index(successor)] += probability
        np.testing.assert_allclose(kernel, expected, atol=1e-15)


def test_the_river_carries_a_drifter_down_and_lets_a_swimmer_up():
    river = riverswim()
    assert river.mdp.kernel[3][1] == pytest.approx(np.array([[1, 0, 0, 0], [0.05, 0.35, 0.6, 0]]))
    assert river.losses[0][3].tolist() == [[0.995, 1], [1, 1], [1, 1], [1, 0]]


def test_built_ins_need_no_heavy_library():
    script = (
        "import sys; from reference.instances.built_in import frozenlake; frozenlake();"
        "print(*{'gymnasium', 'networkx', 'numba', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
