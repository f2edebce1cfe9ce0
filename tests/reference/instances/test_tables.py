import re
from itertools import permutations

import numpy as np
import pytest

from reference.errors import InvalidInput
from reference.instances.importers.tables import from_mixture, from_tabular, losses_from_rewards
from reference.values import best_policy, expected_loss
from tests.reference.enumeration import lists

RNG = np.random.default_rng(0)
P = RNG.dirichlet(np.ones(3), (3, 2))  # [s, a, s']
LOSS = RNG.random((3, 2))
CHAIN = np.eye(4)[[[0, 1], [1, 2], [2, 2], [3, 0]]]  # action 1 moves on; nothing leads to state 3


def least_loss(instance, k=0):
    kernel, loss = instance.mdp.kernel, instance.losses[k]
    return expected_loss(kernel, best_policy(kernel, loss), loss)


def flat_values(kernels, losses):
    """Backward induction on the flat states."""
    value = np.zeros(len(losses[0]))
    for kernel, loss in zip(kernels[::-1], losses[::-1], strict=True):
        value = (loss + kernel @ value).min(axis=1)
    return value


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_every_order_of_the_axes_gives_the_same_mdp(order):
    axes = " ".join(np.array(["s", "a", "s'"])[list(order)])
    instance = from_tabular(P.transpose(order).tolist(), axes, horizon=3, start=2, losses=LOSS.T, loss_axes="a, s")
    assert least_loss(instance) == pytest.approx(flat_values([P] * 3, [LOSS] * 3)[2])
    assert (instance.mdp.shape.layers, instance.mdp.dimension) == ((1, 3, 3, 1), 18)


def test_a_start_distribution_takes_one_free_step():
    instance = from_tabular(P, "s a s'", horizon=2, start=[0.25, 0, 0.75], losses=LOSS, state_names="xyz")
    assert instance.state_names == [["start"], ["x", "z"], ["x", "y", "z"], ["end"]]
    assert least_loss(instance) == pytest.approx(flat_values([P] * 2, [LOSS] * 2) @ [0.25, 0, 0.75])


def test_unreachable_states_are_pruned_and_names_kept():
    instance = from_tabular(CHAIN, "s a s'", horizon=4, state_names=["a", "b", "c", "d"])
    assert instance.state_names == [["a"], ["a", "b"], ["a", "b", "c"], ["a", "b", "c"], ["end"]]
    assert not instance.losses


def test_kernels_and_losses_that_change_with_the_step_and_the_episode():
    rng = np.random.default_rng(1)
    kernels, losses = rng.dirichlet(np.ones(3), (4, 3, 2)), rng.random((5, 4, 3, 2))
    instance = from_tabular(kernels, "h s a s'", losses=losses, loss_axes="k h s a")
    assert [least_loss(instance, k) for k in range(5)] == pytest.approx([flat_values(kernels, x)[0] for x in losses])


def test_a_loss_on_transitions_is_averaged():
    on_arrival = np.broadcast_to([0.0, 0.5, 1.0], P.shape)
    instance = from_tabular(P, "s a s'", horizon=2, losses=on_arrival, loss_axes="s a s'")
    assert least_loss(instance) == pytest.approx(flat_values([P] * 2, [P @ [0, 0.5, 1]] * 2)[0])


def test_an_unavailable_action_is_never_better_whatever_its_entries():
    available = np.array([[False, True], [True, True], [True, False]])
    kernel, rewards = np.where(available[..., None], P, np.nan), np.where(available, 5 - 9 * LOSS, -np.inf)
    losses = losses_from_rewards(rewards, (-4, 5))
    instance = from_tabular(kernel, "s a s'", horizon=3, losses=losses, available=available)
    assert least_loss(instance) == pytest.approx(flat_values([P] * 3, [np.where(available, LOSS, np.inf)] * 3)[0])


def test_single_precision_rows_are_made_to_sum_to_one():
    instance = from_tabular(P.astype(np.float32), "s a s'", horizon=3)
    assert abs(instance.mdp.kernel[1].sum(axis=2) - 1).max() < 1e-15


@pytest.mark.parametrize("weights", [[0.25, 0.75], [[0.25, 0.75], [1, 0], [0.5, 0.5]]])
def test_a_mixture_has_the_value_of_its_weighted_kernel(weights):
    bases = np.array([P, P[:, :, ::-1]])
    instance = from_mixture(bases, "i s a s'", weights, horizon=3, start=[0.5, 0.5, 0], losses=LOSS)
    kernels = [np.tensordot(step, bases, 1) for step in np.broadcast_to(weights, (3, 2))]
    assert least_loss(instance) == pytest.approx(flat_values(kernels, [LOSS] * 3) @ [0.5, 0.5, 0])
    assert instance.mdp.dimension == 2


def test_a_mixtures_features_do_not_depend_on_its_weights():
    bases = [CHAIN, CHAIN[:, :, ::-1]]
    first, second = (from_mixture(bases, "i s a s'", weights, horizon=3).mdp for weights in ([1, 0], [0.5, 0.5]))
    assert lists(first.features) == lists(second.features)


def test_rewards_become_losses():
    assert losses_from_rewards([-2, 0, 6]).tolist() == [1, 0.75, 0]
    assert losses_from_rewards([3, 3]).tolist() == [0, 0]
    with pytest.raises(InvalidInput, match="enclose the rewards"):
        losses_from_rewards([0, 2], (0, 1))


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"axes": "s a"}, "must be an ordering of"),
        ({"axes": "h s a s'"}, "kernel has the shape (3, 2, 3), which does not fit"),
        ({"axes": "a s s'"}, "kernel has 2 states along s but 3 along s'"),
        ({"kernel": [[[1.0]], [[0.5, 0.5]]]}, "kernel must be a rectangular array"),
        ({"kernel": changed(P, (2, 1), 0.33)}, "kernel must sum to 1 over s', but has 0.99 at state 2, action 1"),
        ({"kernel": changed(P, (1, 0, 2), np.nan)}, "but has nan at state 1, action 0, next state 2"),
        ({"horizon": None}, "horizon must be given"),
        ({"horizon": 2.5}, "horizon must be an integer from 1 to 10,000, not 2.5"),
        ({"horizon": 10**12}, "horizon must be an integer from 1 to 10,000"),
        ({"kernel": [P] * 2, "axes": "h s a s'"}, "kernel has 2 steps along h, but the horizon is 3"),
        ({"start": 3}, "start must be a state from 0 to 2"),
        ({"start": [0.5, 0.25, 0]}, "start must sum to 1"),
        ({"losses": changed(LOSS, (1, 1), -3)}, "but has -3 at state 1, action 1"),
        ({"losses": LOSS.T}, "losses has the shape (2, 3), but there are 3 states and 2 actions"),
        ({"available": [[1, 1], [0, 0], [1, 0]]}, "state 1 has no available action"),
        ({"available": [[1, 1]]}, "available has the shape (1, 2)"),
        ({"state_names": "xy"}, "state_names has 2 entries for 3 states"),
        ({"loss": LOSS}, "unknown keyword 'loss'"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        from_tabular(**{"kernel": P, "axes": "s a s'", "horizon": 3} | change)


@pytest.mark.parametrize(("weights", "message"), [([0.5, 0.4], "weights must sum to 1"), ([1], "1 weights for 2")])
def test_bad_weights_are_named(weights, message):
    with pytest.raises(InvalidInput, match=message):
        from_mixture([P, P], "i s a s'", weights, horizon=2)
