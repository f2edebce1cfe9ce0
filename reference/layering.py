"""Section 3: the layers of an MDP that is given without them, as a state graph or a flat P[s, a, s']."""

from collections.abc import Hashable
from itertools import pairwise
from typing import TypeAlias

import networkx as nx
import numpy as np

from reference.arrays import Array
from reference.errors import InvalidInput
from reference.violations import ROUNDING, Violation, require_valid

# An edge s → s' says that some action can lead from s to s'.
StateGraph: TypeAlias = "nx.DiGraph[Hashable]"


def layering_violations(graph: StateGraph) -> list[Violation]:
    """Section 3: there is one initial and one terminal state, and each transition leads to the next layer.

    The terminal state may loop on itself. A state that nothing leads to may lie in any layer.
    """
    if len(graph) == 0:
        return [Violation("there must be an initial and a terminal state", "the graph", 2)]
    terminal = [state for state in graph if set(graph[state]) <= {state}]
    steps = _steps_to_the_end(graph)
    horizon = max(steps.values())
    initial = [state for state in graph if steps[state] == horizon]
    found = [
        Violation(f"there must be exactly one {role} state", _listed(states), abs(len(states) - 1))
        for role, states in (("initial", initial), ("terminal", terminal))
        if len(states) != 1
    ]
    if len(graph) == 1:
        found.append(Violation("the initial and the terminal state must differ", _listed(initial), 1))
    ends = set(terminal)
    for state, successor in nx.DiGraph(graph).edges:
        descent = steps[state] - steps[successor]
        if descent != 1 and state not in ends:
            rule = "a transition must not lie on a cycle" if descent == 0 else "a transition must not skip a layer"
            found.append(Violation(rule, f"state {state!r} to state {successor!r}", abs(descent - 1)))
    return found


def find_layers(graph: StateGraph) -> list[list[Hashable]]:
    """Section 3: S_0, ..., S_H, each in the graph's own order. Raises `InvalidInput` if there are no such layers."""
    require_valid("layered MDP", layering_violations(graph))
    steps = _steps_to_the_end(graph)
    layers: list[list[Hashable]] = [[] for _ in range(max(steps.values()) + 1)]
    for state in graph:
        layers[steps[state]].append(state)
    return layers[::-1]


def state_graph(flat: Array) -> StateGraph:
    """The graph of P[s, a, s'], on the states 0, ..., S − 1."""
    if flat.ndim != 3 or flat.shape[0] != flat.shape[2] or flat.size == 0:
        raise InvalidInput(f"a flat kernel must have the non-empty axes [s][a][s'], but has the shape {flat.shape}")
    graph: StateGraph = nx.DiGraph()
    graph.add_nodes_from(range(len(flat)))
    graph.add_edges_from((s, successor) for s, successor in np.argwhere((flat != 0).any(axis=1)).tolist())
    return graph


def flat_kernel_violations(flat: Array, tolerance: float = ROUNDING) -> list[Violation]:
    """Section 3: P[s, a, s'] has layers, and each row is a distribution. A terminal state's rows may be 0 instead."""
    found = layering_violations(state_graph(flat))
    moving = (flat != 0).any(axis=(1, 2))
    for rule, excess in (
        ("P(·|s,a) must not be negative", -flat.min(axis=2)),
        ("P(·|s,a) must sum to 1", abs(flat.sum(axis=2) - 1)),
    ):
        broken = np.argwhere(moving[:, None] & np.logical_not(excess <= tolerance))
        found += [Violation(rule, f"state {s}, action {a}", float(excess[s, a])) for s, a in broken]
    return found


def layered_kernel(flat: Array) -> tuple[list[list[Hashable]], list[Array]]:
    """Section 3: the layers of P[s, a, s'], and P as [h][s, a, s'] with each state counted within its layer."""
    require_valid("layered MDP", flat_kernel_violations(flat))
    layers = find_layers(state_graph(flat))
    return layers, [flat[np.array(here)][:, :, np.array(there)] for here, there in pairwise(layers)]


def _steps_to_the_end(graph: StateGraph) -> dict[Hashable, int]:
    """The longest way from each state to the end, with each cycle drawn together into one point.

    Counting from the end places unreachable states too, and the longest way puts the blame on an edge that skips.
    """
    acyclic = nx.condensation(graph)
    return {
        state: steps
        for steps, generation in enumerate(nx.topological_generations(acyclic.reverse(copy=False)))
        for component in generation
        for state in acyclic.nodes[component]["members"]
    }


def _listed(states: list[Hashable]) -> str:
    return "state" + "s" * (len(states) > 1) + " " + ", ".join(map(repr, states)) if states else "the graph"
