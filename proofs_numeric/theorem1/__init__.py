"""Theorem 1, link by link: the regret's four terms, the events that they need, and their sum."""

from proofs_numeric.theorem1 import concentration, proofs, terms, total

CLAIMS = [*proofs.CLAIMS, *concentration.CLAIMS, *terms.CLAIMS, *total.CLAIMS]
