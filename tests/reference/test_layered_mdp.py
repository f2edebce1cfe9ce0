import numpy as np
import pytest

from reference.layered_mdp import (
    Shape,
    kernel_violations,
    loss_violations,
    policy_violations,
    require_tables,
    shape_of,
    uniform_policy,
)
from tests.reference.enumeration import fractions, lists
from tests.reference.refusals import refused, spelled


def zeros(*sizes):
    return [np.zeros(size) for size in sizes]


def test_sizes_of_a_shape():
    shape = shape_of(zeros((1, 4, 2), (2, 4, 3), (3, 4, 1)))
    assert shape == Shape((1, 2, 3, 1), 4)
    assert (shape.horizon, shape.states, shape.tables) == (3, 7, [(1, 4), (2, 4), (3, 4)])


def test_smallest_shape():
    assert shape_of(zeros((1, 1, 1))) == Shape((1, 1), 1)


@pytest.mark.parametrize("layers", [(), (1,), (2, 1), (1, 2), (1, 1, 2), (1, 0, 1)])
def test_invalid_layers_are_named(layers):
    with refused(f"layers must be two or more positive sizes that begin and end with 1: {layers}"):
        Shape(layers, 2)


def test_no_actions():
    with refused("A must be at least 1, not 0"):
        Shape((1, 1), 0)


def test_kernel_without_layers():
    with refused("kernel must have at least one layer"):
        shape_of([])


@pytest.mark.parametrize("size", [(2, 2), (2, 0, 1)])
def test_kernel_with_missing_or_empty_axes(size):
    with refused(f"kernel[1] must have the non-empty axes [s][a][s'], but has the shape {size}"):
        shape_of(zeros((1, 2, 2), size))


@pytest.mark.parametrize("size", [(3, 2, 1), (2, 3, 1), (2, 2, 2)])
def test_layers_that_do_not_fit_each_other(size):
    with refused(
        f"kernel[1] has the shape {size} where (2, 2, 1) fits the other layers: the axes are [s][a][s'], "
        "the first and the last layer hold one state, and s' runs over the next layer"
    ):
        shape_of(zeros((1, 2, 2), size))


def test_tables_must_fit_the_shape():
    shape = Shape((1, 3, 1), 2)
    require_tables("policy", zeros((1, 2), (3, 2)), shape)
    with refused("policy has 1 layers, but H is 2"):
        require_tables("policy", zeros((1, 2)), shape)
    with refused("policy[1] has the shape (2, 3), but its axes [s][a] need (3, 2)"):
        require_tables("policy", zeros((1, 2), (2, 3)), shape)


def test_every_violation_of_a_kernel_is_listed():
    kernel = [np.array([[[1.25, -0.25], [0.5, 0.49]]]), np.array([[[1.0], [1.0]], [[1.5], [1.0]]])]
    assert spelled(kernel_violations(kernel)) == [
        "layer 0, state 0, action 0, next state 1: P(·|s,a) must not be negative (off by 0.25)",
        "layer 0, state 0, action 1: P(·|s,a) must sum to 1 (off by 0.01)",
        "layer 1, state 1, action 0: P(·|s,a) must sum to 1 (off by 0.5)",
    ]
    assert kernel_violations(kernel, tolerance=0.5) == []


def test_rounding_is_forgiven_unless_the_check_is_exact():
    policy = [fractions([["1/2", "1/2"]]) + fractions([[0, "1e-30"]])]
    assert policy_violations(policy) == []
    assert spelled(policy_violations(policy, tolerance=0)) == ["layer 0, state 0: π(·|s) must sum to 1 (off by 1e-30)"]


@pytest.mark.parametrize(("value", "size"), [(-0.25, "0.25"), (1.5, "0.5"), (np.nan, "nan")])
def test_loss_outside_the_unit_interval(value, size):
    loss = [np.array([[0.0, 1.0]]), np.array([[0.0, 1.0], [value, 0.5]])]
    assert spelled(loss_violations(loss)) == [f"layer 1, state 1, action 0: ℓ(s,a) must lie in [0, 1] (off by {size})"]


def test_uniform_policy():
    assert lists(uniform_policy(Shape((1, 2, 1), 4))) == [[[0.25] * 4], [[0.25] * 4] * 2]
