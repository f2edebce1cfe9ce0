import networkx as nx
import numpy as np
import pytest

from reference.layering import find_layers, flat_kernel_violations, layered_kernel, layering_violations, state_graph
from tests.reference.enumeration import SHAPES, exact_kernel, lists
from tests.reference.refusals import refused, spelled


def graph_of(edges):
    return nx.DiGraph([tuple(edge) for edge in edges.split()])


def flattened(kernel):
    offsets = np.cumsum([0] + [len(layer) for layer in kernel])
    flat = np.zeros((offsets[-1] + 1, kernel[0].shape[1], offsets[-1] + 1), dtype=kernel[0].dtype)
    for h, layer in enumerate(kernel):
        flat[offsets[h] : offsets[h + 1], :, offsets[h + 1] : offsets[h + 1] + layer.shape[2]] = layer
    return flat


def test_layers_with_an_unreachable_state_and_an_absorbing_end():
    assert find_layers(graph_of("sx sy xt yt ut tt")) == [["s"], ["x", "y", "u"], ["t"]]


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("sx xy yt st", ["state 's' to state 't': a transition must not skip a layer (off by 2)"]),
        ("sx xx xt", ["state 'x' to state 'x': a transition must not lie on a cycle (off by 1)"]),
        ("at bt ct", ["states 'a', 'b', 'c': there must be exactly one initial state (off by 2)"]),
        ("sa sb", ["states 'a', 'b': there must be exactly one terminal state (off by 1)"]),
        ("ss", ["state 's': the initial and the terminal state must differ (off by 1)"]),
        ("", ["the graph: there must be an initial and a terminal state (off by 2)"]),
        (
            "sx xy yx",
            [
                "the graph: there must be exactly one terminal state (off by 1)",
                "state 'x' to state 'y': a transition must not lie on a cycle (off by 1)",
                "state 'y' to state 'x': a transition must not lie on a cycle (off by 1)",
            ],
        ),
    ],
)
def test_every_violation_is_listed(edges, expected):
    assert spelled(layering_violations(graph_of(edges))) == expected
    with refused("invalid layered MDP: " + "; ".join(expected)):
        find_layers(graph_of(edges))


def test_parallel_edges_count_once():
    assert len(layering_violations(nx.MultiDiGraph([("s", "x"), ("x", "t"), ("s", "t"), ("s", "t")]))) == 1


@pytest.mark.parametrize(("layers", "actions"), SHAPES)
def test_a_flattened_kernel_comes_back_with_its_states_numbered_backwards(layers, actions):
    kernel = exact_kernel(layers, actions, np.random.default_rng(0))
    states, found = layered_kernel(flattened(kernel)[::-1, :, ::-1])
    assert [state for layer in reversed(states) for state in layer] == list(range(sum(layers)))
    assert lists(found) == lists(layer[::-1, :, ::-1] for layer in kernel)


def test_rows_of_a_flat_kernel_must_be_distributions():
    flat = flattened([np.array([[[1.25, -0.25], [1.0, 0.0]]]), np.array([[[1.0], [0.0]], [[1.0], [0.5]]])])
    expected = [
        "state 0, action 0: P(·|s,a) must not be negative (off by 0.25)",
        "state 1, action 1: P(·|s,a) must sum to 1 (off by 1)",
        "state 2, action 1: P(·|s,a) must sum to 1 (off by 0.5)",
    ]
    assert spelled(flat_kernel_violations(flat)) == expected
    assert flat_kernel_violations(flat, tolerance=1) == []
    with refused("invalid layered MDP: " + "; ".join(expected)):
        layered_kernel(flat)


@pytest.mark.parametrize("size", [(3, 3), (2, 3, 3), (3, 3, 2), (2, 0, 2)])
def test_axes_of_a_flat_kernel(size):
    with refused(f"a flat kernel must have the non-empty axes [s][a][s'], but has the shape {size}"):
        state_graph(np.zeros(size))
