"""Let the barrier of a slack answer for the light states that it holds up through other slacks.

Where more faces meet than a row has coordinates, their slacks vanish together. One that feeds a heavy state would
stay at about `smoothing`, and hold there another, which floods a light state.
"""

from reference.solvers.compilation import in_place, inlined
from reference.solvers.flows import Flows
from reference.solvers.iterate import Iterate
from reference.solvers.packs import Pack, larger, smaller
from reference.solvers.tableau import Tableaus, rebase


@in_place
def tie_stakes(flows: Flows, tableaus: Tableaus, iterate: Iterate) -> None:
    """Raise each slack's stake to the shares of those that move with the same slack of the basis."""
    for b in range(len(tableaus.pivoted)):
        if tableaus.pivoted[b] and iterate.freedom[b] > 0:
            rebase(tableaus, iterate, b)
            faces = iterate.bundles.faces[b]
            for k in range(iterate.freedom[b]):
                at_stake, is_slack = 0.0, tableaus.measure[k] < 1
                for f in range(faces):
                    at_stake += is_slack * _tie(tableaus.relative[f, k]) * flows.slack_share[b, f]
                for f in range(faces):
                    flows.stake[b, f] = larger(_tie(tableaus.relative[f, k]) * at_stake, flows.stake[b, f])


@inlined
def _tie(relative: Pack) -> Pack:
    return smaller(abs(relative), 1)
