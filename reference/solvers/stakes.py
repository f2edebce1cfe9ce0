"""Let the barrier of a slack answer for the light states that it holds up through other slacks.

Where more faces meet than a row has coordinates, their slacks vanish together. One that feeds a heavy state would
stay at about `smoothing`, and hold there another, which floods a light state.
"""

from reference.solvers.compilation import in_place, inlined
from reference.solvers.flows import Flows
from reference.solvers.iterate import Iterate
from reference.solvers.packs import LANES, Pack, lanes_of, larger, smaller
from reference.solvers.tableau import Tableaus, rebase


@in_place
def tie_stakes(flows: Flows, tableaus: Tableaus, iterate: Iterate) -> None:
    """Raise each slack's stake to the shares of those that move with the same slack of the basis."""
    at_stake = tableaus.error  # free until the next `relate`
    for b in range(len(tableaus.pivoted)):
        if tableaus.pivoted[b] and iterate.freedom[b] > 0:
            rebase(tableaus, iterate, b)
            faces = iterate.bundles.faces[b]
            for k in range(iterate.freedom[b]):
                at_stake[k] = 0
                for f in range(faces):
                    at_stake[k] += _tie(tableaus.relative[f, k]) * flows.slack_share[b, f]
                for lane in range(LANES):
                    lanes_of(at_stake)[k, lane] *= tableaus.basis[b, k, lane] < faces
                for f in range(faces):
                    flows.stake[b, f] = larger(_tie(tableaus.relative[f, k]) * at_stake[k], flows.stake[b, f])


@inlined
def _tie(relative: Pack) -> Pack:
    return smaller(abs(relative), 1)
