from functools import cache

import gymnasium
import pytest

from reference.algorithm import Learner
from reference.errors import InvalidInput
from reference.instances.adversaries import own, seeded_run
from reference.instances.importers.toy_text import from_gymnasium
from reference.parameters import theorem1_parameters
from tests.reference.enumeration import lists
from tests.reference.instances.test_tables import least_loss

# Each horizon lets the goal be reached with steps to spare. The last two numbers are the range of the rewards.
MIXTURES = [("FrozenLake-v1", 12, 0, 1), ("FrozenLake8x8-v1", 20, 0, 1), ("CliffWalkingSlippery-v1", 30, -100, 0)]


def best_return(environment, horizon):
    """Backward induction on Gymnasium's own table."""
    core = environment.unwrapped

    @cache
    def value(state, steps):
        if steps == 0:
            return 0
        return max(
            sum(p * (reward + (0 if over else value(successor, steps - 1))) for p, successor, reward, over in row)
            for row in core.P[state].values()
        )

    return sum(p * value(state, horizon) for state, p in enumerate(core.initial_state_distrib))


@pytest.mark.parametrize(("name", "horizon", "lowest", "highest"), MIXTURES)
def test_slippery_worlds_are_mixtures_with_gymnasiums_optimal_value(name, horizon, lowest, highest):
    instance, expected = from_gymnasium(name, horizon), best_return(gymnasium.make(name), horizon)
    assert instance.mdp.dimension == 3
    assert horizon * highest - (highest - lowest) * least_loss(instance) == pytest.approx(expected, abs=1e-12)
    assert expected not in (0, -horizon)  # the value of never arriving


@pytest.mark.parametrize(("name", "horizon"), [(name, horizon // 2) for name, horizon, *_ in MIXTURES])
def test_the_learner_runs_on_them(name, horizon):
    instance = from_gymnasium(name, horizon)
    mdp = instance.mdp
    learner = Learner(mdp.features, theorem1_parameters(mdp.shape, 2, mdp.norm_bound))
    for episode in seeded_run(instance, learner, own, 2, seed=0):
        assert episode.update.after.transitions.contains(mdp.kernel)


def test_the_features_do_not_tell_how_slippery_the_ice_is():
    usual, firmer = (from_gymnasium(gymnasium.make("FrozenLake-v1", success_rate=rate), 4).mdp for rate in (0.4, 0.8))
    assert lists(usual.features) == lists(firmer.features)
    assert lists(usual.kernel) != lists(firmer.kernel)


def test_a_deterministic_world_gets_one_hot_features_and_starts_anywhere_it_may():
    environment = gymnasium.make("FrozenLake-v1", desc=["SFG", "FHS"], is_slippery=False)
    instance = from_gymnasium(environment, 1)
    assert (instance.state_names, instance.mdp.dimension) == ([["start"], ["0", "5"], ["end"]], 8)
    assert 1 - least_loss(instance) == best_return(environment, 1) == 0.5


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ("Taxi-v4", r"the one-hot embedding \(S = [\d,]+, d = [\d,]+\) is too large: [\d,]+ numbers \([\d,]+ MB\)"),
        ("Blackjack-v1", "BlackjackEnv has no transition table"),
        ("FrozenPond-v1", "cannot make 'FrozenPond-v1'"),
    ],
)
def test_what_cannot_be_imported_is_refused(environment, message):
    with pytest.raises(InvalidInput, match=message):
        from_gymnasium(environment, 20)


def test_a_table_that_is_not_the_whole_truth_is_refused():
    with pytest.raises(InvalidInput, match="fickle"):
        from_gymnasium(gymnasium.make("Taxi-v4", fickle_passenger=True), 2)
