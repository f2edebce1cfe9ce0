"""A slice of the stress run, the kinds of input that once failed, and closed forms at the extremes."""

from dataclasses import replace
from fractions import Fraction
from math import log

import numpy as np
import pytest

from checks.corner_cases import corner_case
from checks.stress_cases import KINDS, stress_case
from checks.stress_errors import ALLOWED, condition_errors, refined_errors
from reference.algorithm import Learner, Parts
from reference.ellipsoid import Ellipsoid
from reference.errors import EmptyConfidenceSet, InvalidInput, SolverFailure
from reference.instances.adversaries import seeded_run, switching
from reference.instances.built_in import BUILT_IN
from reference.occupancy import occupancy_violations
from reference.parameters import Parameters
from reference.readings import READINGS
from reference.rowwise_sets import BoxSet, RectangularSet, all_kernels
from reference.solvers import projection
from reference.solvers.paces import PACES
from reference.solvers.polytopes import inverse_norms
from reference.upper_occupancy import upper_occupancy

CONVEX = ["rectangular", "interval"]
ONCE_FAILED = {
    "smoothing held up by rounding": [19, 88, 145],
    "a narrow face feeds a light state": [63, 177, 405],
    "smoothing grew while a state lost mass": [150, 224, 489],
    "a singular Newton system": [159],
    "the boldest pace stalls": [586, 1422],
    "a row drifted out of its ball": [2976, 3052],
    "a long fall looks like a stall": [109979],
    "a huge multiplier held a row still": [100412],
    "rows slid along their spheres": [202514, 203844, 205706, 205896],
}


def beyond(errors):
    return {name: error for name, error in errors.items() if not error <= ALLOWED[name]}


@pytest.mark.parametrize("first_seed", range(len(KINDS)))
def test_stress_slice_meets_the_optimality_conditions(first_seed):
    for seed in range(first_seed, 16 * len(KINDS), len(KINDS)):
        assert beyond(condition_errors(stress_case(seed))) == {}, seed


@pytest.mark.parametrize("first_seed", range(len(KINDS)))
def test_wide_cases_meet_the_optimality_conditions(first_seed):
    for seed in range(first_seed, 2 * len(KINDS), len(KINDS)):
        assert beyond(condition_errors(stress_case(seed, wide=True))) == {}, seed


@pytest.mark.parametrize("seed", [100522, 100830, 101206, 111759])
def test_wide_cases_that_once_failed(seed):
    assert beyond(condition_errors(stress_case(seed, wide=True))) == {}


@pytest.mark.parametrize("seeds", ONCE_FAILED.values(), ids=ONCE_FAILED)
def test_kinds_that_once_failed(seeds):
    assert [beyond(condition_errors(stress_case(seed))) for seed in seeds] == [{}] * len(seeds)


@pytest.mark.parametrize(("seed", "wide"), [(209001, False), (211477, False), (221921, False), (105337, True)])
def test_light_states_beside_degenerate_corners_match_the_polisher(seed, wide):
    assert beyond(refined_errors(stress_case(seed, wide))) == {}


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_corner_cases_match_the_polisher(first_seed):
    for seed in range(first_seed, first_seed + 30):
        assert beyond(refined_errors(corner_case(seed))) == {}, seed


def test_all_paces_that_finish_agree():
    for seed in [*range(4 * len(KINDS)), 100412, 221328]:
        case = stress_case(seed)
        outcomes = [
            projection.solve(case.transitions().rows, np.concatenate(case.log_target).ravel(), p) for p in PACES
        ]
        answers = [log_mass for iterations, (log_mass, _, _) in outcomes if iterations > 0]
        assert len(answers) > 1 or outcomes[0][0] == projection.DEAD_END, seed
        for other in answers[1:]:
            np.testing.assert_allclose(other, answers[0], rtol=0, atol=ALLOWED["ln q"], err_msg=f"seed {seed}")


