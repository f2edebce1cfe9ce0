"""Does Lemma 1 survive a radius of your own? Run: python examples/own_radius.py"""

from dataclasses import replace

from proofs_numeric.runner import verify
from reference.algorithm import PAPER
from reference.ellipsoid import confidence_radius


def third_of_the_radius(gram, **given):
    return confidence_radius(gram, **given) / 3


# `estimator=`, `imaginary_state=`, `loss_estimator=` and `transition_set=` replace the other parts in the same way.
print(verify("lemma1", parts=replace(PAPER, radius=third_of_the_radius)))
