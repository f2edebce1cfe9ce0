import networkx as nx
import pytest

from reference.errors import InvalidInput
from reference.instances.importers.graphs import from_graph
from tests.reference.instances.test_tables import least_loss


def commute(chance=0.25):
    graph = nx.MultiDiGraph()
    graph.add_edge("home", "jam", action="drive", probability=chance, loss=0.5)
    graph.add_edge("home", "clear", action="drive", probability=0.75)
    graph.add_edge("home", "clear", action="walk", loss=0.5)
    graph.add_edge("jam", "work", loss=1)
    graph.add_edge("clear", "work")
    return graph


def test_a_layered_graph_gives_its_own_horizon_and_start():
    instance = from_graph(commute())
    assert instance.state_names == [["home"], ["jam", "clear"], ["end"]]
    assert instance.mdp.kernel[0].tolist() == [[[0.25, 0.75], [0, 1]]]
    assert least_loss(instance) == 0.25 * (0.5 + 1)


def test_routing_on_a_graph_with_cycles_finds_the_shortest_paths():
    graph = nx.grid_2d_graph(2, 3).to_directed()
    graph.remove_edges_from(list(graph.out_edges((1, 2))))
    nx.set_edge_attributes(graph, {edge: 0.5 + (n % 3) / 8 for n, edge in enumerate(graph.edges)}, "loss")
    distance = nx.shortest_path_length(graph, target=(1, 2), weight="loss")
    instance = from_graph(graph, horizon=5, start={(0, 0): 0.25, (1, 0): 0.75})
    assert least_loss(instance) == pytest.approx(0.25 * distance[0, 0] + 0.75 * distance[1, 0])


@pytest.mark.parametrize(
    ("graph", "keywords", "message"),
    [
        (commute(0.24), {}, "node 'home', action 'drive': the probabilities sum to 0.99"),
        (commute("0.25"), {}, "edge 'home' to 'jam': probability must be a number"),
        (commute(), {"horizon": 2}, "give both horizon and start"),
        (commute(), {"horizon": 2, "start": "Home"}, "start names 'Home'"),
        (nx.path_graph(3), {}, "must be directed"),
        (nx.DiGraph([(0, 1), (1, 2), (0, 2)]), {}, "state 0 to state 2: a transition must not skip a layer"),
    ],
)
def test_bad_graphs_are_named(graph, keywords, message):
    with pytest.raises(InvalidInput, match=message):
        from_graph(graph, **keywords)