def test_the_judges_notice_a_solver_that_is_slightly_off():
    case = stress_case(0)

    class Careless(type(case)):
        def transitions(self):
            return RectangularSet(self.features, [replace(c, radius=c.radius * 1.0001) for c in self.ellipsoids])

    assert beyond(refined_errors(case)) == {}
    assert set(beyond(refined_errors(Careless(**vars(case))))) == {"u", "ln q"}


@pytest.mark.parametrize("set_name", CONVEX)
@pytest.mark.parametrize("name", ["tiny", "riverswim", "frozenlake"])
@pytest.mark.parametrize(("eta", "gamma", "episodes"), [(1e-6, 1e-6, 10), (1, 0.1, 40), (30, 0.05, 10), (300, 0, 3)])
def test_real_runs_stay_in_the_set(set_name, name, eta, gamma, episodes):
    instance = BUILT_IN[name]()
    parameters = Parameters(eta, gamma, instance.mdp.norm_bound)
    learner = Learner(instance.mdp.features, parameters, Parts(transition_set=READINGS[set_name]))
    *_, last = seeded_run(instance, learner, switching, episodes, seed=0)
    answer = last.update.projection
    assert learner.knowledge.transitions.contains(answer.kernel)
    assert occupancy_violations([np.exp(layer) for layer in answer.log_q], answer.kernel) == []


def fork(first, second):
    """Layers (1, 2, 1) with one action, where the two middle states have these features."""
    return [np.array([[[first, second]]], dtype=float), np.ones((2, 1, 1, 2))]


@pytest.mark.parametrize("set_name", CONVEX)
@pytest.mark.parametrize("depth", [30, 600, 3000])
def test_a_light_state_is_not_flooded(set_name, depth):
    # Every split is allowed, so the projection only normalises the layer.
    transitions = READINGS[set_name](fork([1, 0], [0, 1]), [Ellipsoid(np.full(2, 0.5), np.eye(2), 5)] * 2)
    log_q = transitions.project([np.zeros((1, 1)), np.array([[-1.0], [-1.0 - depth]])]).log_q
    np.testing.assert_allclose(log_q[1], [[0], [-depth]], rtol=0, atol=1e-9)


def proportional_fork(depth):
    """One action sends equal shares to states 1 and 2, and the other all to state 1. By symmetry the potentials tie."""
    first = np.array([[[[1, 0], [0, 0.5], [0, 0.5]], [[0, 0], [1, 1], [0, 0]]]])
    transitions = RectangularSet([first, np.ones((3, 2, 1, 2))], [Ellipsoid(np.full(2, 0.5), np.eye(2), 5)] * 2)
    target = np.array([[0, 0], [0, 0], [-depth, -depth]], dtype=float)
    return transitions.project([np.zeros((1, 2)), target]).log_q[1], target - np.log(4)


@pytest.mark.parametrize("depth", [30, 100, 600])
def test_a_light_state_is_not_flooded_through_a_proportional_probability(depth):
    np.testing.assert_allclose(*proportional_fork(depth), rtol=0, atol=1e-8)


def test_a_slack_below_the_least_float_keeps_its_share_of_an_inflow():
    # As above, with a state 3 so light that the slack on its face underflows while the smoothing falls.
    first = np.array([[[[1, 0, 0], [0, 0.5, 0], [0, 0.5, 0], [0, 0, 1]], [[0, 0, 0], [1, 1, 1], [0, 0, 0], [0, 0, 0]]]])
    first = np.concatenate([first, np.broadcast_to(np.eye(4)[3][:, None], (1, 1, 4, 3))], axis=1)
    transitions = RectangularSet([first, np.ones((4, 3, 1, 3))], [Ellipsoid(np.full(3, 1 / 3), np.eye(3), 5)] * 2)
    # The last action feeds state 3, which the first shuns: its potential is 5 where all others are 0.
    log_q = np.array([[-log(6)], [-log(6)], [-600], [-400 - log(3)]]).repeat(3, axis=1)
    answer = transitions.project([np.array([[-log(2), -log(2), -395]]), log_q - np.array([[0], [0], [0], [5]])])
    np.testing.assert_allclose(answer.log_q[1], log_q, rtol=0, atol=1e-8)


