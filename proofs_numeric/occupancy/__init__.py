"""Section 3: occupancy measures, values and regret."""

from proofs_numeric.occupancy import identities, sampled

CLAIMS = [*identities.CLAIMS, *sampled.CLAIMS]
