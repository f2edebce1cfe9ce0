"""One function for each op: check that the fields of its input fit together, then call the definition.

The arguments have the protocol's names, and the result is the reply's `output`.
"""

from collections.abc import Mapping, Sequence
from math import log
from typing import Any, TypeAlias

from checks.protocol.formulas import Formulas
from checks.protocol.json_text import naming
from reference.arrays import Features, Kernel, Layered, Loss, Matrix, Occupancy, Policy, Vector
from reference.ellipsoid import Ellipsoid, information_gain, require_ellipsoids, require_gram
from reference.errors import InvalidInput
from reference.layered_mdp import Shape, kernel_violations, loss_violations, policy_violations, require_tables, shape_of
from reference.limits import MOST_NUMBERS, require_affordable, require_at_most
from reference.linear_mixture import require_theta, shape_of_features
from reference.parameters import Parameters, require_delta, require_positive
from reference.trajectory import Trajectory, require_trajectory
from reference.violations import require_valid, violations_of

Record: TypeAlias = Mapping[str, Any]

SUM_ROUNDING = 1e-6  # a distribution that was made in float32 misses 1 by less
MOST_REPLY_NUMBERS = MOST_NUMBERS // 5  # so that a reply fits the limit on a line


def transition(formulas: Formulas, features: Features, theta: Layered) -> Record:
    shape_of_features(features)
    require_theta(theta, features)
    return {"kernel": formulas.transition(features, theta)}


def occupancy(formulas: Formulas, kernel: Kernel, policy: Policy) -> Record:
    _require_policy("policy", policy, _shape_of_kernel(kernel))
    return {"q": formulas.occupancy(kernel, policy)}


def induced_policy(formulas: Formulas, q: Occupancy) -> Record:
    if not q:
        raise InvalidInput("q must have at least one layer")
    _require_masses(q, Shape((1, *(len(layer) for layer in q[1:]), 1), q[0].shape[1]))
    return {"policy": formulas.induced_policy(q)}


def expected_loss(formulas: Formulas, kernel: Kernel, policy: Policy, loss: Loss) -> Record:
    shape = _shape_of_kernel(kernel)
    _require_policy("policy", policy, shape)
    _require_loss("loss", loss, shape)
    return {"value": formulas.expected_loss(kernel, policy, loss)}


def regret(formulas: Formulas, kernel: Kernel, policies: Sequence[Policy], losses: Sequence[Loss]) -> Record:
    shape = _shape_of_kernel(kernel)
    if not policies or len(policies) != len(losses):
        raise InvalidInput(f"policies and losses must list the same K ≥ 1 episodes: {len(policies)}, {len(losses)}")
    for k, (policy, loss) in enumerate(zip(policies, losses, strict=True)):
        _require_policy(f"policies[{k}]", policy, shape)
        _require_loss(f"losses[{k}]", loss, shape)
    return {"regret": formulas.regret(kernel, policies, losses)}


def imaginary_next_state(formulas: Formulas, candidates: Matrix, gram: Matrix) -> Record:
    require_gram("gram", gram, candidates.shape[1])
    return {"state": formulas.imaginary_next_state(candidates, gram)}


def regression(formulas: Formulas, regressors: Matrix, targets: Vector, ridge: float) -> Record:
    if len(targets) != len(regressors):
        raise InvalidInput(f"targets has {len(targets)} entries, but regressors has {len(regressors)} rows")
    require_positive("ridge", ridge)
    _require_small_reply(regressors.shape[1] ** 2)
    gram, center = formulas.regression(regressors, targets, ridge)
    return {"gram": gram, "center": center}


def radius(formulas: Formulas, gram: Matrix, ridge: float, B: float, delta: float, H: int) -> Record:
    require_gram("gram", gram, len(gram))
    for name, value in (("ridge", ridge), ("B", B), ("H", H)):
        require_positive(name, value)
    require_delta(delta)
    if information_gain(gram, ridge) < -2 * log(H / delta):
        raise InvalidInput("det gram is so far below ridge^d that β is not real: gram is M, with the ridge included")
    return {"radius": formulas.radius(gram, ridge=ridge, norm_bound=B, delta=delta, horizon=H)}


def learning_rate(formulas: Formulas, layers: Sequence[int], A: int, K: int, delta: float) -> Record:
    require_positive("K", K)
    require_delta(delta)
    return {"eta": formulas.learning_rate(Shape(tuple(layers), A), K, delta)}


