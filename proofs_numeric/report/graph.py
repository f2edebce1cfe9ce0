"""Lays out the proof's graph: a lane for each family, and each claim to the right of all that it rests on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from proofs_numeric.claim import Claim
from proofs_numeric.registry import proof_graph

# In pixels.
NODE_WIDTH, NODE_HEIGHT = 136, 22
COLUMN, ROW = 156, 28
LANE_TITLE, MARGIN = 24, 8


@dataclass(frozen=True)
class Lane:
    family: str
    top: int
    height: int


@dataclass(frozen=True)
class Layout:
    lanes: Sequence[Lane]
    corners: dict[str, tuple[int, int]]  # the top left corner of each claim
    width: int
    height: int
    node_width: int = NODE_WIDTH
    node_height: int = NODE_HEIGHT

    def edge(self, premise: str, conclusion: str) -> str:
        """An SVG path from the right end of one claim to the left end of another."""
        (x0, y0), (x1, y1) = self.corners[premise], self.corners[conclusion]
        x0, y0, y1, bend = x0 + NODE_WIDTH, y0 + NODE_HEIGHT // 2, y1 + NODE_HEIGHT // 2, COLUMN - NODE_WIDTH
        return f"M{x0},{y0} C{x0 + bend},{y0} {x1 - bend},{y1} {x1},{y1}"


def layout(claims: Sequence[Claim]) -> Layout:
    graph = proof_graph(claims).subgraph(claim.id for claim in claims)
    depth = {node: column for column, nodes in enumerate(nx.topological_generations(graph)) for node in nodes}
    columns = max(depth.values(), default=0) + 1
    lanes, corners, top = [], {}, 0
    for family in dict.fromkeys(claim.family for claim in claims):
        filled: Counter[int] = Counter()
        for claim in claims:
            if claim.family == family:
                # A claim without any line, such as an erratum, takes whatever room its lane has.
                column = depth[claim.id] if graph.degree[claim.id] else min(range(columns), key=filled.__getitem__)
                corners[claim.id] = (MARGIN + column * COLUMN, top + LANE_TITLE + filled[column] * ROW)
                filled[column] += 1
        lanes.append(Lane(family, top, LANE_TITLE + max(filled.values()) * ROW))
        top += lanes[-1].height + MARGIN // 2
    return Layout(lanes, corners, 2 * MARGIN + (columns - 1) * COLUMN + NODE_WIDTH, top)
