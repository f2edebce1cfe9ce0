"""Lemma 1: the confidence ellipsoid covers θ*, link by link."""

from proofs_numeric.lemma1 import algebra, coverage, exact, martingale, regression, sets

CLAIMS = [*regression.CLAIMS, *algebra.CLAIMS, *martingale.CLAIMS, *coverage.CLAIMS, *exact.CLAIMS, *sets.CLAIMS]
