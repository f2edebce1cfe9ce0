from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

from reference.rowwise_sets import BoxSet, all_kernels
from reference.upper_occupancy import comp_uob, lower_occupancy, upper_occupancy, upper_occupancy_bound
from tests.reference.enumeration import enumerated_occupancy, exact_policy, fractions, lists

LAYERS, ACTIONS = (1, 2, 2, 1), 2


def corner_kernels(ends):
    """With two successors a row's set is a segment. q is linear in each row, so its extremes are at these kernels."""
    for corner in product(*(product(*layer) for layer in ends)):
        rows = [np.array([[p, 1 - p] for p in layer]).reshape(-1, ACTIONS, 2) for layer in corner]
        yield [*rows, np.ones((2, ACTIONS, 1), dtype=object)]


@pytest.fixture(scope="module")
def segments():
    rng = np.random.default_rng(3)
    ends = [fractions(np.sort(rng.integers(0, 11, (size * ACTIONS, 2))).astype(object)) / 10 for size in (1, 2)]
    corners = list(corner_kernels(ends))
    lower, upper = (
        [extreme([kernel[h] for kernel in corners], axis=0) for h in range(3)] for extreme in (np.min, np.max)
    )
    policy = [fractions([["1/3", "2/3"]]), fractions([["1/4", "3/4"], ["3/5", "2/5"]]), exact_policy((2, 1), 2, rng)[0]]
    return BoxSet(lower, upper), policy, [enumerated_occupancy(kernel, policy) for kernel in corners]


@pytest.mark.parametrize(("bound", "extreme"), [(upper_occupancy, np.max), (lower_occupancy, np.min)])
def test_bounds_equal_the_extremes_over_all_corner_kernels(segments, bound, extreme):
    box, policy, measures = segments
    assert lists(bound(policy, box)) == lists(extreme([q[h] for q in measures], axis=0) for h in range(3))


def test_bound_of_one_pair(segments):
    box, policy, measures = segments
    u = upper_occupancy_bound(policy, 1, 0, 1, box)
    assert isinstance(u, Fraction)
    assert u == max(q[1][0, 1] for q in measures)


def test_the_returned_kernel_attains_the_bound(segments):
    box, policy, _ = segments
    reach = comp_uob(policy, 2, 1, box.best_rows)
    kernel = [*reach.kernel, box.upper[-1]]
    assert box.contains(kernel, tolerance=0)
    assert enumerated_occupancy(kernel, policy)[2][1].sum() == reach.probability


def test_under_all_kernels_any_state_can_be_reached_or_missed_for_certain():
    everything = all_kernels([np.zeros((here, ACTIONS, there, 1)) for here, there in pairwise(LAYERS)])
    policy = [np.tile([0.25, 0.75], (size, 1)) for size in LAYERS[:-1]]
    assert lists(upper_occupancy(policy, everything)) == lists(policy)
    assert lists(lower_occupancy(policy, everything)) == lists([policy[0], 0 * policy[1], 0 * policy[2]])
