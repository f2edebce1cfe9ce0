"""Hypothesis strategies for MDPs and what goes with them.

Each value is built from small integers, never from a seed, and is valid by construction. So a failing example shrinks
entry by entry, towards few states, uniform rows and zero losses.
"""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as array_strategies

from reference.arrays import Array
from reference.ellipsoid import Ellipsoid
from reference.instances.families import one_hot, rescaled
from reference.layered_mdp import Shape
from reference.linear_mixture import LinearMixtureMDP
from reference.trajectory import Trajectory

# Entries are multiples of 1/GRID before any normalising. That makes zeros and ties common and rules out rounding dust.
GRID = 16
FAMILY_NAMES = ("mixture", "sparse", "signed", "tabular")


def shapes(max_horizon: int = 3, max_states: int = 3, max_actions: int = 3) -> st.SearchStrategy[Shape]:
    """Layers and actions, H = 1 and A = 1 included. `max_states` bounds each layer."""
    inner_layers = st.lists(st.integers(1, max_states), max_size=max_horizon - 1)
    return st.builds(lambda inner, actions: Shape((1, *inner, 1), actions), inner_layers, st.integers(1, max_actions))


def distributions(size: tuple[int, ...], *, positive: bool = False) -> st.SearchStrategy[Array]:
    """An array whose last axis holds distributions. They may have zeros unless `positive`."""

    def normalised(deficits: Array) -> Array:
        weights = GRID - deficits + (deficits == GRID).all(axis=-1, keepdims=True)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    deficits = st.integers(0, GRID - 1)
    return _integers(size, deficits if positive else deficits | st.just(GRID)).map(normalised)


def kernels(shape: Shape, *, positive: bool = False) -> st.SearchStrategy[list[Array]]:
    """Transition functions. Unless `positive`, rows may be deterministic and states unreachable."""
    sizes = [(states, shape.actions, successors) for states, successors in pairwise(shape.layers)]
    return _layers([distributions(size, positive=positive) for size in sizes])


def policies(shape: Shape, *, positive: bool = False) -> st.SearchStrategy[list[Array]]:
    """Policies. Unless `positive`, an action may have probability 0."""
    return _layers([distributions(table, positive=positive) for table in shape.tables])


def losses(shape: Shape) -> st.SearchStrategy[list[Array]]:
    """Loss functions, with values in [0, 1]."""
    return _layers([_multiples(table, 0) for table in shape.tables])


def trajectories(shape: Shape) -> st.SearchStrategy[Trajectory]:
    """Any path through the layers with its losses, however unlikely a given MDP makes it."""
    states = st.tuples(*(st.integers(0, size - 1) for size in shape.layers))
    actions = st.tuples(*[st.integers(0, shape.actions - 1)] * shape.horizon)
    feedback = _multiples((shape.horizon,), 0).map(lambda values: tuple(values.tolist()))
    return st.builds(Trajectory, states, actions, feedback)


@st.composite
def mdps(
    draw: st.DrawFn,
    shape: Shape | st.SearchStrategy[Shape] | None = None,
    max_dimension: int = 3,
    families: tuple[str, ...] = FAMILY_NAMES,
) -> LinearMixtureMDP:
    """Linear mixture MDPs of the kinds in `reference.instances.families`. The shape decides a tabular MDP's d."""
    if not isinstance(shape, Shape):
        shape = draw(shapes() if shape is None else shape)
    family = draw(st.sampled_from(families))
    if family == "tabular":
        return one_hot(draw(kernels(shape)))
    build = {"mixture": _dense_mixtures, "sparse": _mixtures, "signed": _signed_features}[family]
    return draw(build(shape, draw(st.integers(1, max_dimension))))


@st.composite
def ellipsoids(draw: st.DrawFn, mdp: LinearMixtureMDP) -> list[Ellipsoid]:
    """One ellipsoid for each layer, with θ*_h strictly inside. They range from narrow to too wide to bind."""
    found = []
    for theta in mdp.theta:
        regressors = draw(_multiples((mdp.dimension, mdp.dimension), -1))
        gram = 4.0 ** draw(st.integers(0, 5)) * (np.eye(mdp.dimension) + 4 * regressors.T @ regressors)
        radius = draw(st.integers(1, 8)) / 2
        whitened = draw(_multiples((mdp.dimension,), -1))
        whitened *= radius / (1 + np.linalg.norm(whitened))
        found.append(Ellipsoid(theta + np.linalg.solve(np.linalg.cholesky(gram).T, whitened), gram, radius))
    return found


@st.composite
def _mixtures(draw: st.DrawFn, shape: Shape, dimension: int, positive: bool = False) -> LinearMixtureMDP:
    bases = [draw(kernels(shape, positive=positive)) for _ in range(dimension)]
    weights = draw(distributions((shape.horizon, dimension), positive=positive))
    return rescaled([np.stack(layer, axis=-1) for layer in zip(*bases, strict=True)], list(weights))


def _dense_mixtures(shape: Shape, dimension: int) -> st.SearchStrategy[LinearMixtureMDP]:
    return _mixtures(shape, dimension, positive=True)


@st.composite
def _signed_features(draw: st.DrawFn, shape: Shape, dimension: int) -> LinearMixtureMDP:
    """θ* = (1, t) and φ = (P − ⟨w, t⟩, w), for any t and w."""
    features, theta = [], []
    for transition in draw(kernels(shape, positive=True)):
        tail = draw(_multiples((dimension - 1,), -1))
        free = draw(_multiples((*transition.shape, dimension - 1), -1)) / 2
        features.append(np.concatenate([(transition - free @ tail)[..., None], free], axis=-1))
        theta.append(np.concatenate([[1.0], tail]))
    return rescaled(features, theta)


def _integers(size: tuple[int, ...], elements: st.SearchStrategy[int]) -> st.SearchStrategy[Array]:
    # By default most entries share one fill value. Only large arrays are left to it, lest they exhaust Hypothesis.
    fill = st.nothing() if np.prod(size) <= 4 * GRID else None
    return array_strategies.arrays(np.int64, size, elements=elements, fill=fill)


def _multiples(size: tuple[int, ...], lowest: int) -> st.SearchStrategy[Array]:
    """Multiples of 1/GRID from `lowest` to 1."""
    return _integers(size, st.integers(lowest * GRID, GRID)).map(lambda numerators: numerators / GRID)


def _layers(layers: list[st.SearchStrategy[Array]]) -> st.SearchStrategy[list[Array]]:
    return st.tuples(*layers).map(list)
