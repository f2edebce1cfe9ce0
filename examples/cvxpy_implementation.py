"""LSUOB-REPS on CVXPY, for the rectangular and the interval set. It shares no code with the reference.

Run as a program, it speaks the protocol:  lsuob conform -- python examples/cvxpy_implementation.py
Imported, it offers `Learner`, whose conic programs are compiled once and then only given new parameters.
"""

import json
import sys
from itertools import pairwise

import cvxpy as cp
import numpy as np
import scipy.sparse

LEAST_MASS = 1e-12  # a conic solver returns 0 or less for a tiny q, and the next step needs its logarithm


class EmptySet(Exception):
    """The confidence set holds no distribution."""


def solve(problem, solver, reuse):
    problem.solve(solver=solver, ignore_dpp=not reuse)  # compiling for parameters pays only if they change
    if problem.status in (cp.INFEASIBLE, cp.INFEASIBLE_INACCURATE):
        raise EmptySet("a row of the confidence set holds no distribution")
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise cp.SolverError(problem.status)


class RectangularLayer:
    """The rows of one layer, each Φθ for its own θ = center + axes·w with ‖w‖ ≤ 1."""

    def __init__(self, phi, solver, reuse):
        self.phi, self.solver, self.reuse = phi.reshape(-1, *phi.shape[2:]), solver, reuse
        dimension = phi.shape[-1]
        self.center, self.axes = cp.Parameter((1, dimension)), cp.Parameter((dimension, dimension))
        self.programs = {}

    def set_ellipsoid(self, center, gram, radius):
        self.center.value = center[None]
        self.axes.value = radius * np.linalg.inv(np.linalg.cholesky(gram))

    def flows(self, mass, w=None):
        """mass(s,a)·P(s'|s,a) as [row, s'], and its constraints. `mass` may hold several copies of the layer."""
        rows, successors, dimension = self.phi.shape
        w = cp.Variable((mass.size, dimension)) if w is None else w
        theta = mass[:, None] @ self.center + w @ self.axes
        blocks = scipy.sparse.block_diag(list(self.phi) * (mass.size // rows), format="csr")
        blocks.eliminate_zeros()
        flows = cp.reshape(blocks @ cp.vec(theta, order="C"), (mass.size, successors), order="C")
        return flows, [cp.SOC(mass, w, axis=1), flows >= 0, cp.sum(flows, axis=1) == mass]

    def support(self, values):
        """max_p p·f for each f in values[t] and each row, as [t, row], from one program."""
        copies = len(values)
        if copies not in self.programs:
            w = cp.Variable((copies * len(self.phi), self.phi.shape[2]))
            gain = cp.Parameter(w.shape)
            _, constraints = self.flows(cp.Constant(np.ones(w.shape[0])), w)
            self.programs[copies] = cp.Problem(cp.Maximize(cp.sum(cp.multiply(gain, w))), constraints), gain, w
        problem, gain, w = self.programs[copies]
        directions = np.einsum("ts,rsi->tri", values, self.phi).reshape(w.shape)
        gain.value = directions @ self.axes.value.T
        solve(problem, self.solver, self.reuse)
        return (directions * (self.center.value + w.value @ self.axes.value)).sum(axis=1).reshape(copies, -1)


class IntervalLayer:
    """The rows of one layer, with each entry within β‖φ‖ of ⟨φ, center⟩."""

    def __init__(self, phi, solver, reuse):
        self.phi = phi.reshape(-1, *phi.shape[2:])
        self.lower, self.upper = cp.Parameter(self.phi.shape[:2]), cp.Parameter(self.phi.shape[:2])

    def set_ellipsoid(self, center, gram, radius):
        width = radius * np.sqrt(((self.phi @ np.linalg.inv(gram)) * self.phi).sum(axis=2))
        self.lower.value = np.maximum(self.phi @ center - width, 0)
        self.upper.value = np.minimum(self.phi @ center + width, 1)

    def flows(self, mass):
        flows, column = cp.Variable(self.lower.shape), mass[:, None]
        bounds = [flows >= cp.multiply(self.lower, column), flows <= cp.multiply(self.upper, column)]
        return flows, [*bounds, cp.sum(flows, axis=1) == mass]

    def support(self, values):
        """No solver is needed: start at the lower bounds, and give what is left to the best successors first."""
        lower, room = self.lower.value, self.upper.value - self.lower.value
        spare = 1 - lower.sum(axis=1, keepdims=True)
        if min(room.min(), spare.min(), (room.sum(axis=1, keepdims=True) - spare).min()) < -LEAST_MASS:
            raise EmptySet("a row of the confidence set holds no distribution")
        best = []
        for f in values:
            order = np.argsort(-f)
            given = np.minimum(np.cumsum(room[:, order], axis=1), spare)
            best.append(lower @ f + np.diff(given, axis=1, prepend=0) @ f[order])
        return np.array(best)


SETS = {"rectangular": RectangularLayer, "interval": IntervalLayer}


class ConfidenceSet:
    """Eq. (3), with the two programs over it: Comp-UOB and the projection."""

    def __init__(self, features, name, solver=cp.CLARABEL, reuse=True):
        self.solver, self.reuse = solver, reuse
        self.tables = [phi.shape[:2] for phi in features]
        self.layers = [SETS[name](phi, solver, reuse) for phi in features]
        self.q = [cp.Variable(states * actions) for states, actions in self.tables]
        self.log_target = [cp.Parameter(q.size) for q in self.q]
        constraints = [cp.sum(self.q[0]) == 1]
        for h, (q, next_q) in enumerate(pairwise(self.q)):  # the last transition changes no occupancy
            flows, rules = self.layers[h].flows(q)
            outflow = cp.sum(cp.reshape(next_q, self.tables[h + 1], order="C"), axis=1)
            constraints += [*rules, cp.sum(flows, axis=0) == outflow]
        q = cp.hstack(self.q)  # each layer has mass 1, so the linear terms of D_F are constant
        self.projection = cp.Problem(cp.Maximize(cp.sum(cp.entr(q)) + cp.hstack(self.log_target) @ q), constraints)

    def set_ellipsoids(self, ellipsoids):
        for layer, ellipsoid in zip(self.layers, ellipsoids, strict=True):
            layer.set_ellipsoid(np.array(ellipsoid["center"]), np.array(ellipsoid["gram"]), ellipsoid["radius"])

    def require_members(self):
        for layer in self.layers:
            layer.support(np.zeros((1, layer.phi.shape[1])))

    def upper_reach(self, policy, targets):
        """Comp-UOB: the largest probability of reaching each state in targets[h], in the order of the layers."""
        reach = np.eye(len(policy[-1]))[targets[-1]]
        for h in reversed(range(len(policy) - 1)):
            best = self.layers[h].support(reach).reshape(len(reach), *self.tables[h])
            reach = np.vstack([np.eye(len(policy[h]))[targets[h]], (best * policy[h]).sum(axis=2)])
        return reach[:, 0]

    def mirror_step(self, q, loss_estimate, eta):
        """Eq. (4): the projection of q·exp(−ηℓ̂)."""
        zeros = []
        for variable, target, layer, estimate in zip(self.q, self.log_target, q, loss_estimate, strict=True):
            target.value = (np.log(np.where(layer > 0, layer, 1)) - eta * estimate).ravel()
            zeros += [variable[np.flatnonzero(layer == 0)] == 0] if (layer == 0).any() else []
        problem = (
            cp.Problem(self.projection.objective, self.projection.constraints + zeros) if zeros else self.projection
        )
        solve(problem, self.solver, self.reuse)
        return [variable.value.reshape(table) for variable, table in zip(self.q, self.tables, strict=True)]


def induced_policy(q):
    weights = [layer + (layer.sum(axis=1, keepdims=True) == 0) for layer in q]
    return [layer / layer.sum(axis=1, keepdims=True) for layer in weights]


def imaginary_next_state(candidates, gram):
    return int(np.argmax((candidates.T * np.linalg.solve(gram, candidates.T)).sum(axis=0)))


def radius(gram, ridge, B, delta, H):
    return B * np.sqrt(ridge) + np.sqrt(2 * np.log(H / delta) + np.linalg.slogdet(gram / ridge)[1])


def loss_estimate(layers, A, states, actions, losses, u, gamma):
    estimate = [np.zeros((size, A)) for size in layers[:-1]]
    for h, layer in enumerate(estimate):
        layer[states[h], actions[h]] = losses[h] / (u[h] + gamma)
    return estimate


class Learner:
    """Algorithm 1. Play `policy`, then call `observe`. `resume` starts it from a later episode."""

    def __init__(self, features, set, B, ridge, delta, eta, gamma, solver=cp.CLARABEL):
        self.features = arrays(features)
        self.B, self.ridge, self.delta, self.eta, self.gamma = B, ridge, delta, eta, gamma
        self.transitions = ConfidenceSet(self.features, set, solver)
        self.gram = [ridge * np.eye(phi.shape[-1]) for phi in self.features]
        self.b = [np.zeros(phi.shape[-1]) for phi in self.features]
        self.q = [np.full(table, 1 / np.prod(table)) for table in self.transitions.tables]
        self.ellipsoids = None  # in the first episode the set holds every kernel

    @property
    def policy(self):
        return induced_policy(self.q)

    def resume(self, gram, b, q):
        """Take M_k, b_k and q̂_{k+1} as if k episodes had been played."""
        self.gram, self.b, self.q = arrays(gram), arrays(b), [np.maximum(layer, LEAST_MASS) for layer in q]
        self.update_set()

    def update_set(self):
        constants = self.ridge, self.B, self.delta, len(self.features)
        self.ellipsoids = [
            {"center": np.linalg.solve(gram, b), "gram": gram, "radius": radius(gram, *constants)}
            for gram, b in zip(self.gram, self.b, strict=True)
        ]
        self.transitions.set_ellipsoids(self.ellipsoids)

    def observe(self, states, actions, losses):
        """Learn from one episode, and return its line of the trace."""
        policy, imaginary = self.policy, []
        for h, phi in enumerate(self.features):
            candidates = phi[states[h], actions[h]]
            imaginary.append(imaginary_next_state(candidates, self.gram[h]))
            regressor = candidates[imaginary[h]]
            self.gram[h] = self.gram[h] + np.outer(regressor, regressor)
            self.b[h] = self.b[h] + regressor * (states[h + 1] == imaginary[h])

        u = np.array([pi[states[h], actions[h]] for h, pi in enumerate(policy)])
        if self.ellipsoids is not None:  # the set is still that of the episode before
            u *= np.maximum(self.transitions.upper_reach(policy, [[s] for s in states[:-1]]), LEAST_MASS)
        layers = [len(pi) for pi in policy] + [1]
        estimate = loss_estimate(layers, policy[0].shape[1], states, actions, losses, u, self.gamma)
        self.update_set()
        self.q = [np.maximum(layer, LEAST_MASS) for layer in self.transitions.mirror_step(self.q, estimate, self.eta)]
        seen = {"states": states, "actions": actions, "losses": losses, "policy": policy}
        return seen | {"imaginary": imaginary, "u": u, "next_q": self.q, "ellipsoids": self.ellipsoids}


# The protocol: one function for each op, whose arguments are the fields of `input`.


def arrays(layers):
    return [np.array(layer, dtype=float) for layer in layers]


def occupancy(kernel, policy):
    q, reach = [], np.ones(1)
    for transition, pi in zip(arrays(kernel), arrays(policy), strict=True):
        q.append(reach[:, None] * pi)
        reach = np.einsum("sa,sat->t", q[-1], transition)
    return q


def expected_loss(kernel, policy, loss):
    return sum((q * layer).sum() for q, layer in zip(occupancy(kernel, policy), arrays(loss), strict=True))


def regret(kernel, policies, losses):
    least = np.zeros(1)
    for h in reversed(range(len(kernel))):
        least = (np.sum([loss[h] for loss in losses], axis=0) + np.array(kernel[h]) @ least).min(axis=1)
    return sum(expected_loss(kernel, *episode) for episode in zip(policies, losses, strict=True)) - least[0]


def regression(regressors, targets, ridge):
    x = np.array(regressors, dtype=float)
    gram = ridge * np.eye(x.shape[1]) + x.T @ x
    return {"gram": gram, "center": np.linalg.solve(gram, x.T @ targets)}


def learning_rate(layers, A, K, delta):
    H, S = len(layers) - 1, sum(layers)
    return np.sqrt(H * np.log(H * S * A / delta) / (K * S * A))


def given_set(features, ellipsoids, name):
    transitions = ConfidenceSet(arrays(features), name, reuse=False)
    transitions.set_ellipsoids(ellipsoids)
    transitions.require_members()
    return transitions


def upper_occupancy(features, ellipsoids, set, policy):
    policy = arrays(policy)
    reach = given_set(features, ellipsoids, set).upper_reach(policy, [np.arange(len(pi)) for pi in policy])
    by_layer = np.split(reach, np.cumsum([len(pi) for pi in policy])[:-1])
    return [layer[:, None] * pi for layer, pi in zip(by_layer, policy, strict=True)]


def mirror_step(features, ellipsoids, set, q, loss_estimate, eta):
    transitions = given_set(features, ellipsoids, set)
    try:
        return transitions.mirror_step(arrays(q), arrays(loss_estimate), eta)
    except EmptySet:
        raise ValueError("the set forces mass on a zero of q") from None


def replay(episodes, **header):
    learner, lines = Learner(**header), []
    for episode in episodes:
        lines.append(learner.observe(episode["states"], episode["actions"], episode["losses"]))
        learner.transitions.require_members()
    return lines


OPS = {
    "transition": lambda features, theta: {"kernel": list(map(np.matmul, arrays(features), arrays(theta)))},
    "occupancy": lambda **given: {"q": occupancy(**given)},
    "induced_policy": lambda q: {"policy": induced_policy(arrays(q))},
    "expected_loss": lambda **given: {"value": expected_loss(**given)},
    "regret": lambda **given: {"regret": regret(**given)},
    "imaginary_next_state": lambda candidates, gram: {"state": imaginary_next_state(*arrays([candidates, gram]))},
    "regression": regression,
    "radius": lambda gram, **given: {"radius": radius(np.array(gram), **given)},
    "learning_rate": lambda **given: {"eta": learning_rate(**given)},
    "upper_occupancy": lambda **given: {"u": upper_occupancy(**given)},
    "loss_estimate": lambda **given: {"loss_estimate": loss_estimate(**given)},
    "mirror_step": lambda **given: {"q": mirror_step(**given)},
    "replay": lambda **given: {"episodes": replay(**given)},
}


def reply(op, given):
    if op == "hello":
        return {"output": {"protocol": 1, "name": "CVXPY example", "ops": list(OPS), "sets": list(SETS)}}
    if op not in OPS or given.get("set", "interval") not in SETS:
        return {"error": {"kind": "unsupported", "message": "this op or set is not implemented"}}
    try:
        return {"output": OPS[op](**given)}
    except EmptySet as error:
        return {"error": {"kind": "empty_confidence_set", "message": str(error)}}
    except cp.SolverError as error:
        return {"error": {"kind": "failed", "message": str(error)}}
    except (ValueError, TypeError, LookupError, ArithmeticError) as error:
        return {"error": {"kind": "invalid_input", "message": str(error)}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        answer = {"id": request["id"]} | reply(request["op"], request["input"])
        print(json.dumps(answer, default=lambda array: array.tolist()), flush=True)
