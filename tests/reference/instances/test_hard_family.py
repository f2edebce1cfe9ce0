import numpy as np
import pytest

from reference.errors import InvalidInput
from reference.instances.hard_family import EXAMPLE, GOOD, HardFamily, hard_instance
from reference.values import best_policy, expected_loss


def test_the_best_policy_matches_every_sign_and_finds_every_arm():
    """It pays ½ − mΔ in a block of phase 1, and ½ − ε in a bandit of phase 2."""
    member = EXAMPLE.draw(np.random.default_rng(3))
    kernel, loss = member.mdp.kernel, member.mean_loss
    sign_gap, arm_gap = 1 / (4 * 1000**0.5), (12 / 1000) ** 0.5 / 4
    assert expected_loss(kernel, best_policy(kernel, loss), loss) == pytest.approx(2 * (1 - 2 * sign_gap - arm_gap))
    assert sorted(kernel[0][0, :, GOOD]) == pytest.approx([0.5 - 2 * sign_gap, 0.5, 0.5, 0.5 + 2 * sign_gap])


def test_the_built_in_member_carries_its_bernoulli_losses():
    instance = hard_instance()
    assert (instance.mdp.shape.states, len(instance.losses)) == (17, 1000)
    last_layer = np.array([loss[-1] for loss in instance.losses])
    assert set(last_layer.flat) == {0, 1}
    assert last_layer.mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("sizes", "rule"),
    [
        ((10, 3, 4, 3, 100), "multiple of 4"),
        ((4, 3, 4, 3, 100), "at least 8"),
        ((8, 1, 4, 3, 100), "d and n"),
        ((8, 3, 4, 1, 100), "d and n"),
        ((8, 3, 3, 3, 100), "A must"),
        ((8, 5, 4, 3, 100), "A must"),
        ((8, 3, 4, 3, 11), "K must"),
    ],
)
def test_sizes_outside_the_hypotheses_are_refused(sizes, rule):
    with pytest.raises(InvalidInput, match=rule):
        HardFamily(*sizes)