def test_a_flood_that_no_float_can_drain_raises():
    with pytest.raises(SolverFailure, match="did not converge"):
        proportional_fork(3000)


@pytest.mark.parametrize("depth", [30, *range(50, 601, 50)])
def test_a_light_state_pays_the_true_price_at_a_degenerate_corner(depth):
    # The first action fills states 0 and 1 to their bounds and shuns state 3, which the second action feeds. State 2
    # takes its mass from the dearer state 1, and so has its potential. The targets are worked back from that answer.
    upper = [np.array([[[0.5, 0.5, 1, 1], [0, 0, 0, 1]]]), np.ones((4, 2, 1))]
    potentials, log_q = (
        np.array([[0], [1], [1], [3]]),
        np.log([[1 / 8], [1 / 8], [np.exp(-depth)], [1 / 4]]).repeat(2, 1),
    )
    transitions = BoxSet([np.zeros_like(layer) for layer in upper], upper)
    answer = transitions.project([np.array([[0.5, 3]]), log_q - potentials])
    np.testing.assert_allclose(answer.log_q[1], log_q, rtol=0, atol=1e-8)


@pytest.mark.parametrize("depth", [30, 100, 600])
def test_a_light_state_is_not_flooded_by_what_upper_bounds_leave_over(depth):
    # State 1 is held to 1/2, and states 0 and 2 share the rest in proportion to their targets.
    upper = [np.array([[[0.5, 0.5, 1]]]), np.ones((3, 1, 1))]
    transitions = BoxSet([np.zeros_like(layer) for layer in upper], upper)
    log_q = transitions.project([np.zeros((1, 1)), np.array([[0], [1], [-depth]], dtype=float)]).log_q
    np.testing.assert_allclose(log_q[1], np.array([[0], [0], [-depth]]) - np.log(2), rtol=0, atol=1e-8)


def test_a_light_state_is_not_priced_by_a_face_that_only_the_barrier_holds_open():
    # The first action fills states 2 and 3 to their bounds. The second is light, and is forced to feed state 1, whose
    # potential is high. State 0 takes its mass from the dearer state 3. The targets are worked back from that answer.
    lower = [np.array([[[0, 0, 0, 0], [0, 0.25, 0.75, 0]]]), np.zeros((4, 2, 1))]
    upper = [np.array([[[0.25, 0.5, 0.5, 0.5], [0, 0.25, 0.75, 0]]]), np.ones((4, 2, 1))]
    potentials = np.array([[2], [128], [0], [2]])
    log_q = np.array([[-236], [-32 - log(8)], [-log(4)], [-log(4)]]).repeat(2, axis=1)
    answer = BoxSet(lower, upper).project([np.array([[1, -32 + 128 / 4]]), log_q - potentials])
    np.testing.assert_allclose(answer.log_q[1], log_q, rtol=0, atol=1e-8)


def test_rows_keep_all_their_coordinates_if_the_ellipsoid_already_fixes_their_sum():
    # θ_0 = 1 to within 1e-16, so each probability is 1/3 plus a multiple of θ_1 or θ_2, which lie in a disc.
    row = [[1 / 3, 1, 0], [1 / 3, 0, 1], [1 / 3, -1, -1]]
    features = [np.array([[row, row]]), np.broadcast_to([1.0, 0, 0], (3, 2, 1, 3))]
    transitions = RectangularSet(features, [Ellipsoid(np.array([1.0, 0, 0]), np.diag([1e30, 1, 1]), 0.1)] * 2)
    u = upper_occupancy([np.full((1, 2), 0.5), np.full((3, 2), 0.5)], transitions)
    np.testing.assert_allclose(u[1].sum(axis=1), 1 / 3 + 0.1 * np.sqrt([1, 1, 2]), rtol=1e-12)


