"""docs/paper-map.md leads from each item of sections 3 to 5 to code and to a claim, and the registry hangs together."""

import re
from pathlib import Path
from pkgutil import resolve_name

import networkx as nx

from proofs_numeric.outcome import Verdict
from proofs_numeric.registry import FAMILIES, proof_graph, registered, require_well_formed

DOCS = Path(__file__).parents[2] / "docs"
CLAIMS = {claim.id: claim for claim in registered()}

# Everything that sections 3 to 5 of the paper number, and the definitions that they give without a number.
NUMBERED = [
    "Definition 1",
    *(f"Eq. ({number})" for number in range(1, 5)),
    *(f"line {number}" for number in range(1, 18)),
    *(f"{kind} {number}" for kind in ("Lemma", "Theorem") for number in (1, 2)),
    *(f"Remark {number}" for number in (1, 2, 3)),
]
UNNUMBERED = [
    "Layered MDP",
    "Protocol",
    "Values",
    "Expected loss",
    "Regret",
    "Occupancy measure",
    "Constraints",
    "Induced policy",
    "Regression on all successors",
    "Regression on the imaginary state",
    "Upper occupancy bound",
    "Loss estimator",
    "Potential and divergence",
    "Two-step update",
    "Regret decomposition",
]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def rows():
    lines = (DOCS / "paper-map.md").read_text("utf-8").splitlines()
    cells = ([cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines)
    return {row[0]: (quoted(row[2]), quoted(row[3])) for row in cells if len(row) == 4 and quoted(row[2])}


def places(claim):
    """The claim's place in the paper, with "lines 8 and 9" spelled out as "line 8, line 9"."""
    return re.sub(r"lines ([\d, and]+)", lambda found: re.sub(r"(\d+)", r"line \1", found[1]), claim.paper)


def test_every_item_maps_to_code_and_to_a_claim():
    mapped = rows()
    assert sorted(mapped) == sorted(NUMBERED + UNNUMBERED)
    for item, (code, claims) in mapped.items():
        assert all(callable(resolve_name(name)) for name in code), item
        assert claims, item
        assert set(claims) <= CLAIMS.keys(), item


def test_a_numbered_item_is_cited_by_a_claim_in_its_row():
    mapped = rows()
    for item in NUMBERED:
        assert any(re.search(rf"{re.escape(item)}(?!\d)", places(CLAIMS[name])) for name in mapped[item][1]), item


def test_the_docs_name_only_claims_that_exist():
    for path in DOCS.glob("*.md"):
        named = {name for name in quoted(path.read_text("utf-8")) if re.fullmatch(r"\w+\.\w+", name)}
        ids = {name for name in named if name.partition(".")[0] in FAMILIES and not name.endswith(".py")}
        assert ids <= CLAIMS.keys(), path.name


def test_the_registry_is_well_formed():
    require_well_formed(list(CLAIMS.values()))
    assert list(dict.fromkeys(claim.family for claim in CLAIMS.values())) == list(FAMILIES)
    assert set(proof_graph(CLAIMS.values())) == CLAIMS.keys()  # so every premise exists


def test_nothing_rests_on_a_refuted_claim_or_on_unsettled_ones_alone():
    graph = proof_graph(CLAIMS.values())
    for claim in CLAIMS.values():
        beneath = {CLAIMS[premise].expected for premise in nx.ancestors(graph, claim.id)}
        if claim.expected is not Verdict.REFUTED:
            assert Verdict.REFUTED not in beneath, claim.id
            assert {claim.expected, *beneath} & {Verdict.PROVED, Verdict.HOLDS}, claim.id
