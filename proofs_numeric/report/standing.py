"""What the results say about the printed text."""

from enum import StrEnum

import networkx as nx

from proofs_numeric.claim import Origin
from proofs_numeric.outcome import Verdict
from proofs_numeric.registry import proof_graph, registered
from proofs_numeric.results import Result, Verification


class Standing(StrEnum):
    AS_PRINTED = "as printed"
    RECONSTRUCTED = "reconstructed"
    REPAIRED = "after a repair"
    ERRATUM = "erratum"
    UNSETTLED = "unsettled"
    FAILED = "failed"


def standings(verification: Verification) -> dict[str, Standing]:
    """A claim that rests on a repair, however indirectly, is supported only after that repair."""
    claims = {claim.id: claim for claim in [*registered(), *(result.claim for result in verification.results)]}
    graph = proof_graph(claims.values())
    repairs = {claim.id for claim in claims.values() if claim.origin is Origin.REPAIR}
    repaired = repairs.union(*(nx.descendants(graph, repair) for repair in repairs))
    return {result.claim.id: _standing(result, result.claim.id in repaired) for result in verification.results}


def _standing(result: Result, repaired: bool) -> Standing:
    if result.problems:
        return Standing.FAILED
    if result.verdict is Verdict.REFUTED:
        return Standing.ERRATUM
    if result.verdict in (Verdict.VACUOUS, Verdict.INCONCLUSIVE):
        return Standing.UNSETTLED
    if repaired:
        return Standing.REPAIRED
    return Standing.AS_PRINTED if result.claim.origin is Origin.PRINTED else Standing.RECONSTRUCTED