@pytest.mark.parametrize("set_name", CONVEX)
def test_a_zero_stays_zero_or_is_refused(set_name):
    features, target = fork([1, 0], [0, 1]), [np.zeros((1, 1)), np.array([[-np.inf], [-2.0]])]
    wide, narrow = ([Ellipsoid(np.full(2, 0.5), np.eye(2), radius)] * 2 for radius in (5, 0.1))
    answer = READINGS[set_name](features, wide).project(target)
    np.testing.assert_allclose(answer.log_q[1], [[-np.inf], [0]], atol=1e-9)
    with pytest.raises(InvalidInput, match="puts mass on a pair where q is 0"):
        READINGS[set_name](features, narrow).project(target)


@pytest.mark.parametrize("set_name", CONVEX)
@pytest.mark.parametrize("dust", [[-1e-17, 0], [-1e-17, 1e-17], [-1e-10, -1e-10]])
def test_a_zero_spoilt_by_rounding_empties_nothing(set_name, dust):
    transitions = READINGS[set_name](fork([1, 1], dust), [Ellipsoid(np.array([0.75, 0.25]), np.eye(2), 0.01)] * 2)
    u = upper_occupancy([np.ones((1, 1)), np.ones((2, 1))], transitions)
    np.testing.assert_allclose(u[1], [[1], [0]], atol=1e-9)


@pytest.mark.parametrize("set_name", CONVEX)
def test_an_empty_row_is_named(set_name):
    features = fork([1, 0], [0, 1])
    features[1][1] *= 3
    with pytest.raises(EmptyConfidenceSet, match="layer 1, state 1, action 0"):
        READINGS[set_name](features, [Ellipsoid(np.full(2, 0.5), np.eye(2), 0.1)] * 2)


def test_a_ball_that_only_touches_the_simplex_is_one_point():
    touching = Ellipsoid(np.array([1.75, -1.0]), np.eye(2), 1.25)  # 3-4-5: its distance from (1, 0) is 1.25
    transitions = RectangularSet(fork([1, 0], [0, 1]), [touching, Ellipsoid(np.full(2, 0.5), np.eye(2), 1)])
    np.testing.assert_allclose(transitions.best_rows(0, np.array([0.0, 1.0])), [[[1, 0]]], atol=1e-12)


def test_whitening_keeps_its_digits_on_an_ill_conditioned_matrix():
    # M = λI + n·xxᵀ is exact in floats here, and Sherman-Morrison gives ‖y‖² = (‖y‖² − n⟨x,y⟩² / (λ + n‖x‖²)) / λ.
    ridge, count, x = Fraction(1, 2**20), 2**24, np.array([3, 4, 1])
    gram = float(ridge) * np.eye(3) + count * np.outer(x, x)
    vectors = np.array([x, [1, 0, 0]])
    exact = [float((int(y @ y) - count * int(x @ y) ** 2 / (ridge + count * 26)) / ridge) for y in vectors]
    np.testing.assert_allclose(inverse_norms(vectors, gram) ** 2, exact, rtol=1e-13)


def test_a_singular_matrix_raises():
    with pytest.raises(SolverFailure, match="singular"):
        inverse_norms(np.eye(2), np.ones((2, 2)))


def test_an_iteration_that_stalls_gives_no_answer():
    case = stress_case(0)
    impatient = PACES[0]._replace(patience=-1)
    assert projection.solve(case.transitions().rows, np.concatenate(case.log_target).ravel(), impatient)[0] == 0


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_target_that_is_no_measure_is_refused(bad):
    with pytest.raises(InvalidInput, match="must be finite"):
        all_kernels(fork([1, 0], [0, 1])).project([np.zeros((1, 1)), np.array([[0], [bad]])])


def test_a_set_too_wide_for_memory_is_refused():
    sizes = [(1, 1, 20_000), (20_000, 1, 1)]
    transitions = BoxSet([np.zeros(size) for size in sizes], [np.ones(size) for size in sizes])
    with pytest.raises(InvalidInput, match="too large"):
        transitions.project([np.zeros(size[:2]) for size in sizes])