def upper_occupancy(
    formulas: Formulas, features: Features, ellipsoids: Sequence[Record], set: str, policy: Policy
) -> Record:
    _require_policy("policy", policy, _shape_of_features(features))
    transitions = formulas.transition_set(set, features, ellipsoids_of(ellipsoids, features))
    return {"u": formulas.upper_occupancy(policy, transitions)}


def loss_estimate(
    formulas: Formulas, layers: Sequence[int], A: int, u: Sequence[float], gamma: float, **episode: Any
) -> Record:
    shape = Shape(tuple(layers), A)
    _require_small_reply(shape.states * A)
    trajectory = _trajectory_of(episode, shape)
    _require_not_negative("gamma", gamma)
    if len(u) != shape.horizon:
        raise InvalidInput(f"u must have H = {shape.horizon} entries, one for each visited pair, not {len(u)}")
    for h, bound in enumerate(u):
        _require_not_negative(f"u[{h}]", bound)
        require_positive(f"u[{h}] + gamma", bound + gamma)
    return {"loss_estimate": formulas.loss_estimate(shape, trajectory, u, gamma)}


def mirror_step(
    formulas: Formulas,
    features: Features,
    ellipsoids: Sequence[Record],
    set: str,
    q: Occupancy,
    loss_estimate: Loss,
    eta: float,
) -> Record:
    shape = _shape_of_features(features)
    _require_masses(q, shape)
    require_tables("loss_estimate", loss_estimate, shape)
    _require_not_negative("eta", eta)
    transitions = formulas.transition_set(set, features, ellipsoids_of(ellipsoids, features))
    return {"q": formulas.mirror_step(q, loss_estimate, eta, transitions)}


def replay(formulas: Formulas, features: Features, set: str, episodes: Sequence[Record], **numbers: float) -> Record:
    from checks.protocol.trace import Step  # loads the solvers, which the closed forms do without

    shape = _shape_of_features(features)
    dimension = features[0].shape[-1]
    _require_small_reply(len(episodes) * (2 * shape.states * shape.actions + shape.horizon * (dimension + 3) ** 2))
    parameters = Parameters(norm_bound=numbers.pop("B"), **numbers)
    trajectories = []
    for k, episode in enumerate(episodes):
        with naming(f"episodes[{k}]"):
            trajectories.append(_trajectory_of(episode, shape))
    learner = formulas.learner(features, parameters, set)
    return {"episodes": [Step.of(trajectory, learner.observe(trajectory)).fields() for trajectory in trajectories]}


def ellipsoids_of(records: Sequence[Record], features: Features) -> list[Ellipsoid]:
    ellipsoids = [Ellipsoid(**record) for record in records]
    require_ellipsoids(ellipsoids, features)
    return ellipsoids


def _trajectory_of(record: Record, shape: Shape) -> Trajectory:
    trajectory = Trajectory(tuple(record["states"]), tuple(record["actions"]), tuple(record["losses"]))
    require_trajectory(trajectory, shape)
    return trajectory


def _shape_of_features(features: Features) -> Shape:
    require_affordable([phi.shape for phi in features])
    return shape_of_features(features)


def _shape_of_kernel(kernel: Kernel) -> Shape:
    shape = shape_of(kernel)
    require_valid("kernel", kernel_violations(kernel, SUM_ROUNDING))
    return shape


def _require_policy(name: str, policy: Policy, shape: Shape) -> None:
    require_tables(name, policy, shape)
    require_valid(name, policy_violations(policy, SUM_ROUNDING))


def _require_loss(name: str, loss: Loss, shape: Shape) -> None:
    require_tables(name, loss, shape)
    require_valid(name, loss_violations(loss))


def _require_masses(q: Occupancy, shape: Shape) -> None:
    require_tables("q", q, shape)
    for h, layer in enumerate(q):
        require_valid("q", violations_of("q(s,a) must not be negative", h, -layer, 0))


def _require_not_negative(name: str, value: float) -> None:
    if value < 0:
        raise InvalidInput(f"{name} must not be negative, but is {value}")


def _require_small_reply(numbers: int) -> None:
    require_at_most("the reply", numbers, MOST_REPLY_NUMBERS, "numbers")
