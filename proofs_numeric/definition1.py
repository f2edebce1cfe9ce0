"""Definition 1: the instances are linear mixture MDPs, and what is linear in P is linear in θ."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from math import hypot
from typing import TypeAlias

import numpy as np

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.symbolic import on_every_shape, symbolic_tables, symbols
from proofs_numeric.verdicts import Comparison, at_most, equal, in_every_trial
from reference.arrays import Array, Features, Layered
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP, transition_kernel
from reference.occupancy import occupancy_measure

Draft: TypeAlias = tuple[Features, Layered, float]  # φ, θ and B, valid or not
SYMBOLIC_DIMENSION = 2


def as_built(mdp: LinearMixtureMDP) -> Draft:
    return mdp.features, mdp.theta, mdp.norm_bound


def with_norm_bound_one(mdp: LinearMixtureMDP) -> Draft:
    return [phi * mdp.norm_bound for phi in mdp.features], [theta / mdp.norm_bound for theta in mdp.theta], 1


def with_largest_entry_as_bound(mdp: LinearMixtureMDP) -> Draft:
    return mdp.features, mdp.theta, max(abs(theta).max() for theta in mdp.theta)


def with_layers_swapped(mdp: LinearMixtureMDP) -> Draft:
    return mdp.features, mdp.theta[::-1], mdp.norm_bound


def valid(context: Context, draft: Callable[[LinearMixtureMDP], Draft] = as_built) -> Outcome:
    mdps = context.mdps(1 if context.instance else context.pick(100, 1000))
    found = [made for index, mdp in enumerate(mdps) for made in _conditions(*draft(mdp), f"MDP {index}")]
    return in_every_trial(found, f"Every entry of {context.subject}, apart from the reference's own validity check.")


def _conditions(features: Features, theta: Layered, norm_bound: float, where: str) -> Iterator[Comparison]:
    for h, (phi, theta_h, kernel) in enumerate(zip(features, theta, transition_kernel(features, theta), strict=True)):
        place = f"{where}, layer {h}"
        yield at_most(np.linalg.norm(phi, axis=-1), 1, f"{place}, ‖φ‖ ≤ 1")
        yield at_most(hypot(*theta_h), norm_bound, f"{place}, ‖θ‖ ≤ B")
        yield equal(kernel, np.einsum("sati,i->sat", phi, theta_h), f"{place}, P = ⟨φ, θ⟩")
        yield at_most(-kernel, 0, f"{place}, P ≥ 0")
        yield equal(kernel.sum(axis=-1), 1, f"{place}, ΣP = 1")


def linear_in_theta(context: Context, lag: int = 1) -> Outcome:
    def differences(shape: Shape) -> Iterator[Array]:
        features = [
            symbols(f"phi{h}", (states, shape.actions, successors, SYMBOLIC_DIMENSION))
            for h, (states, successors) in enumerate(pairwise(shape.layers))
        ]
        theta = list(symbols("theta", (shape.horizon, SYMBOLIC_DIMENSION)))
        kernel, policy = transition_kernel(features, theta), symbolic_tables("pi", shape)
        q = occupancy_measure(kernel, policy)
        for h in range(1, shape.horizon):
            value = symbols("V", (shape.layers[h],))
            yield kernel[h - 1] @ value - np.tensordot(features[h - 1], value, (2, 0)) @ theta[h - lag]
            yield q[h] - policy[h] * (np.tensordot(q[h - 1], features[h - 1], 2) @ theta[h - lag])[:, None]

    return on_every_shape(differences, f"d = {SYMBOLIC_DIMENSION}.")


CLAIMS = [
    Claim(
        id="definition1.valid",
        title="The instances are linear mixture MDPs",
        paper="Definition 1",
        statement=r"Each instance on which claims are tried has $\|\phi(s'|s,a)\|_2 \le 1$ and "
        r"$\|\theta_h^*\|_2 \le B$, and $$P_h(s'|s,a) = \langle \phi(s'|s,a), \theta_h^* \rangle$$ "
        r"is a distribution over layer $h+1$ for each $(s,a)$ of layer $h$.",
        origin=Origin.PRINTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=valid,
        controls=[
            Control("features scaled so that B = 1", partial(valid, draft=with_norm_bound_one)),
            Control("B taken as the largest entry of θ", partial(valid, draft=with_largest_entry_as_bound)),
            Control("the θ of the layers in reverse order", partial(valid, draft=with_layers_swapped)),
        ],
        customisable=True,
    ),
    Claim(
        id="definition1.linear_in_theta",
        title="Backups and flows are linear in θ",
        paper="Section 4.1, Remark 2",
        statement=r"With $\phi_V(s,a) = \sum_{s'} \phi(s'|s,a) V(s')$, one has "
        r"$P_h(\cdot|s,a)^\top V = \langle \phi_V(s,a), \theta_h^* \rangle$. For a state $s$ of layer $h \ge 1$, "
        r"$$q(s,a) = \pi(a|s) \langle \theta_{h-1}^*, \sum_{s',a'} q(s',a') \phi(s|s',a') \rangle.$$",
        origin=Origin.PRINTED,
        method=Method.SYMBOLIC,
        expected=Verdict.PROVED,
        check=linear_in_theta,
        controls=[Control("the θ of the state's own layer", partial(linear_in_theta, lag=0))],
        rests_on=["definition1.valid"],
    ),
]
