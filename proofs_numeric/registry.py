"""Every claim, in the paper's order. `lsuob verify`, pytest and the report all read this one list."""

from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import import_module

import networkx as nx

from proofs_numeric.claim import Claim
from reference.errors import InvalidInput

# Each family is a module or package of proofs_numeric with a list named CLAIMS.
FAMILIES = {
    "definition1": "Definition 1",
    "occupancy": "Occupancy measures",
    "lemma1": "Lemma 1",
    "uob": "Upper occupancy bound",
    "omd": "Mirror step",
    "lemma2": "Lemma 2",
    "theorem1": "Theorem 1",
    "theorem2": "Theorem 2",
    "errata": "Errata",
}


def registered(families: Iterable[str] = FAMILIES) -> list[Claim]:
    return [claim for family in families for claim in import_module(f"proofs_numeric.{family}").CLAIMS]


def selected(claims: Sequence[Claim], text: str) -> list[Claim]:
    """The claim whose id is `text` or, if there is none, those whose id contains it."""
    text = text.lower()
    containing = [claim for claim in claims if text in claim.id.lower()]
    found = [claim for claim in containing if text == claim.id.lower()] or containing
    if not found:
        raise InvalidInput(f"no claim's id contains {text!r}; the ids begin with {', '.join(FAMILIES)}")
    return found


def proof_graph(claims: Iterable[Claim]) -> "nx.DiGraph[str]":
    """An edge leads from each claim to those that rest on it."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    for claim in claims:
        graph.add_node(claim.id)
        graph.add_edges_from((premise, claim.id) for premise in claim.rests_on)
    return graph


def require_well_formed(claims: Sequence[Claim]) -> None:
    """Raise `InvalidInput` unless the ids differ, each claim can fail or says why not, and no proof is circular."""
    if not claims:
        raise InvalidInput("there is no claim to check")
    for claim_id, count in Counter(claim.id for claim in claims).items():
        if count > 1:
            raise InvalidInput(f"{count} claims have the id {claim_id!r}")
    for claim in claims:
        if not (claim.controls or claim.why_no_control):
            raise InvalidInput(f"the claim {claim.id!r} needs `controls`, or `why_no_control` to say why it has none")
    for cycle in nx.simple_cycles(proof_graph(claims)):
        raise InvalidInput(f"claims must not rest on each other in a circle: {', '.join(sorted(cycle))}")
