"""Import an MDP from a networkx graph whose edges are its transitions."""

from collections.abc import Hashable, Mapping
from math import prod
from typing import Any

import numpy as np

from reference.errors import InvalidInput
from reference.instances.importers.axes import SINGLE_PRECISION
from reference.instances.importers.tables import from_tabular
from reference.instances.importers.unrolling import Setting
from reference.instances.instance import Instance
from reference.layering import StateGraph, find_layers
from reference.limits import require_room

Edge = tuple[Hashable, Mapping[str, Any]]  # the successor and the attributes


def from_graph(
    graph: StateGraph, *, horizon: int | None = None, start: Hashable | Mapping[Hashable, float] | None = None
) -> Instance:
    """A DiGraph or MultiDiGraph, with one-hot features. `start` is a node, or a mapping from nodes to probabilities.

    An edge may have an `action` (else it is an action by itself), a `probability` (else 1) and a `loss` (else 0).
    A node's actions are numbered in the order of its edges. A node without edges absorbs at no loss.
    Without `horizon` and `start` the graph must be layered, and its layers give both.
    """
    if not graph.is_directed():
        raise InvalidInput("the graph must be directed: call its to_directed()")
    if horizon is None and start is None:
        layers = find_layers(graph)
        horizon, start = len(layers) - 1, layers[0][0]
    if horizon is None or start is None:
        raise InvalidInput("give both horizon and start, or neither for a graph that is layered")
    index = {node: s for s, node in enumerate(graph)}
    initial = _start_distribution(start, index)
    choices = [_actions(graph, node) for node in graph]
    size = (len(graph), max(map(len, choices)), len(graph))
    require_room("the flat kernel", prod(size))
    kernel, losses, available = np.zeros(size), np.zeros(size[:2]), np.zeros(size[:2], dtype=bool)
    for s, (node, actions) in enumerate(zip(graph, choices, strict=True)):
        for a, (action, edges) in enumerate(actions.items()):
            available[s, a] = True
            for successor, attributes in edges:
                probability = _unit_number(attributes, "probability", 1, (node, successor))
                kernel[s, a, index[successor]] += probability
                losses[s, a] += probability * _unit_number(attributes, "loss", 0, (node, successor))
            if abs((total := kernel[s, a].sum()) - 1) > SINGLE_PRECISION:
                raise InvalidInput(f"node {node!r}, action {action!r}: the probabilities sum to {total:.9g}, not 1")
    setting = Setting(horizon=horizon, start=initial, available=available, state_names=list(graph))
    if any("loss" in attributes for *_, attributes in graph.edges(data=True)):
        setting["losses"] = np.minimum(losses, 1)
    return from_tabular(kernel, "s a s'", **setting)


def _actions(graph: StateGraph, node: Hashable) -> dict[Hashable, list[Edge]]:
    actions: dict[Hashable, list[Edge]] = {}
    for position, (_, successor, attributes) in enumerate(graph.out_edges(node, data=True)):
        action = attributes.get("action", f"edge {position}, to {successor}")
        actions.setdefault(action, []).append((successor, attributes))
    return actions or {"stay": [(node, {})]}


def _unit_number(attributes: Mapping[str, Any], name: str, default: float, edge: tuple[Hashable, Hashable]) -> float:
    value = attributes.get(name, default)
    if not (hasattr(value, "__float__") and 0 <= value <= 1):
        raise InvalidInput(f"edge {edge[0]!r} to {edge[1]!r}: {name} must be a number in [0, 1], not {value!r}")
    return float(value)


def _start_distribution(start: Hashable | Mapping[Hashable, float], index: Mapping[Hashable, int]) -> list[float]:
    chances = start if isinstance(start, Mapping) else {start: 1.0}
    for node in chances:
        if node not in index:
            raise InvalidInput(f"start names {node!r}, which is not a node of the graph")
    return [chances.get(node, 0.0) for node in index]
