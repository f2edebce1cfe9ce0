"""A claim of your own, with a control and a report. Run: python examples/own_claim.py"""

from functools import partial

from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.outcome import Verdict
from proofs_numeric.report.page import write_report
from proofs_numeric.runner import verify
from proofs_numeric.verdicts import at_most, in_every_trial
from reference.instances.families import random_loss, random_policy
from reference.values import expected_loss


def loss_is_bounded(context, share=1.0):
    comparisons = []
    for index, mdp in enumerate(context.mdps(context.pick(quick=200, full=5000))):
        policy, loss = random_policy(mdp.shape, context.rng), random_loss(mdp.shape, context.rng)
        worst = sum(layer.max() for layer in loss)
        comparisons.append(at_most(expected_loss(mdp.kernel, policy, loss), share * worst, f"MDP {index}"))
    return in_every_trial(comparisons, f"Random policies and losses on {context.subject}.")


claim = Claim(
    id="mine.bounded_loss",
    title="No policy loses more than the worst pairs",
    paper="Section 3",
    statement=r"For every policy, $$\ell(\pi) \le \sum_h \max_{s \in \mathcal{S}_h, a} \ell(s,a).$$",
    origin=Origin.RECONSTRUCTED,
    method=Method.RANDOMIZED,
    expected=Verdict.HOLDS,
    check=loss_is_bounded,
    controls=[Control("half of the bound", partial(loss_is_bounded, share=0.5))],
    rests_on=["occupancy.values"],
    customisable=True,
)

verification = verify([claim], jobs=1)
print(verification)
print(write_report(verification, "my-report"))
